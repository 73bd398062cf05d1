"""Ants building tours, and the pheromone that guides them."""

from typing import Any, NamedTuple

import numpy as np

from tspdash.kernels.distance import UNREACHED, Distances, Neighbours, dist, is_directed, neighbour, tour_length
from tspdash.kernels.jit import inline, int64, kernel
from tspdash.kernels.random import uniform

FAINTEST = 1e-30  # no weight is less, so a wheel with an open leg never sums to zero


class Trails(NamedTuple):
    """One column for each of a node's candidates. With no candidate lists, column b is the leg to b."""

    pheromone: np.ndarray
    visibility: np.ndarray  # (1/d)^beta, relative to the node's shortest leg
    weights: np.ndarray  # pheromone^alpha * visibility, relative to `scale`
    scale: np.ndarray  # each node's strongest pheromone at the last evaporation, which keeps the powers in range
    alpha: float


class Habits(NamedTuple):
    """What an ant does at each step. A crossed leg's pheromone becomes kept * pheromone + laid + per_length / d."""

    greed: float  # the chance of taking the heaviest leg without a spin of the wheel
    kept: float
    laid: float
    per_length: float
    shortest: float  # shorter legs count as this long, since 1/d has no value between duplicates
    marks: bool = False  # whether crossing a leg changes it at all


class Flock(NamedTuple):
    """Ants that walk in step with each other."""

    tours: np.ndarray  # each row: the nodes visited, then the rest
    places: np.ndarray  # the inverse of `tours`
    unvisited: np.ndarray  # 1.0 or 0.0
    lengths: np.ndarray
    wheel: np.ndarray


@inline
def column_of(near: Neighbours, a: int, b: int) -> Any:
    """The column of the leg a-b, or -1 if it is no candidate and so carries no pheromone."""
    width = near.nodes.shape[1]
    if width == 0:
        return int64(b)
    for column in range(width):
        if neighbour(near, a, column) == b:
            return column
    return -1


@inline
def _node_in(near: Neighbours, a: int, column: int) -> Any:
    return neighbour(near, a, column) if near.nodes.shape[1] else int64(column)


@kernel
def see(d: Distances, near: Neighbours, visibility: np.ndarray, beta: float, shortest: float) -> None:
    for a in range(len(visibility)):
        nearest = np.inf
        for column in range(visibility.shape[1]):
            b = _node_in(near, a, column)
            if b != a and dist(d, a, b) >= 0:
                nearest = min(nearest, max(dist(d, a, b), shortest))
        for column in range(visibility.shape[1]):
            visibility[a, column] = min(nearest / max(dist(d, a, _node_in(near, a, column)), shortest), 1.0) ** beta


@inline
def _power(base: float, alpha: float) -> Any:
    return base if alpha == 1.0 else base * base if alpha == 2.0 else base**alpha


@inline
def _mark(near: Neighbours, trails: Trails, a: int, b: int, kept: float, laid: float, weigh: bool) -> None:
    column = column_of(near, a, b)
    if column >= 0:
        row, column = np.uint32(a), np.uint32(column)
        pheromone = kept * trails.pheromone[row, column] + laid
        trails.pheromone[row, column] = pheromone
        if weigh:
            weight = _power(pheromone / trails.scale[row], trails.alpha) * trails.visibility[row, column]
            trails.weights[row, column] = min(max(weight, FAINTEST), 1 / FAINTEST)


@inline
def mark(d: Distances, near: Neighbours, trails: Trails, a: int, b: int, kept: float, laid: float, weigh: bool) -> None:
    _mark(near, trails, a, b, kept, laid, weigh)
    if not is_directed(d):
        _mark(near, trails, b, a, kept, laid, weigh)


@kernel
def lay(
    d: Distances, near: Neighbours, trails: Trails, tours: np.ndarray, amounts: np.ndarray, kept: float, weigh: bool
) -> None:
    """Lay each tour's amount on its legs."""
    for ant in range(len(amounts)):
        a = int64(tours[ant, -1])
        for step in range(tours.shape[1]):
            b = int64(tours[ant, step])
            mark(d, near, trails, a, b, kept, amounts[ant], weigh)
            a = b


