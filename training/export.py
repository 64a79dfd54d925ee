"""Writes trained networks as ONNX, in the form that pipeline.networks runs."""

from pathlib import Path

import torch
from torch import Tensor, nn

from training.tissue_network import TissueNetwork
from training.tissue_view import ViewHead


class ShippedTissue(nn.Module):
    OUTPUTS = ("outlines", "kinds", "view", "growth")

    def __init__(self, network: TissueNetwork, view: ViewHead) -> None:
        super().__init__()
        self.network, self.view = network, view

    def forward(self, rgb: Tensor) -> tuple[Tensor, ...]:
        stages = self.network.stages(rgb.permute(0, 3, 1, 2).float())
        outlines, kinds, embedding, growth = self.network.heads(stages)
        malignancy = kinds[:, :1] - kinds[:, 1:].exp().sum(1, keepdim=True).log()
        described = torch.cat([malignancy, embedding], dim=1)
        return outlines.sigmoid(), described, self.view(stages).softmax(1), growth


def export(module: nn.Module, outputs: tuple[str, ...], side: int, path: Path) -> None:
    """The input is uint8 (images, height, width, 3). Nothing of this machine goes into the file."""
    axes = {"rgb": {0: "images", 1: "height", 2: "width"}}
    example = (torch.zeros(1, side, side, 3, dtype=torch.uint8),)
    torch.onnx.export(
        module.eval(),
        example,
        path,
        input_names=["rgb"],
        output_names=list(outputs),
        dynamic_axes=axes,
        dynamo=False,
    )
