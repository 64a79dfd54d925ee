"""Prints the peers' mean seconds for the images named, after µm per pixel. It runs in their environment."""

import json
import sys
import time
import warnings

import numpy as np
import torch
from histomicstk.features import compute_nuclei_features
from histomicstk.preprocessing.color_deconvolution import color_deconvolution
from histomicstk.preprocessing.color_normalization import reinhard
from histomicstk.segmentation.label import area_open
from histomicstk.segmentation.nuclear import detect_nuclei_kofahi
from instanseg.utils.models.InstanSeg_UNet import InstanSeg_UNet
from PIL import Image
from scipy.ndimage import binary_fill_holes

# The defaults of HistomicsTK's own nuclei detection command.
LAB_MEAN, LAB_DEVIATION = [8.63234435, -0.11501964, 0.03868433], [0.57506023, 0.10403329, 0.01364062]
STAINS = np.array([[0.65, 0.70, 0.29], [0.07, 0.99, 0.11], [0, 0, 0]]).T


def histomics_seconds(file: str) -> float:
    rgb = np.asarray(Image.open(file).convert("RGB"))
    started = time.perf_counter()
    haematoxylin = color_deconvolution(reinhard(rgb, LAB_MEAN, LAB_DEVIATION), STAINS).Stains[..., 0]
    labels = detect_nuclei_kofahi(haematoxylin, binary_fill_holes(haematoxylin < 100), 6, 20, 80, 10)
    compute_nuclei_features(
        area_open(labels, 80).astype(int),
        haematoxylin,
        fsd_features_flag=False,
        gradient_features_flag=False,
        haralick_features_flag=False,
    )
    return time.perf_counter() - started


@torch.inference_mode()
def instanseg_seconds(file: str) -> float:
    """Its default network alone, with random weights, at its usual 0.5 µm per pixel."""
    width, height = (round(side * float(sys.argv[1]) / 0.5 / 8) * 8 for side in Image.open(file).size)
    network = InstanSeg_UNet(3, [[2, 2, 1]]).eval()
    picture = torch.rand(1, 3, height, width)
    started = time.perf_counter()
    network(picture)
    return time.perf_counter() - started


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    files, means = sys.argv[2:], {}
    for name, seconds in {"HistomicsTK": histomics_seconds, "InstanSeg's network": instanseg_seconds}.items():
        means[name] = np.mean([seconds(file) for file in files[:1] + files][1:])  # the first warms up
    print(json.dumps(means))
