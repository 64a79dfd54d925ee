"""The paper's variant of NSGA-II: rank is the number of individuals that dominate one."""

import numpy as np
from numba import njit

from models.arrays import Floats, Ints


@njit(cache=True)
def ranks(objectives: Floats) -> Ints:
    """For (individuals, objectives). Later copies of one vector go last, so clones cannot take over."""
    count, columns = len(objectives), np.ascontiguousarray(objectives.T)
    worse, better = np.empty(count, np.int32), np.empty(count, np.int32)  # than the one in hand, anywhere
    dominators = np.zeros(count, np.int32)
    for one in range(count):
        if dominators[one] >= count:
            continue
        worse.fill(0)
        better.fill(0)
        for objective in range(len(columns)):
            own = columns[objective, one]
            for other in range(count):
                worse[other] |= np.int32(columns[objective, other] < own)
                better[other] |= np.int32(columns[objective, other] > own)
        for other in range(count):
            is_copy = (other > one) & (worse[other] == 0) & (better[other] == 0)
            dominators[other] += count if is_copy else worse[other] > better[other]
    return np.minimum(dominators, count)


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
