"""The losses and the optimisation loop of the H&E network."""

import time

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from training.sources import WORK
from training.tissue_batches import Batch, Batches
from training.tissue_network import GENERAL_STRIDE, Outputs, TissueNetwork
from training.tissue_samples import Growth, Kind

_NORMAL_LUNG_MARGIN = 1.5
# Of outlines, kinds, local kinds, growth and general features.
_LOSS_WEIGHTS = torch.tensor([1.0, 0.7, 0.35, 0.2, 2.5])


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
    weight = weight * (kind != Kind.UNKNOWN) * (1 + normal_lung / 3)
    malignancy = logits[:, 0] - logits[:, 1:].logsumexp(1) + normal_lung
    truth = torch.where(kind == Kind.MALIGNANT, 0.995, 0.002)
    first = F.binary_cross_entropy_with_logits(malignancy, truth, reduction="none")
    benign = (kind - Kind.EPITHELIAL).clamp(0, 2)
    second = F.cross_entropy(logits[:, 1:], benign, reduction="none", label_smoothing=0.02)
    named = (kind >= Kind.EPITHELIAL) & (kind <= Kind.SPINDLE)
    return weighted_mean(first, weight) + 0.3 * weighted_mean(second, weight * named)


def growth_loss(logits: Tensor, growth: Tensor, malignant: Tensor) -> Tensor:
    """One answer per crop, averaged over its malignant nuclei. Squamous crops are few, and weigh more."""
    weight = F.avg_pool2d(malignant * (growth != Growth.UNKNOWN), GENERAL_STRIDE)[:, None]
    answer = (logits * weight).sum((2, 3)) / weight.sum((2, 3)).clamp(min=1e-6)
    truth = growth.amax((1, 2)).long()
    loss = F.cross_entropy(answer, (truth - 1).clamp(min=0), reduction="none", label_smoothing=0.05)
    return weighted_mean(loss, weight.sum((1, 2, 3)).clamp(max=1) * (1 + (truth == Growth.SQUAMOUS)))


def general_loss(features: Tensor, teachers: Tensor, untouched: Tensor) -> Tensor:
    """Only away from whatever was set into the crop, which the teacher did not see."""
    weight = 1 - F.max_pool2d(F.avg_pool2d(1 - untouched, GENERAL_STRIDE), 3, 1, 1)
    return weighted_mean((features - teachers).square().mean(1), weight)


def losses_of(outputs: Outputs, batch: Batch) -> Tensor:
    nucleus, depth, weight, trust, kind, growth, untouched = batch.targets.permute(3, 0, 1, 2).contiguous()
    kind_at_4, weight_at_4 = kind[:, 2::4, 2::4].long(), weight[:, 2::4, 2::4]
    return torch.stack(
        [
            outline_loss(outputs.outlines.float(), nucleus, depth, trust),
            kind_loss(outputs.kinds.float(), kind_at_4, weight_at_4),
            kind_loss(outputs.local_kinds.float(), kind_at_4, weight_at_4),
            growth_loss(outputs.growth.float(), growth, weight * (kind == Kind.MALIGNANT)),
            general_loss(outputs.general.float(), batch.general, untouched),
        ]
    )


def fit(network: TissueNetwork, batches: Batches, steps: int, rate: float = 3e-3) -> None:
    """Trains in place, in bfloat16, ending on a running average of the weights."""
    network.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    trunk = list(network.trunk.parameters())
    heads = [p for name, p in network.named_parameters() if not name.startswith("trunk.")]
    optimiser = torch.optim.AdamW([{"params": trunk}, {"params": heads}], weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [rate / 2, rate], steps, pct_start=0.05)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.98), use_buffers=True)
    recent, started = torch.zeros(len(_LOSS_WEIGHTS)), time.monotonic()
    for step in range(1, steps + 1):
        batch = batches.draw()
        with torch.autocast("cpu", torch.bfloat16):
            outputs = network(batch.pictures.permute(0, 3, 1, 2).float())
        losses = losses_of(outputs, batch)
        optimiser.zero_grad()
        (losses @ _LOSS_WEIGHTS).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 4.0)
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
