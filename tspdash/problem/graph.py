"""An instance as the kernels see it: a closed tour over numbered nodes, with integer distances and neighbour lists.

Integers keep running lengths exact. An open route is closed by a dummy node, whose legs have no length.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from tspdash.cache import shared
from tspdash.kernels import measure
from tspdash.kernels.distance import (
    FIXED,
    LONGEST_TOUR,
    Distances,
    Matrix,
    Neighbours,
    Plane,
    Space,
    measure_legs,
)
from tspdash.problem import neighbours as search
from tspdash.problem.duals import assignment_duals
from tspdash.problem.instance import Instance
from tspdash.problem.metrics import METRICS
from tspdash.room import room

# Up to these sizes a matrix is faster than the formula.
MATRIX_FOR_PLANE = 500
MATRIX_FOR_SPACE = 2_500
LEAST_REDUCED = 20  # cities; fewer gain nothing from reduced costs
LEAST_TRIANGULATED = 501  # cities; fewer gain nothing from Delaunay neighbours
WIDER = 4  # by so many are wide candidates more
POWERS = {measure.MANHATTAN: 1.0, measure.CHEBYSHEV: math.inf}


@dataclass(frozen=True, eq=False)
class Graph:
    """Holds none of the user's text, so visitors can share it."""

    problem_hash: str
    cities: np.ndarray  # each node's position in the input
    open: bool
    start: int  # nodes; -1 if free
    end: int
    d: Distances
    scale: float  # integer units in one unit of the instance
    forbidden: int = LONGEST_TOUR  # the length given to a forbidden leg, more than any tour without one
    forbidden_length: float = math.inf  # its true length: inf, or the huge number that a matrix has in its place
    points: np.ndarray | None = None  # in the order of the nodes, where there is no matrix
    positions: np.ndarray | None = None
    power: float = 2.0  # of the norm between the points
    offset: int = 0  # by which every tour is longer than the sum of its legs in `d`

    @property
    def n(self) -> int:
        return len(self.cities) + self.open

    @property
    def directed(self) -> bool:
        return isinstance(self.d, Matrix) and self.d.directed

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (self.d[0], self.cities, self.points, self.positions) if array is not None)

    @property
    def too_long(self) -> int:
        """Only a forbidden leg is as long as this, even after duals have been taken off it."""
        return self.forbidden // 2

    @property
    def rounding(self) -> float:
        return self.n / self.scale

    def length(self, units: int) -> float:
        """A tour's length in the instance's own unit."""
        forbidden, rest = divmod(units + self.offset, self.forbidden)
        return rest / self.scale + (forbidden * self.forbidden_length if forbidden else 0.0)

    def forbidden_legs(self, units: int) -> int:
        """How many a tour of this length has."""
        return (units + self.offset) // self.forbidden

    def closed(self, order: np.ndarray) -> np.ndarray:
        """A tour of the nodes from an order of the cities' nodes."""
        if not self.open:
            return order
        if self.start >= 0:
            order = np.roll(order, -int(np.argmax(order == self.start)))
        if self.end >= 0:
            order = np.append(order[order != self.end], self.end)
        return np.append(order, self.n - 1).astype(np.uint32)

    def route(self, order: np.ndarray) -> np.ndarray:
        """The cities of a tour of the nodes."""
        if self.open:
            order = np.roll(order, -int(order.argmax()))[1:]
            if order[0] == self.end or order[-1] == self.start:
                order = order[::-1]
        return self.cities[order]

    def nearest(self, count: int) -> Neighbours:
        """Each node's nearest cities."""
        count = min(count, len(self.cities) - 1)
        return self._lists("nearest", count, lambda: self._nearest(count))

    def candidates(self, count: int, *, ends: bool = True) -> Neighbours:
        """Each node's likely neighbours in a tour: its nearest cities and its quadrant neighbours.

        With `ends`, they include the dummy node of a route that has a free end.
        """
        count, ends = min(count, len(self.cities) - 1), ends and self.open and min(self.start, self.end) < 0

        def choose() -> np.ndarray:
            nearest = self.nearest(count).nodes[: len(self.cities)]
            chosen = _first_distinct(np.hstack([nearest[:, :2], self._quadrant_neighbours, nearest[:, 2:]]), count)
            if ends:
                return np.column_stack([chosen, np.full(len(chosen), self.n - 1)])
            return chosen

        return self._lists("candidates and ends" if ends else "candidates", count, choose)

    def wide_candidates(self, count: int) -> Neighbours:
        """The candidates with further Delaunay neighbours, which hold most of a good tour's long legs.

        A row that they don't fill repeats its last candidate. A matrix has the next nearest cities in their place.
        """
        if self.positions is None or self.n < LEAST_TRIANGULATED:
            return self.candidates(count + WIDER)

        def choose() -> np.ndarray:
            usual = self.candidates(count).nodes[: len(self.cities)]
            chosen = _first_distinct(np.hstack([usual, self._delaunay_neighbours]), usual.shape[1] + WIDER)
            return np.where(chosen == np.arange(len(chosen))[:, None], usual[:, -1:], chosen)

        return self._lists("wide candidates", count, choose)

    def successors(self, count: int) -> Neighbours:
        """For a matrix, the nodes that are cheapest to go to. A fixed leg has no length, and rules out all others."""

        def build() -> Neighbours:
            legs = self.d[0]
            nodes = search.nearest_in_matrix(legs, min(count, self.n - 1)).astype(np.uint32)
            found = np.take_along_axis(legs, nodes, 1)
            fixed = found == FIXED
            found[fixed.any(axis=1)[:, None] | np.isin(nodes, nodes[fixed])] = self.forbidden
            found[fixed] = 0
            return _nearest_first(nodes, found)

        return shared.get(("successors", count, self.problem_hash), build)

    def two_way(self) -> "Graph":
        """For a directed matrix, the graph in which each leg is as long as its longer direction."""

        def build() -> Graph:
            legs = np.maximum(self.d[0], self.d[0].T)
            legs[legs > self.too_long] = self.forbidden
            a, b = np.nonzero(self.d[0] == FIXED)
            legs[a, b] = legs[b, a] = FIXED
            return replace(self, problem_hash=f"{self.problem_hash} two-way", d=Matrix(legs, False), offset=0)

        return shared.get(("two-way", self.problem_hash), build)

    @cached_property
    def _quadrant_neighbours(self) -> np.ndarray:
        if self.points is None or self.positions is None:
            return search.quadrants_in_matrix(self._legs, self.too_long).astype(np.uint32)
        return search.quadrants_of_points(self.positions).astype(np.uint32)

    @cached_property
    def _delaunay_neighbours(self) -> np.ndarray:
        assert self.positions is not None
        return search.delaunay_neighbours(self.positions).astype(np.uint32)

    @property
    def _legs(self) -> np.ndarray:
        return self.d[0][: len(self.cities), : len(self.cities)]

    def _nearest(self, count: int) -> np.ndarray:
        if self.points is None:
            return search.nearest_in_matrix(self._legs, count)
        return search.nearest_points(self.points, count, self.power)

    def _lists(self, kind: str, count: int, choose: Callable[[], np.ndarray]) -> Neighbours:
        def build() -> Neighbours:
            nodes = choose()
            if self.open:  # the dummy node is equally near to all, so any cities will do
                nodes = np.vstack([nodes, np.linspace(0, self.n - 2, nodes.shape[1]).round()])
            nodes = np.ascontiguousarray(nodes, np.uint32)
            legs = np.empty(nodes.shape, np.int64)
            measure_legs(self.d, nodes, legs)
            return _nearest_first(nodes, legs)

        return shared.get((kind, count, self.problem_hash), build)


