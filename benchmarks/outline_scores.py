"""The two usual scores for nucleus outlines, from label images of the same size."""

import numpy as np

from models.arrays import Floats, Ints


def _overlaps(truth: Ints, found: Ints) -> tuple[Floats, Floats, Floats, Floats]:
    """Intersection and union of every true and found nucleus, and the areas of each."""
    truth, found = (np.unique(np.append(0, labels), return_inverse=True)[1][1:] for labels in (truth, found))
    columns = found.max() + 1
    table = np.bincount(truth * columns + found, minlength=(truth.max() + 1) * columns).reshape(-1, columns)
    true_areas = table.sum(axis=1)[1:]
    found_areas = table.sum(axis=0)[1:]
    shared = table[1:, 1:]
    return shared, true_areas[:, None] + found_areas - shared, true_areas, found_areas


def aggregated_jaccard(truth: Ints, found: Ints) -> float:
    """AJI (Kumar et al. 2017)."""
    shared, union, true_areas, found_areas = _overlaps(truth, found)
    if not shared.any():
        return 0.0
    best, hit = (shared / union).argmax(axis=1), shared.any(axis=1)
    pairs = np.flatnonzero(hit), best[hit]
    unmatched = true_areas[~hit].sum() + np.delete(found_areas, best[hit]).sum()
    return float(shared[pairs].sum() / (union[pairs].sum() + unmatched))


def panoptic_quality(truth: Ints, found: Ints) -> float:
    """PQ (Kirillov et al. 2019), with a match at an overlap above one half."""
    shared, union, true_areas, found_areas = _overlaps(truth, found)
    overlap = shared / union
    return float(overlap[overlap > 0.5].sum() / ((len(true_areas) + len(found_areas)) / 2))
