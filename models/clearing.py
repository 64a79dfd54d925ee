"""Calibrates how little suspicion a cell must raise to be cleared at level one."""

import math

import numpy as np

from models.arrays import Floats


def cancers_needed(miss_rate: float) -> int:
    """The fewest held-out cancer cells that can support a miss rate."""
    return math.ceil(1 / miss_rate) - 1


def clearing_threshold(cancer_suspicion: Floats, miss_rate: float) -> float:
    """The suspicion below which a new cancer cell falls with probability `miss_rate` at most.

    This is the split conformal bound, which holds on average for cells drawn like the held-out
    ones, less the gap to the next cell that a logistic tail leads one to expect, so that it is
    likelier to hold for this one sample of them. With too few it is minus infinity, and nothing is cleared.
    """
    rank = math.floor(miss_rate * (len(cancer_suspicion) + 1) + 1e-9)
    return float(np.sort(cancer_suspicion)[rank - 1]) - 1 / rank if rank else -math.inf
