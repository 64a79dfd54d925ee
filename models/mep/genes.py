"""Chromosomes, and the compiled loops that breed and score them.

A chromosome is (genes, 3) of a symbol and two earlier genes. Symbols below zero are operators.
The others count through the constants, then the features.
"""

import numpy as np
from numba import njit
from numpy.random import Generator

from models.arrays import Floats, Ints
from models.mep import formula, objectives

CONSTANTS = 5
CROSSOVER, MUTATION = 0.9, 0.05
_OPERATOR_SHARE, _FEATURE_SHARE = 0.5, 0.4  # the rest are constants
_OPERATORS = len(formula.OPERATORS)
_operate = njit(inline="always")(formula.operate)


@njit(cache=True)
def mutate(rng: Generator, genes: Ints, constants: Floats, features: int, rate: float) -> None:
    """Draws anew each symbol, address and constant with the chance `rate`. At 1 it makes a new chromosome."""
    place = rng.geometric(rate) - 1
    while place < genes.size + CONSTANTS:
        gene, part = divmod(place, 3)
        if place >= genes.size:
            constants[place - genes.size] = rng.uniform(-1, 1)
        elif part:
            genes[gene, part] = int(rng.random() * gene)
        else:
            kind = rng.uniform(0 if gene else _OPERATOR_SHARE, 1)
            if kind < _OPERATOR_SHARE:
                genes[gene, 0] = -1 - int(rng.random() * _OPERATORS)
            elif kind < _OPERATOR_SHARE + _FEATURE_SHARE:
                genes[gene, 0] = CONSTANTS + int(rng.random() * features)
            else:
                genes[gene, 0] = int(rng.random() * CONSTANTS)
        place += rng.geometric(rate)


@njit(cache=True)
def breed(rng: Generator, genes: Ints, constants: Floats, features: int) -> tuple[Ints, Floats]:
    """As many children as there are parents, who come sorted from the best down."""
    count = len(genes)
    parents = np.minimum(rng.integers(0, count, count), rng.integers(0, count, count))  # binary tournaments
    genes, constants = genes[parents], constants[parents]
    for first in range(0, count - 1, 2):
        if rng.random() < CROSSOVER:
            a, b = genes[first], genes[first + 1]
            for gene in range(len(a)):
                if rng.random() < 0.5:
                    for part in range(3):
                        a[gene, part], b[gene, part] = b[gene, part], a[gene, part]
            c, d = constants[first], constants[first + 1]
            for at in range(CONSTANTS):
                if rng.random() < 0.5:
                    c[at], d[at] = d[at], c[at]
    for child in range(count):
        mutate(rng, genes[child], constants[child], features, MUTATION)
    return genes, constants


@njit(cache=True, nogil=True, error_model="numpy")
def judge(
    genes: Ints, constants: Floats, columns: Floats, positives: int, cuts: Floats, model: int, max_size: int
) -> tuple[Ints, Floats]:
    """Each chromosome's best gene of at most `max_size` symbols, and that gene's objectives.

    `columns` is (features, rows), with the positive rows first.
    """
    count, length, rows = len(genes), genes.shape[1], columns.shape[1]
    best, found = np.zeros(count, np.int64), np.zeros((count, objectives.BINS), np.float32)
    values, sizes = np.empty((length, rows), np.float32), np.empty(length, np.int64)
    hits, alarms = np.empty(len(cuts), np.int64), np.empty(len(cuts), np.int64)
    trial = np.zeros(objectives.BINS, np.float32)
    for one in range(count):
        highest = -1.0
        for gene in range(length):
            symbol, left, right = genes[one, gene, 0], genes[one, gene, 1], genes[one, gene, 2]
            sizes[gene] = min(1 + sizes[left] + sizes[right], max_size + 1) if symbol < 0 else 1
            if sizes[gene] > max_size:
                continue
            if symbol < 0:
                _apply(-1 - symbol, values[left], values[right], values[gene])
            elif symbol < CONSTANTS:
                values[gene].fill(constants[one, symbol])
            else:
                for row in range(rows):
                    values[gene, row] = columns[symbol - CONSTANTS, row]
            _count(values[gene, :positives], cuts, hits)
            _count(values[gene, positives:], cuts, alarms)
            measure = objectives.score(model, hits, alarms, positives, rows - positives, trial)
            if measure > highest:
                highest, best[one] = measure, gene
                for at in range(len(trial)):
                    found[one, at] = trial[at]
    return best, found


@njit(inline="always", error_model="numpy")
def _apply(operator: int, a: Floats, b: Floats, out: Floats) -> None:
    for row in range(len(out)):
        out[row] = _operate(operator, a[row], b[row])


@njit(inline="always")
def _count(values: Floats, cuts: Floats, counts: Ints) -> None:
    for at in range(len(cuts)):
        cut, reached = cuts[at], np.int32(0)
        for row in range(len(values)):
            reached = np.int32(reached + np.int32(values[row] >= cut))
        counts[at] = reached
