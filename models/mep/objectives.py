"""The paper's models A to D: a measure that picks a chromosome's best gene, and its objectives.

All come from how many positive and negative rows reach each threshold. They are compiled by Numba,
and all are to be maximised.
"""

import numpy as np
from numba import njit

from models.arrays import Floats, Ints

A, B, C, D, SINGLE = range(5)  # SINGLE is accuracy at one threshold
BINS = 10


@njit(cache=True, error_model="numpy")
def score(model: int, hits: Ints, alarms: Ints, positives: int, negatives: int, objectives: Floats) -> float:
    """Fills in the objectives, and returns the measure. Counts are for rising thresholds."""
    count = len(hits)
    if model == B:
        return _roc(hits, alarms, positives, negatives, objectives)
    if model == C:
        objectives[0], objectives[1] = hits[0] / positives, 1 - alarms[0] / negatives
        return float(np.sqrt(objectives[0] * objectives[1]))
    total = 0.0
    for at in range(count):
        if model == D:
            objectives[at] = np.sqrt(hits[at] / positives * (1 - alarms[at] / negatives))
        else:
            objectives[at] = (hits[at] + negatives - alarms[at]) / (positives + negatives)
        total += objectives[at]
    return total / count


@njit(cache=True, error_model="numpy")
def _roc(hits: Ints, alarms: Ints, positives: int, negatives: int, histogram: Floats) -> float:
    """The area under the curve, and the mean true positive rate in each bin of false positive rate."""
    area, last_hits, last_alarms = 0, 0, 0
    for at in range(len(hits) - 1, -1, -1):
        area += (alarms[at] - last_alarms) * (hits[at] + last_hits)
        last_hits, last_alarms = hits[at], alarms[at]
    area += (negatives - last_alarms) * (positives + last_hits)
    at, level = len(hits) - 1, 0.0
    for place in range(BINS):
        total, points = 0, 0
        while at >= 0 and (place == BINS - 1 or BINS * alarms[at] < (place + 1) * negatives):
            total, points, at = total + hits[at], points + 1, at - 1
        if points:  # an empty bin copies the one to its left
            level = total / (points * positives)
        histogram[place] = level
    return area / (2 * positives * negatives)
