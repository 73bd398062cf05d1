"""The Held-Karp bound by subgradient ascent (Held and Karp, 1971).

The ascent runs on a sparse graph, whose figures are not yet bounds. A figure counts only once the graph has been given
a minimum spanning tree of the complete graph under the same penalties.
"""

import numpy as np

from tspdash.bounds.path import Path
from tspdash.bounds.time_limit import TimeLimit
from tspdash.kernels.onetree import Scratch, ascend, one_tree
from tspdash.problem.graph import neighbours

ITERATIONS = 8_000
NEIGHBOURS = 6
CHECKS = 16
BATCH_NODES = 100_000  # nodes spanned in one kernel call
# Step sizes, in about mean legs. Long steps move the penalties of whole clusters, but need more iterations to converge.
FIRST_STEP, LAST_STEP = 10.0, 0.001


class _SparseGraph:
    """The sparse graph, and the best bound that holds for the complete one."""

    def __init__(self, path: Path, tour: np.ndarray, time_limit: TimeLimit) -> None:
        near = neighbours(path.instance, NEIGHBOURS)
        cities = np.repeat(np.arange(len(near)), near.shape[1])
        # With a route in the graph, its bound can't grow without limit.
        self.codes = path.pairs(np.append(cities, tour), np.append(near, np.roll(tour, -1)))
        self.path, self.time_limit = path, time_limit
        self.scratch = Scratch(np.zeros(path.n, np.int32), np.zeros(path.n), np.zeros((4, path.n + 2), np.uint32))
        self.bound, self.seconds = 0.0, 0.0

    def check(self, penalties: np.ndarray) -> bool:
        """Add a minimum spanning tree of the complete graph, and update the bound. False if it was stopped."""
        began, found = self.time_limit.spent, [self.codes]
        for codes in self.path.spanning_edges(penalties):
            found.append(codes)
            if self.time_limit.stopped:
                return False
        self.codes = np.unique(np.concatenate(found))
        self.edges = self.path.edges(self.codes)
        bound = one_tree(self.edges, penalties, self.scratch)
        # Subtract more than the floating-point error of the sum, so that the bound stays valid.
        bound -= 2**-52 * (self.path.n + 16) * (abs(bound) + 4 * np.abs(penalties).sum())
        self.bound, self.seconds = max(self.bound, bound), self.time_limit.spent - began
        self.time_limit.report(self.path.scale.restored(self.bound))
        return True


def held_karp(path: Path, tour: np.ndarray, time_limit: TimeLimit) -> float:
    """A lower bound, in the path's unit."""
    sparse, enough = _SparseGraph(path, tour, time_limit), path.scale.cutoff(path.scale.measured(path.instance, tour))
    state = np.zeros((3, path.n))
    if not sparse.check(state[0]):
        return 0.0
    before = time_limit.spent
    one_tree(sparse.edges, state[0], sparse.scratch)
    began, seconds = time_limit.spent, time_limit.left - 1.5 * sparse.seconds  # the last check needs its time
    iterations = int(min(ITERATIONS, 0.7 * seconds / max(began - before, 1e-6)))
    if iterations < 4:
        return sparse.bound
    checks = int(np.clip(0.25 * seconds / max(sparse.seconds, 1e-6), 1, CHECKS))
    first = max(FIRST_STEP * (iterations / ITERATIONS) ** 1.3, 0.15)
    steps = np.geomspace(first, max(LAST_STEP, min(0.5 / iterations, 0.03)), iterations)
    momentum = max(1 - 2 / iterations**0.5, 0.3)
    batch = max(1, min(BATCH_NODES // path.n, iterations // (4 * checks)))
    best, done, stage = sparse.bound, 0, 1
    while done < iterations and sparse.bound < enough and not time_limit.stopped:
        best = ascend(sparse.edges, state, steps[done : done + batch], momentum, best, sparse.scratch)
        # If the time runs out faster than the steps, skip some.
        done = max(done + batch, int(iterations * (time_limit.spent - began) / seconds))
        if done >= iterations * stage / checks:
            stage = done * checks // iterations + 1
            if best > sparse.bound:
                sparse.check(state[2])
                best = sparse.bound
    return sparse.bound
