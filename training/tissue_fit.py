"""The losses and the optimisation loop of the H&E network."""

import time

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from training.sources import WORK
from training.tissue_data import Batches, Kind
from training.tissue_network import TissueNetwork

_NORMAL_LUNG_MARGIN = 2.5


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1e-3)


def outline_loss(logits: Tensor, nucleus: Tensor, depth: Tensor, known: Tensor) -> Tensor:
    inside = logits[:, 0].sigmoid() * known
    dice = 1 - 2 * (inside * nucleus).sum() / (inside.sum() + (nucleus * known).sum() + 1)
    entropy = F.binary_cross_entropy_with_logits(logits[:, 0], nucleus, reduction="none")
    error, weight = logits[:, 1].sigmoid() - depth, known * (0.15 + nucleus)
    # Matching the slope too keeps the valley between touching nuclei sharp.
    across, down = error.diff(dim=2)[:, 1:], error.diff(dim=1)[:, :, 1:]
    slope = weighted_mean(across.abs() + down.abs(), weight[:, 1:, 1:])
    return dice + weighted_mean(entropy, known) + 3 * (weighted_mean(error.abs(), weight) + slope)


def kind_loss(logits: Tensor, kind: Tensor, weight: Tensor) -> Tensor:
    """Malignant against the rest, plus which benign kind where that is known.

    One doubtful cell keeps a whole field from being cleared, so normal lung must be benign by a
    margin of log-odds, and weighs more.
    """
    normal_lung = _NORMAL_LUNG_MARGIN * (kind == Kind.NORMAL_LUNG)
    weight = weight * (kind != Kind.UNKNOWN) * (1 + normal_lung / 2)
    malignancy = logits[:, 0] - logits[:, 1:].logsumexp(1) + normal_lung
    truth = torch.where(kind == Kind.MALIGNANT, 0.995, 0.002)
    first = F.binary_cross_entropy_with_logits(malignancy, truth, reduction="none")
    benign = (kind - Kind.EPITHELIAL).clamp(0, 2)
    second = F.cross_entropy(logits[:, 1:], benign, reduction="none", label_smoothing=0.02)
    named = (kind >= Kind.EPITHELIAL) & (kind <= Kind.SPINDLE)
    return weighted_mean(first, weight) + 0.3 * weighted_mean(second, weight * named)


def growth_loss(logits: Tensor, growth: Tensor, malignant: Tensor) -> Tensor:
    """One answer per crop, averaged mostly over its malignant nuclei."""
    weight = F.avg_pool2d(growth.abs() * (malignant + 0.01), 32)
    answer = (logits[:, 0] * weight).sum((1, 2)) / weight.sum((1, 2)).clamp(min=1e-6)
    side = growth.sum((1, 2)).sign()
    loss = F.binary_cross_entropy_with_logits(answer, 0.5 + 0.47 * side, reduction="none")
    return weighted_mean(loss, side.abs())


def fit(network: TissueNetwork, batches: Batches, steps: int, rate: float = 3e-3) -> None:
    """Trains in place, ending on a running average of the weights."""
    network.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    trunk = list(network.trunk.parameters())
    heads = [p for name, p in network.named_parameters() if not name.startswith("trunk.")]
    optimiser = torch.optim.AdamW([{"params": trunk}, {"params": heads}], weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [rate / 3, rate], steps, pct_start=0.06)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.97), use_buffers=True)
    recent, started = torch.zeros(3), time.monotonic()
    for step in range(1, steps + 1):
        pictures, targets = map(torch.from_numpy, batches.draw())
        nucleus, depth, weight, kind, known, growth = targets.permute(3, 0, 1, 2).contiguous()
        outlines, kinds, _, growths = network(pictures.permute(0, 3, 1, 2).float())
        losses = torch.stack(
            [
                outline_loss(outlines, nucleus, depth, known),
                kind_loss(kinds, kind[:, 2::4, 2::4].long(), weight[:, 2::4, 2::4]),
                growth_loss(growths, growth, nucleus * (kind == Kind.MALIGNANT)),
            ]
        )
        optimiser.zero_grad()
        (losses @ torch.tensor([1.0, 0.8, 0.4])).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 3.0)
        optimiser.step()
        schedule.step()
        recent += losses.detach() / 100
        if step % 5 == 0:
            average.update_parameters(network)
        if step % 100 == 0:
            print(
                f"step {step}, {time.monotonic() - started:.0f} s, losses {recent.numpy().round(3)}",
                flush=True,
            )
            recent.zero_()
            torch.save(average.module.state_dict(), WORK / "checkpoint.pt")
    network.load_state_dict(average.module.state_dict())
