"""Stops that share an address, merged into sites. Left apart, they would fill each other's lists of neighbours.

Merging loses nothing unless a second call at a site is a shortcut between two others, as it can be with rounded
distances or in a matrix.
"""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tspdash.cache import shared
from tspdash.kernels.measure import EXACT, NEXT, UP
from tspdash.problem.instance import Instance
from tspdash.problem.metrics import METRICS
from tspdash.problem.neighbours import BLOCK
from tspdash.problem.roads import shorten
from tspdash.room import room

# Up to this many stops, or this many repeats, a search is no worse for them. So they are merged only at no loss.
FEW_STOPS, FEW_REPEATS = 50, 10
SHORTCUT = 1.5  # a site stays unmerged if a leg between two of its neighbours is this much longer than the way by it
NEIGHBOURS = 8
MOST_TRIANGLES = 5 * 10**8  # about a second's work


@dataclass(frozen=True, eq=False)
class Sites:
    """Holds none of the user's text, so visitors can share it."""

    instance: Instance  # with a city for each site
    of_stop: np.ndarray  # each stop's site
    stops: np.ndarray  # each site's first stop
    rank: np.ndarray  # orders the stops of a site: a fixed start first, and a fixed end last

    @property
    def nbytes(self) -> int:
        return self.instance.numbers.nbytes + self.of_stop.nbytes + self.stops.nbytes + self.rank.nbytes

    def expanded(self, tour: np.ndarray) -> np.ndarray:
        """A tour of the stops from a tour of the sites."""
        return np.lexsort((self.rank, np.argsort(tour)[self.of_stop])).astype(np.int32)

    def merged(self, tour: np.ndarray) -> np.ndarray:
        """A tour of the sites, in the order in which a tour of the stops first calls at them."""
        first_calls = np.unique(self.of_stop[tour], return_index=True)[1]
        return self.instance.arrange(np.argsort(first_calls).astype(np.int32))

    @cached_property
    def relaxed(self) -> Instance | None:
        """The sites with every shortcut taken, so that their lower bounds hold for the stops. None if that is slow."""
        sites = self.instance
        if _has_no_shortcuts(sites):
            return sites
        revisited = np.flatnonzero(np.bincount(self.of_stop) > 1)
        if len(revisited) * sites.n**2 > MOST_TRIANGLES:
            return None
        with room.claimed(3 * 8 * sites.n**2):
            direct = sites.measure_all()
            shortest = direct.copy()
            shorten(shortest, revisited)
            if (shortest >= direct * (1 - 1e-13)).all():  # far within the tolerance of a proof
                return sites
            return Instance("", "matrix", matrix=shortest, shape=sites.shape)

    @property
    def lossless(self) -> bool:
        """Whether the shortest tour of the sites is known to give a shortest tour of the stops."""
        return self.relaxed is self.instance


@dataclass(frozen=True)
class _Found:
    sites: Sites | None

    @property
    def nbytes(self) -> int:
        return self.sites.nbytes if self.sites else 1000


def sites_of(instance: Instance) -> Sites | None:
    """None if no stops share an address, or if they are better left apart."""

    def find() -> _Found:
        with room.claimed(2 * instance.numbers.nbytes):
            return _Found(_find(instance))

    return shared.get(("sites", instance.problem_hash), find).sites


def site_count(instance: Instance) -> int:
    return sites.instance.n if (sites := sites_of(instance)) else instance.n


def _find(instance: Instance) -> Sites | None:
    if instance.coords is None:
        first = _first_twins(instance.distances)
    elif METRICS[instance.metric].rounding == NEXT:  # it puts even stops in one place a unit apart
        return None
    else:
        first = _first_equals(instance.coords)
    if first is None or (sites := _merged(instance, first)) is None:
        return None
    if instance.n <= FEW_STOPS or instance.n - sites.instance.n <= FEW_REPEATS:
        quick = instance.n <= FEW_STOPS or _has_no_shortcuts(instance)
        return sites if quick and sites.lossless else None
    if instance.coords is None and (hubs := _shortcuts(sites)).any():
        return _merged(instance, np.where(hubs[sites.of_stop], np.arange(instance.n), first))
    return sites


def _has_no_shortcuts(instance: Instance) -> bool:
    """Whether its metric is sure to keep the triangle inequality."""
    return instance.coords is not None and METRICS[instance.metric].rounding in (EXACT, UP)


def _first_equals(coords: np.ndarray) -> np.ndarray | None:
    """For each stop, the first one in the same place."""
    if np.diff(np.sort(coords[:, 0] + np.pi * coords[:, 1])).all():  # one sort settles the usual case
        return None
    order = np.lexsort(coords.T)
    begins = np.append(True, np.diff(coords[order], axis=0).any(axis=1))
    return order[begins][begins.cumsum() - 1][np.argsort(order)]


def _first_twins(matrix: np.ndarray) -> np.ndarray | None:
    """For each stop, the first one with the same row and the same column."""
    if np.count_nonzero(matrix) == matrix.size - len(matrix):
        return None
    seen: dict[int, int] = {}
    first = np.array([seen.setdefault(zlib.crc32(row), stop) for stop, row in enumerate(matrix)])
    same = np.ones(len(matrix), bool)
    for top in range(0, len(matrix), BLOCK):
        rows = slice(top, top + BLOCK)
        same[rows] &= (matrix[rows] == matrix[first[rows]]).all(axis=1)
        same &= (matrix[rows] == matrix[rows].take(first, axis=1)).all(axis=0)
    return np.where(same, first, np.arange(len(matrix)))


def _merged(instance: Instance, first: np.ndarray) -> Sites | None:
    start, end, address = instance.shape.start, instance.shape.end, first.copy()
    # A route needs two sites, and its fixed ends must differ.
    if end is not None and start is not None and first[start] == first[end]:
        address[end] = instance.n
    elif not first.any():
        address[end if end is not None else 0 if start else -1] = instance.n
    _, stops, of_stop = np.unique(address, return_index=True, return_inverse=True)
    if len(stops) == instance.n:
        return None
    rank = np.zeros(instance.n, np.int8)
    ends = {role: stop for role, stop in (("start", start), ("end", end)) if stop is not None}
    for role, stop in ends.items():
        rank[stop] = -1 if role == "start" else 1
    shape = replace(instance.shape, **{role: int(of_stop[stop]) for role, stop in ends.items()})  # type: ignore[arg-type]
    if instance.coords is None:
        sites = Instance("", "matrix", matrix=instance.distances[np.ix_(stops, stops)], shape=shape)
    else:
        sites = Instance("", instance.metric, instance.coords[stops], shape=shape)
    return Sites(sites, of_stop, stops, rank)


def _shortcuts(sites: Sites) -> np.ndarray:
    """Whether each site is one that a good route may well call at twice, such as the only way into a dead end."""
    matrix, found = sites.instance.distances, np.zeros(sites.instance.n, bool)
    count = min(NEIGHBOURS, len(matrix) - 1)
    for site in np.flatnonzero(np.bincount(sites.of_stop) > 1):
        before, after = (np.argpartition(legs, count)[: count + 1] for legs in (matrix[:, site], matrix[site]))
        by_site = matrix[before, site][:, None] + matrix[site, after]
        found[site] = (matrix[before[:, None], after] > SHORTCUT * by_site).any()
    return found
