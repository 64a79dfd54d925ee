"""A small head on the finished trunk that judges focus and magnification."""

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F

from training import augment
from training.augment import Rgb
from training.tissue_data import CROP, STORED_UM_PER_PX, WORKING_UM_PER_PX, Sample, rescaled
from training.tissue_network import TissueNetwork, conv

FINE, BLURRED, TOO_SMALL, TOO_LARGE = range(4)
_ZOOMS = {FINE: (0.68, 1.45), BLURRED: (0.7, 1.4), TOO_SMALL: (0.2, 0.42), TOO_LARGE: (2.6, 5.0)}
_DEFOCUS_UM = (1.3, 5.0)


class ViewHead(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(conv(32 + 64 + 96, 48, 1), conv(48, 32), nn.Conv2d(32, 4, 1))

    def forward(self, stages: list[Tensor]) -> Tensor:
        """Logits at stride 16, from the trunk's stages."""
        pooled = [F.avg_pool2d(stages[1], 4), F.avg_pool2d(stages[2], 2), stages[3]]
        logits: Tensor = self.layers(torch.cat(pooled, dim=1))
        return logits


def fit_view(network: TissueNetwork, pools: list[list[Sample]], steps: int) -> ViewHead:
    rng, head = np.random.default_rng(0), ViewHead()
    optimiser = torch.optim.AdamW(head.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, steps)
    faults = [FINE] * 8 + [BLURRED, TOO_SMALL, TOO_LARGE] * 3
    network.eval()
    for _ in range(steps):
        chosen = [pools[number] for number in rng.integers(len(pools), size=len(faults))]
        pictures = [
            _spoilt(rng, pool[rng.integers(len(pool))], fault)
            for pool, fault in zip(chosen, faults, strict=True)
        ]
        with torch.no_grad():
            stages = network.stages(torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2).float())
        logits, truth = head(stages), torch.tensor(faults)
        dense = F.cross_entropy(logits, truth[:, None, None].expand(-1, *logits.shape[2:]))
        optimiser.zero_grad()
        (dense + F.cross_entropy(logits.mean((2, 3)), truth)).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    return head.eval()


def _spoilt(rng: Generator, sample: Sample, fault: int) -> Rgb:
    zoom = np.exp(rng.uniform(*np.log(_ZOOMS[fault]))) * STORED_UM_PER_PX / WORKING_UM_PER_PX
    rgb = rescaled(sample.rgb, zoom) if fault == TOO_SMALL else sample.rgb
    place = augment.placement(rng, rgb.shape, CROP, 1.0 if fault == TOO_SMALL else zoom)
    rgb = augment.warp(rgb, place, CROP, cv2.INTER_CUBIC)
    if fault == BLURRED:
        sigma = np.exp(rng.uniform(*np.log(_DEFOCUS_UM))) / WORKING_UM_PER_PX
        rgb = np.asarray(cv2.GaussianBlur(rgb, (0, 0), sigma), np.uint8)
    return augment.photograph(rng, sample.look.density_of(rgb, sample.look), sample.look.lamp)
