"""A matrix as a network of roads, along which a route may go by way of other stops."""

from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from tspdash.clock import setup
from tspdash.limits import limits
from tspdash.room import room

SOURCES = 128  # searched from at a time, which bounds the memory
STEPS = 10**8  # roads times sources between two chances to stop
DENSE = 0.2  # from this share of all legs on, Floyd and Warshall's algorithm is faster than Dijkstra's
ROWS = 8  # so few that three blocks of them stay in the cache


def network(legs: np.ndarray) -> Any:
    """The finite legs as a sparse array, which keeps those of length 0."""
    from scipy.sparse import csr_array

    starts, ends = np.nonzero(legs < np.inf)
    return csr_array((legs[starts, ends], (starts.astype(np.int32), ends.astype(np.int32))), legs.shape)


def shorten(distances: np.ndarray, by_way_of: np.ndarray) -> None:
    """Let each leg go by way of these stops where that is shorter: Floyd and Warshall's algorithm, in blocks."""
    for stops in np.array_split(by_way_of, len(by_way_of) // ROWS + 1):
        limits()  # a page whose settings have changed is interrupted here
        onward = distances[stops]
        for stop, row in zip(stops, onward, strict=True):
            np.minimum(onward, onward[:, stop, None] + row, out=onward)
        for rows in np.array_split(distances, distances.size // (ROWS * 5000) + 1):
            for stop, row in zip(stops, onward, strict=True):
                np.minimum(rows, rows[:, stop, None] + row, out=rows)


class Roads:
    def __init__(self, legs: np.ndarray) -> None:
        self.legs, self.count = legs, int(np.count_nonzero(legs < np.inf)) - len(legs)
        limits().check_roads(self.count, len(legs))

    @cached_property
    def _network(self) -> Any:
        return network(self.legs)

    @cached_property
    def distances(self) -> np.ndarray:
        """The length of the shortest way from each stop to each other one; inf where there is none."""
        with setup(), room.claimed(self.legs.nbytes):
            distances, stops = self.legs.copy(), np.arange(len(self.legs))
            if self.count > DENSE * distances.size:
                shorten(distances, stops)
            else:
                from scipy.sparse.csgraph import dijkstra

                at_once = min(STEPS // (self.count + 1), SOURCES)
                for sources in np.array_split(stops, len(stops) // at_once + 1):
                    limits()  # as in `shorten`
                    distances[sources] = dijkstra(self._network, indices=sources)
            if np.array_equal(self.legs, self.legs.T):  # a sum in the other direction may differ in its last bit
                for stop in range(len(distances)):
                    distances[stop, :stop] = distances[:stop, stop]
            distances.flags.writeable = False
        return distances

    def passed(self, starts: np.ndarray, ends: np.ndarray) -> list[list[int]]:
        """For each leg, the stops that its shortest way passes. A direct road wins a tie."""
        from scipy.sparse.csgraph import dijkstra

        lengths, passed = self.distances[starts, ends] * (1 + 1e-12), [list[int]() for _ in starts]
        indirect = np.flatnonzero(lengths < self.legs[starts, ends])
        indirect = indirect[np.argsort(lengths[indirect])]  # so that most searches can end early
        for first in range(0, len(indirect), SOURCES):
            legs = indirect[first : first + SOURCES]
            _, trees = dijkstra(self._network, indices=starts[legs], return_predecessors=True, limit=lengths[legs[-1]])
            for leg, before in zip(legs, trees, strict=True):
                stop = ends[leg]
                while (stop := int(before[stop])) != starts[leg]:
                    passed[leg].append(stop)
                passed[leg].reverse()
        return passed


_in_use: WeakValueDictionary[int, Roads] = WeakValueDictionary()


def roads_of(legs: np.ndarray) -> Roads:
    """Instances that share a matrix share its shortest ways, so a new start or shape doesn't search them again."""
    return _in_use.get(id(legs)) or _in_use.setdefault(id(legs), Roads(legs))
