"""An ant colony's pheromone, and the ants that build whole tours from it."""

from collections.abc import Iterator

import numpy as np

from tspdash.kernels import colony as kernels
from tspdash.kernels.colony import Flock, Habits, Trails
from tspdash.kernels.distance import Neighbours
from tspdash.solvers.base import Step
from tspdash.solvers.walk import Walk

WEIGHINGS = 1_000_000  # legs weighed in one round: a millisecond or two
FLOCK = 2**24  # legs weighed by ants that walk in step, none of whom is home before all are
FAINTEST_TRAIL = 1e-100  # evaporation stops here, short of the slow numbers near zero
BRANCH = 0.05  # a leg counts as a branch from this far up its node's range of pheromone (Gambardella and Dorigo, 1995)


def no_lists(n: int) -> Neighbours:
    return Neighbours(np.empty((n, 0), np.uint32), np.empty((n, 0), np.int64))


class Colony:
    """Pheromone is counted in multiples of its starting value, so that nothing depends on the unit of length."""

    def __init__(self, walk: Walk, near: Neighbours, alpha: float, beta: float, rho: float, mean_leg: float) -> None:
        self.walk, self.graph, self.near = walk, walk.graph, near
        n = self.graph.n
        self.width = near.nodes.shape[1] or n
        self.shortest = mean_leg / 1000
        self.kept = max(1 - rho, 1e-12)
        self.cycle: dict[str, float] = {}
        visibility = np.empty((n, self.width), np.float32)
        kernels.see(self.graph.d, near, visibility, beta, self.shortest)
        weights = np.maximum(visibility, kernels.FAINTEST)
        self.trails = Trails(np.ones((n, self.width)), visibility, weights, np.ones(n), alpha)

    def flock(self, ants: int, in_step: bool = False) -> Flock:
        """Room for as many of these ants as can walk together."""
        ants = min(ants, max((FLOCK if in_step else WEIGHINGS) // (self.graph.n * (self.width + 16)), 1))
        tours, places = np.zeros((2, ants, self.graph.n), np.uint32)
        unvisited = np.ones((ants, self.graph.n), np.float32)
        return Flock(tours, places, unvisited, np.zeros(ants, np.int64), np.zeros(self.width, np.float32))

    def openings(self, ants: int) -> np.ndarray:
        """The first nodes of each ant's tour. Ants start on different cities, or cross the gap of an open route."""
        graph, cities = self.graph, len(self.graph.cities)
        lead = [node for node in (graph.end, graph.n - 1, graph.start) if graph.open and node >= 0]
        if graph.start >= 0:
            return np.tile(np.array(lead, np.uint32), (ants, 1))
        firsts = np.resize(self.walk.rng.permutation(cities - (graph.end >= 0)), ants)
        openings = np.empty((ants, len(lead) + 1), np.uint32)
        openings[:, :-1], openings[:, -1] = lead, firsts + (firsts >= graph.end) * (graph.end >= 0)
        return openings

    def build_tours(self, flock: Flock, habits: Habits, openings: np.ndarray) -> Iterator[None]:
        """Walk the ants home, pausing between rounds."""
        d, step, random = self.graph.d, 0, self.walk.random
        while (
            step := kernels.walk_ants(d, self.near, self.trails, habits, flock, random, openings, step, WEIGHINGS)
        ) <= self.graph.n:
            yield

    def lay(self, tours: np.ndarray, amounts: np.ndarray) -> None:
        """Add to the tours' legs. Ants see it after the next evaporation, which it is made large enough to outlast."""
        kernels.lay(self.graph.d, self.near, self.trails, tours, amounts / self.kept, 1.0, False)

    def renew(self, tour: np.ndarray, amount: float) -> None:
        """Evaporate and add on one tour's legs alone."""
        kernels.lay(self.graph.d, self.near, self.trails, tour[None], np.array([amount]), self.kept, True)

    def evaporate(self, low: float = FAINTEST_TRAIL, high: float = 1 / FAINTEST_TRAIL) -> Iterator[None]:
        """Evaporate and weigh every leg anew, pausing between rounds."""
        n, rows = self.graph.n, WEIGHINGS // 4 // self.width + 1
        for first in range(0, n, rows):
            if first:
                yield
            kernels.evaporate(self.trails, self.kept, low, high, first, min(first + rows, n))

    def end_cycle(self, shortest: int, mean: float) -> None:
        self.cycle = {"cycle_best": self.graph.length(shortest), "cycle_mean": self.graph.length(int(mean))}

    def step(self) -> Step:
        return self.walk.step(self._internals, trails=self._strongest_trails)

    def pauses(self, work: Iterator[object]) -> Iterator[Step]:
        """A step after each round of the work, once there is a tour to report."""
        return (self.step() for _ in work if self.walk.evaluations)

    def _internals(self) -> dict[str, float]:
        return {**self.cycle, "branching": self.branching()}

    def branching(self) -> float:
        """The mean number of well-trodden legs at a city. A colony settled on one tour has 2, or 1 if directed."""
        pheromone = self.trails.pheromone[:: self.graph.n // 500 + 1]
        low, high = pheromone.min(axis=1, keepdims=True), pheromone.max(axis=1, keepdims=True)
        return float((pheromone >= low + BRANCH * (high - low)).sum(axis=1).mean())

    def _strongest_trails(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each city's few strongest legs, as cities, with their strength beside the strongest of all."""
        graph, pheromone, shown = self.graph, self.trails.pheromone, min(self.width, 6)
        # Among equal trails, the legs that ants prefer.
        columns = np.argpartition(-pheromone * (1 + 1e-6 * self.trails.visibility), shown - 1, axis=1)[:, :shown]
        a = np.repeat(np.arange(graph.n), columns.shape[1])
        b = (np.take_along_axis(self.near.nodes, columns, 1) if self.near.nodes.size else columns).ravel()
        strength = np.take_along_axis(pheromone, columns, 1).ravel()
        real = (a != b) & (np.maximum(a, b) < len(graph.cities))
        return graph.cities[a[real]], graph.cities[b[real]], strength[real] / pheromone.max()
