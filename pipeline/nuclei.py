"""Label images: 0 is background, and each nucleus has its own number from 1 up."""

import cv2
import numpy as np

from models.arrays import Bools, Floats, Ints

_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_SQUARE = np.ones((3, 3), np.uint8)


def components(mask: Bools) -> Ints:
    return np.asarray(cv2.connectedComponents(mask.view(np.uint8), connectivity=4)[1], np.int32)


def keep(labels: Ints, kept: Bools) -> Ints:
    """Drops the labels whose entry in `kept` is False, and renumbers the rest."""
    kept = kept & (np.arange(len(kept)) > 0)
    return np.asarray((np.cumsum(kept, dtype=np.int32) * kept).take(labels))


def without_specks(labels: Ints, min_area_px: float) -> Ints:
    return keep(labels, np.bincount(labels[labels > 0], minlength=1) >= min_area_px)


def grow(seeds: Ints, mask: Bools, steps: int) -> Ints:
    """Spreads each seed through the mask, a pixel a step, until it meets another."""
    labels = seeds.astype(np.float32)  # OpenCV dilates no 32-bit integers
    for step in range(steps):
        spread = cv2.dilate(labels, _SQUARE if step % 2 else _CROSS)
        cv2.copyTo(spread, (mask & (labels == 0)).view(np.uint8), labels)
    return labels.astype(np.int32)


def separate(inside: Floats, depth: Floats) -> Ints:
    """Nuclei from the network's maps: the chance of lying in a nucleus, and how deep inside it.

    Touching nuclei share a shallow valley, so their deep parts make separate seeds.
    """
    mask = inside > 0.5
    seeds = components(mask & (depth > 0.5))
    return without_specks(grow(seeds, mask, steps=8), min_area_px=16)


def enlarged(labels: Ints, width: int, height: int) -> Ints:
    """A label image at another size, with its stair-steps rounded off."""
    if labels.shape == (height, width):
        return labels
    inside = cv2.resize((labels > 0) * np.uint8(255), (width, height), interpolation=cv2.INTER_LINEAR)
    padded = grow(labels, np.ones(labels.shape, bool), steps=2)
    nearest = cv2.resize(padded, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    return np.asarray(nearest * (inside > 127), np.int32)


def outlines(labels: Ints) -> list[Floats]:
    """Each nucleus's outline as (points, 2) of x and y, measured from the image's corner."""
    from scipy.ndimage import find_objects  # slow to import, and verdicts do not need outlines

    traced = []
    for number, (rows, columns) in enumerate(find_objects(labels), start=1):
        # At double size the trace runs within a quarter pixel of the true edge.
        shape = (labels[rows, columns] == number).view(np.uint8).repeat(2, 0).repeat(2, 1)
        contours, _ = cv2.findContours(shape, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        edge = max(contours, key=len)[:, 0].astype(np.float32)
        wrapped = np.concatenate([edge[-3:], edge, edge[:3]])
        rounded = np.asarray(cv2.blur(wrapped, (1, 7)))[3:-3:3]
        traced.append((rounded + 0.5) / 2 + np.array([columns.start, rows.start], np.float32))
    return traced
