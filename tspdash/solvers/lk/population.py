"""A population of local optima, recombined by edge assembly crossover (EAX) as its temperature falls."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from tspdash.kernels.cycles import empty_cycles
from tspdash.kernels.population import COLUMNS, PAIR, PopulationArrays, add_legs, adopt, cross
from tspdash.kernels.subtours import empty_child, links_to_order
from tspdash.kernels.tour import NO_LIMIT
from tspdash.problem.graph import Graph
from tspdash.solvers.walk import START_NEIGHBOURS, Walk

MERGE_NEIGHBOURS = 6
MAX_POPULATION = 400
START_SKIPS = 0.5  # the share of short legs that a greedy start skips, since crossover needs tours that differ
HOTTEST, COLDEST = 0.3, 0.004  # temperatures, in the lengths that `_scales` gives
COOLING = 0.8  # the share of a population's life after which its temperature is 0
MOST_GENERATIONS = 200  # slower cooling than this gains nothing
FURTHER_CYCLES = 16  # that may join a child's subtours. They pay only in the second half, when cycles are few
ROUND_NODES = 2**19  # in all the pairs of one round: some ten milliseconds
PATIENCE = 2  # a population has converged after this many cold generations without a change


class Population:
    def __init__(self, walk: Walk, capacity: int) -> None:
        self.walk, self.graph, self.capacity, self.size = walk, walk.graph, capacity, 0
        n, self._near = self.graph.n, self.graph.wide_candidates(MERGE_NEIGHBOURS)
        links, lengths = np.empty((capacity, 2 * n), np.uint32), np.empty(capacity, np.int64)
        counts = np.arange(2 * capacity + 2.0)  # two legs of a tour can share a count
        entropy = -counts * np.log(np.maximum(counts, 1))
        self._arrays = PopulationArrays(links, lengths, np.zeros(n * COLUMNS, np.int16), entropy, _scales(self.graph))
        self._changes = np.empty((min(capacity, max(ROUND_NODES // n & -2, 4)), 6 * n), np.uint32)
        cores = min(walk.cores.count, len(self._changes))
        self._scratch = [(empty_cycles(n), empty_child(n), np.empty(2 * n, np.uint32)) for _ in range(cores)]
        self._age, self._idle = 0.0, 0

    @property
    def converged(self) -> bool:
        return self._idle >= PATIENCE

    @property
    def lengths(self) -> np.ndarray:
        return self._arrays.lengths[: self.size]

    def add(self, order: np.ndarray, length: int) -> None:
        self.add_links(links_of(order), length)

    def add_links(self, links: np.ndarray, length: int) -> None:
        self._arrays.links[self.size], self._arrays.lengths[self.size] = links, length
        add_legs(self._arrays, self.graph.directed, self.size, 1)
        self.size += 1

    def copy_of_members(self) -> list[tuple[np.ndarray, int]]:
        """Each as `add_links` takes it."""
        return list(zip(self._arrays.links[: self.size].copy(), self.lengths.tolist(), strict=True))

    def offer_shortest(self) -> None:
        shortest = int(self.lengths.argmin())
        if self.lengths[shortest] < self.walk.best:
            self.walk.offer(self.order(shortest), int(self.lengths[shortest]))

    def order(self, member: int) -> np.ndarray:
        order, position = np.empty((2, self.graph.n), np.uint32)
        links_to_order(self._arrays.links[member], order, position)
        return order

    def generation(self, age: float = 0.0) -> Iterator[int]:
        """Cross each tour with another, yielding the pairs crossed in each round. The walk gets any new best tour.

        `age` is the share of the population's life that has passed, which sets its temperature.
        """
        walk, self._age = self.walk, max(age, self._age + 1 / MOST_GENERATIONS)
        temperature = HOTTEST * (COLDEST / HOTTEST) ** (self._age / COOLING) if self._age < COOLING else 0.0
        everyone, randoms = np.zeros(self.size, PAIR), walk.rng.integers(2**64, size=self.size, dtype=np.uint64)
        everyone["tour"] = ring = walk.rng.permutation(self.size)
        everyone["mate"][1:], everyone["mate"][0] = ring[:-1], ring[-1]
        first = 0
        while first < self.size:
            # As in any round, a pair's share of the work so far is kept small.
            last = first + min(max(walk.round_size(NO_LIMIT) // self.graph.n & -2, 2), len(self._changes))
            pairs = everyone[first:last]
            walk.cores.split(partial(self._cross, pairs, randoms[first:last], temperature), len(pairs))
            evaluations = pairs["evaluations"].cumsum()
            adopt(
                self._arrays, self.graph.directed, pairs[: evaluations.searchsorted(walk.left, "right")], self._changes
            )
            walk.count(int(evaluations[-1]))
            self.offer_shortest()
            first = last
            yield len(pairs)
        self._idle = 0 if temperature or everyone["changed"].any() else self._idle + 1

    def _cross(self, pairs: np.ndarray, randoms: np.ndarray, temperature: float, core: int, part: slice) -> None:
        further = FURTHER_CYCLES if self._age > 0.5 else 0
        work = pairs[part], randoms[part], self._changes[part]
        cross(self.graph.d, self._near, self._arrays, *self._scratch[core], *work, temperature, further)


def links_of(order: np.ndarray) -> np.ndarray:
    """Each node's successor and predecessor."""
    links = np.empty((len(order), 2), np.uint32)
    links[order[:-1], 0], links[order[1:], 1] = order[1:], order[:-1]
    links[order[-1], 0], links[order[0], 1] = order[0], order[-1]
    return links.ravel()


def _scales(graph: Graph) -> np.ndarray:
    """For each node, a length on the scale of the choices that it has: how much its short legs differ."""
    legs = graph.nearest(START_NEIGHBOURS).legs
    spread = (legs.max(axis=1, where=legs < graph.too_long, initial=legs.min()) - legs[:, 0]).clip(0)
    usual = np.median(spread[spread > 0]) if spread.any() else 1.0
    # A stop that is far from all others gains from a slow choice too, but less than in proportion.
    return usual * np.clip(spread / usual, 0.1, 100) ** 0.7