def graph_of(instance: Instance) -> Graph:
    return shared.get(("graph", instance.problem_hash), lambda: _build(instance))


def reduced_graph_of(instance: Instance) -> Graph:
    """The same, but with reduced costs in place of directed distances. Tours keep their order by length."""
    if not instance.directed or instance.n < LEAST_REDUCED:
        return graph_of(instance)
    return shared.get(("reduced graph", instance.problem_hash), lambda: _reduced(_build(instance)))


def _reduced(graph: Graph) -> Graph:
    """Overwrites the graph's matrix."""
    legs, (tails, heads) = graph.d[0], np.nonzero(graph.d[0] == FIXED)
    legs[tails, heads] = 0
    longest, rivals = legs.max(where=legs < graph.forbidden, initial=0), (legs[tails], legs[:, heads])
    legs[tails], legs[:, heads], legs[tails, heads] = graph.forbidden, graph.forbidden, 0
    leaving, arriving = (duals.clip(-longest, longest) for duals in assignment_duals(legs, graph.forbidden))
    legs[tails], legs[:, heads] = rivals
    legs -= leaving[:, None]
    legs -= arriving
    np.fill_diagonal(legs, graph.forbidden)
    legs -= (least := legs.min())  # kernels take a negative leg for a fixed one
    offset = sum([*leaving.tolist(), *arriving.tolist(), *legs[tails, heads].tolist(), graph.n * int(least)])
    np.fill_diagonal(legs, 0)
    legs[tails, heads] = FIXED
    return replace(graph, problem_hash=f"{graph.problem_hash} reduced", offset=offset)


def neighbours(instance: Instance, count: int) -> np.ndarray:
    """Each city's `count` likely neighbours in a good tour, nearest first, as positions in the input."""
    graph = graph_of(instance.routed())
    return graph.cities[graph.candidates(count).nodes][np.argsort(graph.cities)]


def _nearest_first(nodes: np.ndarray, legs: np.ndarray) -> Neighbours:
    ranks = np.lexsort((nodes, legs), axis=1)
    return Neighbours(np.take_along_axis(nodes, ranks, 1), np.take_along_axis(legs, ranks, 1))