@kernel
def evaporate(trails: Trails, kept: float, low: float, high: float, first: int, last: int) -> None:
    """For the nodes from `first` up to `last`: evaporate, keep within the limits, and weigh the legs anew."""
    pheromone, width = trails.pheromone, trails.pheromone.shape[1]
    for a in range(np.uint32(first), np.uint32(last)):
        strongest = low
        for column in range(width):
            value = min(max(kept * pheromone[a, column], low), high)
            pheromone[a, column] = value
            strongest = max(strongest, value)
        trails.scale[a] = strongest
        inverse = 1.0 / strongest
        for column in range(width):
            weight = _power(pheromone[a, column] * inverse, trails.alpha) * trails.visibility[a, column]
            trails.weights[a, column] = max(weight, FAINTEST)


@inline
def _fill_wheel(near: Neighbours, weights: np.ndarray, a: int, unvisited: np.ndarray, wheel: np.ndarray) -> Any:
    row, width = np.uint32(a), len(wheel)
    if near.nodes.shape[1] == 0:
        for column in range(width):
            wheel[column] = weights[row, column] * unvisited[column]
    else:
        for column in range(width):
            wheel[column] = weights[row, column] * unvisited[near.nodes[row, column]]
    # Four sums run side by side, and unlike a vectorised sum they round alike on every processor.
    first = second = third = fourth = np.float32(0.0)
    for four in range(width >> 2):
        at = np.uint32(4 * four)
        first, second = first + wheel[at], second + wheel[at + 1]
        third, fourth = third + wheel[at + 2], fourth + wheel[at + 3]
    for column in range(np.uint32(width & ~3), np.uint32(width)):
        first += wheel[column]
    return (first + second) + (third + fourth)


@inline
def choose(
    near: Neighbours, trails: Trails, random: np.ndarray, greed: float, a: int, unvisited: np.ndarray, wheel: np.ndarray
) -> Any:
    """The next node, by roulette among the unvisited candidates of `a`; -1 if there is none."""
    total = _fill_wheel(near, trails.weights, a, unvisited, wheel)
    if total == 0:
        return -1
    spin = uniform(random)
    if spin >= greed:
        left = (spin - greed) / (1.0 - greed) * total
        for column in range(len(wheel)):
            left -= wheel[column]
            if left < 0:
                return _node_in(near, a, column)
    # Also where rounding carries the spin past the end of the wheel.
    heaviest, weight = 0, np.float32(0.0)
    for column in range(len(wheel)):
        if wheel[column] > weight:
            heaviest, weight = column, wheel[column]
    return _node_in(near, a, heaviest)


@inline
def _visit(flock: Flock, ant: int, step: int, b: int) -> None:
    row, place = np.uint32(ant), flock.places[np.uint32(ant), np.uint32(b)]
    other = flock.tours[row, np.uint32(step)]
    flock.tours[row, np.uint32(step)], flock.tours[row, place] = b, other
    flock.places[row, other] = place
    flock.unvisited[row, np.uint32(b)] = 0.0


@kernel
def walk_ants(
    d: Distances,
    near: Neighbours,
    trails: Trails,
    habits: Habits,
    flock: Flock,
    random: np.ndarray,
    openings: np.ndarray,
    step: int,
    effort: int,
) -> int:
    """Move every ant on from `step`, for about `effort` legs weighed; return the next step, n + 1 once all are home.

    `openings` has the first nodes of each ant's tour.
    """
    ants, n = len(openings), len(near.nodes)
    if step == 0:
        for ant in range(ants):
            for a in range(n):
                flock.tours[ant, a], flock.places[ant, a], flock.unvisited[ant, a] = a, a, 1.0
            for opening in range(openings.shape[1]):
                _visit(flock, ant, opening, int64(openings[ant, opening]))
        step = openings.shape[1]
    while step <= n and effort > 0:
        for ant in range(ants):
            a, b = int64(flock.tours[ant, step - 1]), int64(flock.tours[ant, 0])
            if step < n:
                b = choose(near, trails, random, habits.greed, a, flock.unvisited[ant], flock.wheel)
                if b < 0:
                    shortest = UNREACHED
                    for place in range(np.uint32(step), np.uint32(n)):
                        leg = dist(d, a, flock.tours[ant, place])
                        if leg < shortest:
                            b, shortest = int64(flock.tours[ant, place]), leg
                    effort -= n - step
                _visit(flock, ant, step, b)
            else:
                flock.lengths[ant] = tour_length(d, flock.tours[ant])
            if habits.marks:
                laid = habits.laid + habits.per_length / max(dist(d, a, b), habits.shortest)
                mark(d, near, trails, a, b, habits.kept, laid, habits.marks)
        effort -= ants * (len(flock.wheel) + 16)
        step += 1
    return step
