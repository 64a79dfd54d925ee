"""Labelled H&E images, and the random batches that the network learns from."""

from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from skimage.segmentation import find_boundaries

from training import augment
from training.augment import Floats, Look, Rgb
from training.sources import read_rows, rows

STORED_UM_PER_PX = 0.4
WORKING_UM_PER_PX = 0.5
CROP = 192
_LONE_CELL_WEIGHT = 6


class Kind(IntEnum):
    UNKNOWN = 0
    MALIGNANT = 1
    EPITHELIAL = 2
    INFLAMMATORY = 3
    SPINDLE = 4
    BENIGN = 5  # any kind but malignant
    NORMAL_LUNG = 6  # the same, in a field of normal lung


CONSEP_KINDS = {
    "malignant": Kind.MALIGNANT,
    "normal_epithelium": Kind.EPITHELIAL,
    "inflammatory": Kind.INFLAMMATORY,
    "fibroblast": Kind.SPINDLE,
    "muscle": Kind.SPINDLE,
    "endothelial": Kind.SPINDLE,
    "other": Kind.BENIGN,
}
# NuInsSeg has no nucleus kinds. Its muscle, connective and lymphoid tissues are taken as benign.
BENIGN_ORGANS = ("muscle", "heart", "subscapula", "umbilical", "peritoneum", "femur", "spleen", "thymus")
GROWTH = {"adenocarcinoma": -1, "squamous": 1}


@dataclass
class Sample:
    rgb: Rgb
    look: Look
    maps: Rgb  # (H, W, 3): nucleus, depth inside it, weight of the kind
    kinds: Rgb  # (H, W) of Kind
    outlined: float  # how far its outlines are trusted: 1 where people drew them
    growth: int = 0
    zooms: tuple[float, float] = (0.75, 1.3)


def rescaled(image: NDArray[np.uint8], factor: float) -> Rgb:
    method = cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(image, None, fx=factor, fy=factor, interpolation=method), np.uint8)