def _first_distinct(choices: np.ndarray, count: int) -> np.ndarray:
    """In each row, the first `count` different entries other than the row's own number."""
    repeated = choices == np.arange(len(choices))[:, None]
    for column in range(1, choices.shape[1]):
        repeated[:, column] |= (choices[:, :column] == choices[:, column, None]).any(axis=1)
    return np.take_along_axis(choices, np.argsort(repeated, axis=1, kind="stable")[:, :count], 1)


def _scale(longest_leg: float, room: float) -> float:
    """A power of two, so that whole numbers stay whole and ties stay ties."""
    return math.ldexp(1.0, min(math.frexp(min(room, 2.0**50))[1] - 1 - math.frexp(longest_leg)[1], 1000))


def matrix_bytes(instance: Instance) -> int:
    """Of its graph's matrix, or 0 if its distances are worked out on the fly."""
    on_the_fly = instance.metric in METRICS and instance.n > (
        MATRIX_FOR_PLANE if _planar(instance) else MATRIX_FOR_SPACE
    )
    return 0 if on_the_fly else 8 * (instance.n + instance.shape.open) ** 2


def _planar(instance: Instance) -> bool:
    flat = METRICS[instance.metric].norm == measure.EUCLIDEAN and not instance.embedding[0][:, 2].any()
    return flat and not instance.shape.open


def _build(instance: Instance) -> Graph:
    n, shape = instance.n, instance.shape
    metric, on_the_fly = METRICS.get(instance.metric), not matrix_bytes(instance)
    cities = search.spatial_order(instance.embedding[0]) if on_the_fly else np.arange(n)
    start, end = (
        -1 if city is None or not shape.open else int(np.argmax(cities == city)) for city in (shape.start, shape.end)
    )
    positions = None if instance.coords is None else instance.positions[cities]
    graph = partial(Graph, instance.problem_hash, cities, shape.open, start, end, positions=positions)
    if not (metric and on_the_fly):
        with room.claimed(2.2 * matrix_bytes(instance)):  # it is made from one of exact distances
            return graph(*_matrix(instance, start, end))
    d: Distances
    points, factor = instance.embedding[0][cities], instance.embedding[1]
    longest = factor * (math.pi if metric.geographic else np.ptp(points, axis=0).sum())
    scale = _scale(longest + (metric.rounding != measure.EXACT), LONGEST_TOUR / n)
    if _planar(instance) and (metric.rounding == measure.EXACT or scale >= 1):
        scale = scale if metric.rounding == measure.EXACT else 1.0
        d = Plane((points[:, 0] + 1j * points[:, 1]) * (factor * scale), metric.rounding == measure.UP)
    else:
        d = Space(points, metric.norm, metric.rounding, factor, scale, start, end)
    return graph(d, scale, points=points, power=POWERS.get(metric.norm, 2.0))


def least_no_road(matrix: np.ndarray) -> float:
    """The least of the numbers that dwarf the real legs, and on whose scale those would be lost. Inf if none does."""
    n, largest = len(matrix), matrix.max(where=matrix < math.inf, initial=0.0)
    # Beside a forbidden leg, the longest other one has about LONGEST_TOUR / n² units. Real legs need 2²⁰ of them.
    lost = largest / max(1000 * n, LONGEST_TOUR / (n + 1) ** 2 / 2**21)
    if largest < 1e6 or not ((matrix > 0) & (matrix < lost)).any():
        return math.inf
    values = np.unique(matrix[(matrix > 1e-6) & (matrix < math.inf)])  # smaller ones may be rounding errors of 0
    below, above = values[:-1], values[1:]
    return float(above[(below < lost) & (above / (1000 * n) > below) & (above >= 1e6)].min(initial=math.inf))


def _matrix(instance: Instance, start: int, end: int) -> tuple[Matrix, float, int, float]:
    n, exact = instance.n, instance.measure_all()
    # People write 1e99 for "no road". Scaled along with that, the real legs would all round to nothing.
    longest = float(exact.max())
    second = float(exact.max(where=exact < min(longest, least_no_road(exact)), initial=0.0))
    stands_out = instance.metric not in METRICS and (longest == math.inf or longest > 1000 * n * second > 0)
    forbidden = LONGEST_TOUR >> (n + 1).bit_length() if stands_out else LONGEST_TOUR
    scale = _scale(second if stands_out else longest, forbidden / (n + 1))
    legs = np.zeros((n + instance.shape.open,) * 2, np.int64)
    for first in range(0, n, search.BLOCK):
        rows = slice(first, min(first + search.BLOCK, n))
        legs[rows, :n] = np.minimum(exact[rows], forbidden / scale) * scale + 0.5
    if start >= 0:
        legs[n, start] = FIXED
    if end >= 0:
        legs[end, n] = FIXED
    if instance.shape.open and not instance.directed:
        legs[n] = legs[:, n] = np.minimum(legs[n], legs[:, n])
    return Matrix(legs, instance.directed), scale, forbidden, longest
