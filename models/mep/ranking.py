"""The paper's variant of NSGA-II: rank is the number of individuals that dominate one."""

import numpy as np
from numba import njit

from models.arrays import Floats, Ints


@njit(cache=True)
def ranks(objectives: Floats) -> Ints:
    """For (individuals, objectives). Later copies of one vector go last, so clones cannot take over."""
    count, columns = len(objectives), np.ascontiguousarray(objectives.T)
    dominators, first = np.zeros(count, np.int64), np.ones(count, np.bool_)
    never_worse = np.ones((count, count), np.bool_)  # [i, j]: j is nowhere worse than i
    for i in range(count):
        row = never_worse[i]
        for column in columns:
            own = column[i]
            for j in range(count):
                row[j] &= column[j] >= own
        for j in range(i):
            if row[j] and never_worse[j, i]:
                first[i] = False
                break
    for i in range(count):
        for j in range(count):
            dominators[i] += never_worse[i, j] & first[j]
    return np.where(first, dominators - 1, count)


@njit(cache=True)
def crowding(objectives: Floats, rank: Ints) -> Floats:
    """How much room each individual has among those of its rank."""
    room = np.zeros(len(rank))
    by_rank, start = np.argsort(rank), 0
    while start < len(rank) and rank[by_rank[start]] < len(rank):
        end = start
        while end < len(rank) and rank[by_rank[end]] == rank[by_rank[start]]:
            end += 1
        peers = by_rank[start:end]
        start = end
        if len(peers) <= 2:
            room[peers] = np.inf if len(peers) == 2 else 0
            continue
        for objective in range(objectives.shape[1]):
            values = objectives[peers, objective]
            order = np.argsort(values)
            span = values.max() - values.min()
            if span > 0:
                room[peers[order[0]]] = room[peers[order[-1]]] = np.inf
                for at in range(1, len(peers) - 1):
                    room[peers[order[at]]] += (values[order[at + 1]] - values[order[at - 1]]) / span
    return room
