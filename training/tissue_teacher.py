"""General features of every training image, from DINOv2, for the network to imitate.

A network that learns only from labels comes to know the few slides that have them, and then takes a new
patient's carcinoma for benign. Imitating features that were learned elsewhere keeps it general.
"""

import cv2
import numpy as np
import timm
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from training.augment import Look
from training.tissue_network import GENERAL
from training.tissue_samples import Sample

TEACHER = "vit_base_patch14_dinov2.lvd142m"
_BLOCKS = (5, 8, 11)
_PATCH_PX, _TILE_PATCHES = 14, 20
_PCA_IMAGES, _PCA_PATCHES = 240, 200
# Every image is restained to one look, so that the features say little of its laboratory.
_LOOK = Look(np.full(3, 245, np.float32), np.array([0.36, 0.62, 0.34], np.float32))


@torch.inference_mode()
def general_features(samples: list[Sample]) -> list[NDArray[np.float16]]:
    """For each sample (GENERAL, rows, columns): principal components, the lesser ones partly evened up."""
    teacher = timm.create_model(TEACHER, pretrained=True, dynamic_img_size=True, img_size=280)
    teacher = teacher.eval().to(torch.bfloat16)
    chosen = [_tokens(teacher, sample).flatten(1).T for sample in samples[:: len(samples) // _PCA_IMAGES]]
    tokens = torch.cat([rows[torch.randperm(len(rows))[:_PCA_PATCHES]] for rows in chosen])
    mean = tokens.mean(0)
    _, spreads, axes = torch.pca_lowrank(tokens, GENERAL, niter=4)
    axes = axes / spreads.sqrt()
    axes = axes / ((tokens - mean) @ axes).std()
    return [
        torch.einsum("cyx,cg->gyx", _tokens(teacher, sample) - mean[:, None, None], axes).half().numpy()
        for sample in samples
    ]


def _tokens(teacher: nn.Module, sample: Sample) -> Tensor:
    """(features, rows, columns), covering the whole image, which is read in equal tiles."""
    rgb = _LOOK.lamp * np.exp(-sample.look.density_of(sample.working(), _LOOK))
    down, across = (max(1, round(side / _PATCH_PX / _TILE_PATCHES)) for side in rgb.shape[:2])
    height = round(rgb.shape[0] / down / _PATCH_PX) * _PATCH_PX
    width = round(rgb.shape[1] / across / _PATCH_PX) * _PATCH_PX
    rgb = cv2.resize(rgb, (across * width, down * height), interpolation=cv2.INTER_CUBIC).clip(0, 255)
    scaled = (rgb / 255 - timm.data.IMAGENET_DEFAULT_MEAN) / timm.data.IMAGENET_DEFAULT_STD
    tiles = torch.from_numpy(scaled).reshape(down, height, across, width, 3).permute(0, 2, 4, 1, 3)
    blocks = teacher.get_intermediate_layers(tiles.flatten(0, 1).bfloat16(), _BLOCKS)
    tokens = torch.cat([F.layer_norm(block.float(), block.shape[-1:]) for block in blocks], dim=2)
    grid = tokens.reshape(down, across, height // _PATCH_PX, width // _PATCH_PX, -1)
    return grid.permute(4, 0, 2, 1, 3).flatten(3, 4).flatten(1, 2)
