"""Trains the network that describes cut-out lavage cells: python -m training.cells"""

import cv2
import numpy as np
import timm
import torch
from numpy.random import Generator
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional as F

from models.classes import CellClass
from pipeline.images import Rgb
from pipeline.networks import CELL_SIDE, cell_canvas
from training.export import export
from training.sources import WORK, rows

NETWORK = WORK / "cells.onnx"
TRUNK = "mobilenetv4_conv_small.e2400_r224_in1k"
CLASSES = 4
EMBEDDING = 12
BATCH = 32


class CellNetwork(nn.Module):
    def __init__(self, trunk: str = TRUNK) -> None:
        super().__init__()
        self.trunk = timm.create_model(trunk, pretrained=True, num_classes=EMBEDDING, drop_rate=0.2)
        self.classes = nn.Linear(EMBEDDING, CLASSES)

    def forward(self, rgb: Tensor) -> Tensor:
        """From uint8 (cells, side, side, 3): the class logits, then the embedding behind them."""
        embedding = self.trunk((rgb.permute(0, 3, 1, 2).float() - 160.0) / 64.0)
        return torch.cat([self.classes(embedding), embedding], dim=1)


def varied(rng: Generator, canvas: Rgb) -> Rgb:
    """The cell turned, mirrored, and a little resized and restained."""
    middle = CELL_SIDE / 2
    place = cv2.getRotationMatrix2D((middle, middle), rng.uniform(0, 360), np.exp(rng.normal(0, 0.06)))
    place[:, 2] += rng.normal(0, 3, 2)
    turned = cv2.warpAffine(canvas[:: rng.choice([-1, 1])], place, canvas.shape[:2], borderValue=(255,) * 3)
    strength = np.exp(rng.normal(0, 0.12) + rng.normal(0, 0.05, 3))
    table = 255 * (np.arange(256)[:, None, None] / 255) ** strength
    return np.asarray(cv2.LUT(turned, table.astype(np.uint8)), np.uint8)


def load(split: str) -> tuple[list[Rgb], Tensor]:
    table = rows("lung-lavage-cells", split)
    canvases = [cell_canvas(np.asarray(Image.open(row["file"]).convert("RGB"))) for row in table]
    return canvases, torch.tensor([CellClass[row["label"].upper()] for row in table])


def fit(network: CellNetwork, steps: int, rate: float, seed: int) -> None:
    canvases, classes = load("train")
    rng = np.random.default_rng(seed)
    chance = np.bincount(classes.numpy())[classes.numpy()] ** -0.5
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.1)
    network.to(memory_format=torch.channels_last).train()
    for _ in range(steps):
        chosen = rng.choice(len(canvases), BATCH, p=chance / chance.sum())
        logits = network(torch.from_numpy(np.stack([varied(rng, canvases[row]) for row in chosen])))
        optimiser.zero_grad()
        F.cross_entropy(logits[:, :CLASSES], classes[chosen], label_smoothing=0.05).backward()
        optimiser.step()
        schedule.step()


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    network = CellNetwork()
    fit(network, steps=900, rate=1e-3, seed=0)
    export(network, ("features",), CELL_SIDE, NETWORK)


if __name__ == "__main__":
    main()