def label_maps(labels: NDArray[np.int32], kinds: Rgb, size: tuple[int, int]) -> tuple[Rgb, Rgb]:
    """Training targets, `size` wide and high, from a nucleus mask and each nucleus's kind."""
    core = (labels > 0) & ~find_boundaries(labels, mode="inner")
    depth = cv2.distanceTransform(core.astype(np.uint8), cv2.DIST_L2, 5) + 0.5
    deepest = np.asarray(ndimage.maximum(depth, labels, np.arange(labels.max() + 1))).clip(0.5)
    depth = depth / deepest[labels] * (labels > 0)
    # Small and large nuclei should count about alike.
    areas = np.bincount(labels.ravel()).clip(1) * size[0] * size[1] / labels.size
    weight = depth * (100 / areas).clip(0.15, 1)[labels]
    maps = (np.dstack([labels > 0, depth, weight]) * 255).astype(np.uint8)
    return (
        np.asarray(cv2.resize(maps, size, interpolation=cv2.INTER_AREA), np.uint8),
        np.asarray(cv2.resize(kinds[labels], size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8),
    )


def _stored(row: dict[str, str]) -> Rgb:
    rgb = np.asarray(Image.open(row["file"]).convert("RGB"))
    return rescaled(rgb, float(row["um_per_px"]) / STORED_UM_PER_PX)


def outlined_samples(name: str) -> list[Sample]:
    known: dict[str, dict[int, Kind]] = defaultdict(dict)
    if name == "nuclei-consep":
        for row in read_rows(name, "nuclei.csv"):
            known[Path(row["file"]).name][int(row["nucleus"])] = CONSEP_KINDS[row["kind"]]
    samples = []
    for row in rows(name, "train"):
        rgb = _stored(row)
        labels = np.asarray(Image.open(row["mask"]), np.int32)
        kinds = np.zeros(labels.max() + 1, np.uint8)
        if any(organ in row["group"] for organ in BENIGN_ORGANS):
            kinds[1:] = Kind.BENIGN
        for nucleus, kind in known[Path(row["file"]).name].items():
            kinds[nucleus] = kind
        maps = label_maps(labels, kinds, (rgb.shape[1], rgb.shape[0]))
        # Crowded images are drawn more often: they hold most of what there is to learn.
        samples += [Sample(rgb, Look.of(rgb), *maps, outlined=1.0)] * min(1 + len(kinds) // 150, 4)
    return samples


def lung_samples(*labels: str) -> list[Sample]:
    """Fields with one label each. Their nuclei get kinds later, from the network itself."""
    samples = []
    for row in rows("lung-he-fields", "train"):
        if row["label"] in labels:
            rgb = _stored(row)
            maps, kinds = np.zeros_like(rgb), np.zeros(rgb.shape[:2], np.uint8)
            growth = GROWTH.get(row["label"], 0)
            samples.append(Sample(rgb, Look.of(rgb), maps, kinds, 0.0, growth, (0.62, 1.15)))
    return samples


class Batches:
    """Draws crops from each pool in fixed proportions.

    Each crop is stained like a random image of any pool. Many get a patch of another image or
    of bare glass, so that a few tumour cells among normal ones are still learned as tumour.
    """

    def __init__(self, pools: list[tuple[list[Sample], int]], seed: int, lone_cells: bool = False) -> None:
        self._lone_cells = lone_cells
        self.pools = [pool for pool, count in pools for _ in range(count)]
        self.rng: Generator = np.random.default_rng(seed)

    def draw(self) -> tuple[Rgb, Floats]:
        """Pictures (N, H, W, 3), and targets (N, H, W, 6): nucleus, depth, kind weight, kind,
        trust in the outline, growth."""
        pictures, targets = zip(*(self._example(self._pick(pool)) for pool in self.pools), strict=True)
        return np.stack(pictures), np.stack(targets)

    def _pick(self, pool: list[Sample] | None = None) -> Sample:
        pool = pool or self.pools[self.rng.integers(len(self.pools))]
        return pool[self.rng.integers(len(pool))]

    def _example(self, sample: Sample) -> tuple[Rgb, Floats]:
        look = self._pick().look if self.rng.random() < 0.7 else sample.look
        density, targets = self._crop(sample, look)
        if (
            self._lone_cells
            and not sample.growth
            and self.rng.random() < (0.25 if sample.outlined == 1 else 0.8)
        ):
            for _ in range(2):
                density, targets = self._with_lone_cells(density, targets, look)
        elif (choice := self.rng.random()) < 0.45:
            if choice < 0.1:
                patch, patch_targets = np.zeros_like(density), np.zeros_like(targets)
                patch_targets[..., 4] = sample.outlined
            else:
                patch, patch_targets = self._crop(self._pick(), look)
                patch_targets[..., 5] = 0
            share = augment.region(self.rng, CROP)[..., None]
            density += (patch - density) * share
            targets = np.where(share > 0.5, patch_targets, targets)
            targets[..., 2::2] *= abs(share - 0.5) > 0.45  # nothing is known along the seam
        return augment.photograph(self.rng, density, look.lamp), targets

    def _with_lone_cells(self, density: Floats, targets: Floats, look: Look) -> tuple[Floats, Floats]:
        """Sets in a few single cells of another image. Benign ones come too, so the seam tells nothing."""
        patch, patch_targets = self._crop(self._pick(), look)
        middles = np.argwhere((patch_targets[..., 1] > 0.8) & (patch_targets[..., 3] != Kind.UNKNOWN))
        discs = np.zeros((CROP, CROP), np.float32)
        for y, x in self.rng.permutation(middles)[:3].tolist():
            cv2.circle(discs, (x, y), int(self.rng.integers(12, 24)), 1.0, -1)
        share = cv2.GaussianBlur(discs, (0, 0), self.rng.uniform(0.7, 2))[..., None]
        patch_targets[..., 2] *= _LONE_CELL_WEIGHT
        patch_targets[..., 5] = 0
        targets = np.where(share > 0.5, patch_targets, targets)
        targets[..., 2::2] *= abs(share - 0.5) > 0.3
        return density + (patch - density) * share, targets

    def _crop(self, sample: Sample, look: Look) -> tuple[Floats, Floats]:
        zoom = np.exp(self.rng.uniform(*np.log(sample.zooms))) * STORED_UM_PER_PX / WORKING_UM_PER_PX
        place = augment.placement(self.rng, sample.rgb.shape, CROP, zoom)
        targets = np.empty((CROP, CROP, 6), np.float32)
        targets[..., :3] = augment.warp(sample.maps, place, CROP, cv2.INTER_LINEAR) / np.float32(255)
        targets[..., 3] = augment.warp(sample.kinds, place, CROP, cv2.INTER_NEAREST)
        targets[..., 4:] = sample.outlined, sample.growth
        rgb = augment.warp(sample.rgb, place, CROP, cv2.INTER_LINEAR)
        return sample.look.density_of(rgb, look), targets
