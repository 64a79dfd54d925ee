"""The paper's models A to D: a measure that picks a chromosome's best gene, and its objectives.

All come from how many positive and negative rows reach each threshold. They are compiled by Numba,
and all are to be maximised.
"""

import numpy as np
from numba import njit

from models.arrays import Floats, Ints

A, B, C, D, SINGLE = range(5)  # SINGLE is accuracy at one threshold
BINS = 10
HITS, ALARMS = 0, 1  # the rows of `counts`


@njit(inline="always")
def count_of(model: int, thresholds: int) -> int:
    return BINS if model == B else 2 if model == C else thresholds


@njit(inline="always", error_model="numpy")
def score(model: int, counts: Ints, positives: int, negatives: int, objectives: Floats) -> float:
    """Fills in the objectives, and returns the measure. Counts are for rising thresholds."""
    count = counts.shape[1]
    if model == B:
        return _roc(counts, positives, negatives, objectives)
    if model == C:
        objectives[0], objectives[1] = counts[HITS, 0] / positives, 1 - counts[ALARMS, 0] / negatives
        return float(np.sqrt(objectives[0] * objectives[1]))
    total = 0.0
    for at in range(count):
        if model == D:
            objectives[at] = np.sqrt(counts[HITS, at] / positives * (1 - counts[ALARMS, at] / negatives))
        else:
            objectives[at] = (counts[HITS, at] + negatives - counts[ALARMS, at]) / (positives + negatives)
        total += objectives[at]
    return float(total / count)


@njit(inline="always", error_model="numpy")
def _roc(counts: Ints, positives: int, negatives: int, histogram: Floats) -> float:
    """The area under the curve, and the mean true positive rate in each bin of false positive rate."""
    area, last_hits, last_alarms = 0, 0, 0
    for at in range(counts.shape[1] - 1, -1, -1):
        area += (counts[ALARMS, at] - last_alarms) * (counts[HITS, at] + last_hits)
        last_hits, last_alarms = counts[HITS, at], counts[ALARMS, at]
    area += (negatives - last_alarms) * (positives + last_hits)
    at, level = counts.shape[1] - 1, 0.0
    for place in range(BINS):
        total, points = 0, 0
        while at >= 0 and (place == BINS - 1 or BINS * counts[ALARMS, at] < (place + 1) * negatives):
            total, points, at = total + counts[HITS, at], points + 1, at - 1
        if points:  # an empty bin copies the one to its left
            level = total / (points * positives)
        histogram[place] = level
    return area / (2 * positives * negatives)
