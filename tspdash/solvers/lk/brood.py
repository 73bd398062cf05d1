"""The tours of several walks, recombined by edge assembly until they agree."""

from collections.abc import Iterator

import numpy as np

from tspdash.kernels.assembly import empty_child, follow
from tspdash.kernels.cycles import empty_cycles
from tspdash.kernels.population import COLUMNS, Population, breed, enrol
from tspdash.solvers.walk import Walk

MERGE_NEIGHBOURS = 10


class Brood:
    def __init__(self, walk: Walk, capacity: int) -> None:
        self.walk, self.graph, self.size = walk, walk.graph, 0
        n = self.graph.n
        links, lengths = np.empty((capacity, 2 * n), np.uint32), np.empty(capacity, np.int64)
        counts, winner = np.zeros(n * COLUMNS, np.int16), np.zeros(6 * n, np.uint32)
        self._population = Population(links, lengths, counts, np.empty(0), winner)
        self._cycles, self._child = empty_cycles(n), empty_child(n)
        self.replaced = 0  # in the latest generation

    @property
    def lengths(self) -> np.ndarray:
        return self._population.lengths[: self.size]

    def add(self, order: np.ndarray, length: int) -> None:
        links = self._population.links[self.size].reshape(-1, 2)
        links[order[:-1], 0], links[order[1:], 1] = order[1:], order[:-1]
        links[order[-1], 0], links[order[0], 1] = order[0], order[-1]
        self._population.lengths[self.size] = length
        enrol(self._population, self.graph.directed, self.size, 1)
        self.size += 1

    def order(self, member: int) -> np.ndarray:
        order, position = np.empty((2, self.graph.n), np.uint32)
        follow(self._population.links[member], order, position)
        return order

    def drop_longest(self) -> None:
        population, longest = self._population, int(self.lengths.argmax())
        enrol(population, self.graph.directed, longest, -1)
        self.size -= 1
        population.links[longest], population.lengths[longest] = (
            population.links[self.size],
            population.lengths[self.size],
        )

    def generation(self) -> Iterator[None]:
        """Cross each tour with another, pausing after each round. The walk is offered any new best tour."""
        walk, child, near = self.walk, self._child, self.graph.candidates(MERGE_NEIGHBOURS)
        population = self._population._replace(entropy=_entropy(self.size))
        ring = walk.rng.permutation(self.size)
        pairs, self.replaced = np.column_stack([ring, np.roll(ring, 1)]), 0
        while len(pairs):
            done, evaluations, replaced = breed(
                self.graph.d, near, population, self._cycles, child, walk.random, pairs, walk.effort()
            )
            pairs, self.replaced = pairs[done:], self.replaced + replaced
            walk.state["evaluations"] += evaluations
            shortest = int(self.lengths.argmin())
            if self.lengths[shortest] < walk.best:
                walk.offer(self.order(shortest), int(self.lengths[shortest]))
            yield


def _entropy(size: int) -> np.ndarray:
    # Two legs of a tour can share a count, so a count can reach twice the size.
    shares = np.arange(2 * size + 2) / size
    return -shares * np.log(np.maximum(shares, 1e-9))
