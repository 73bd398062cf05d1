"""Focused ants (Skinderowicz, 2022): each changes only a few legs of a good tour, and local search looks only there."""

import numpy as np

from tspdash.kernels.colony import Flock, Trails, choose, mark
from tspdash.kernels.descent import Descent, keep_or_undo, repair
from tspdash.kernels.distance import LONGEST_TOUR, Distances, Neighbours, dist, is_directed
from tspdash.kernels.jit import inline, kernel
from tspdash.kernels.moves import insertion, make, reversal
from tspdash.kernels.queue import push_ends
from tspdash.kernels.random import below, uniform
from tspdash.kernels.tour import Tour, beside, journal_has_room, side_of


@inline
def _stray(
    d: Distances,
    near: Neighbours,
    trails: Trails,
    flock: Flock,
    tour: Tour,
    descent: Descent,
    random: np.ndarray,
    new_legs: int,
    longest: int,
) -> None:
    """One ant walks from a random node, and bends the tour to follow it wherever it leaves the tour."""
    path, unvisited = flock.tours[0], flock.unvisited[0]
    a = below(random, len(tour.nodes))
    side = tour.state[0].forward if is_directed(d) else below(random, 2)
    behind = beside(tour, a, 1 - side)
    path[0], unvisited[behind], steps = behind, 0.0, 1
    while new_legs and steps < longest:
        path[steps], unvisited[a] = a, 0.0
        steps += 1
        side = 1 - side_of(tour, a, behind)
        ahead = beside(tour, a, side)
        b = choose(near, trails, random, 0.0, a, unvisited, flock.wheel)
        if b >= 0 and b != ahead:
            if is_directed(d):
                after = beside(tour, b, side)
                opened = dist(d, b, ahead) - dist(d, b, after)
                move = insertion(d, tour, after, b, ahead, 1 - side, np.int64(1), np.int64(1), opened)
            else:
                move = reversal(d, tour, ahead, a, b, 1 - side, dist(d, a, b) - dist(d, a, ahead))
            if move.change < LONGEST_TOUR:  # or it would cut a fixed leg
                make(tour, move)
                tour.state[0].length += move.change
                push_ends(descent.queue, move)
                ahead = b
                new_legs -= 1
        behind, a = a, ahead
    for step in range(steps):
        unvisited[path[step]] = 1.0
    tour.state[0].evaluations += steps


@kernel
def send_ants(
    d: Distances,
    near: Neighbours,
    trails: Trails,
    flock: Flock,
    tour: Tour,
    descent: Descent,
    random: np.ndarray,
    new_legs: int,
    longest: int,
    temperature: float,
    ants: int,
    effort: int,
) -> tuple[int, float]:
    """Send up to `ants` ants, within `effort` evaluations; return how many went, and the sum of their tours' lengths."""
    state = tour.state[0]
    until, sent, total = state.evaluations + effort, 0, 0.0
    while sent < ants and state.evaluations < until and journal_has_room(tour):
        flips, length = state.flips, state.length
        _stray(d, near, trails, flock, tour, descent, random, new_legs, min(longest, len(tour.nodes) - 1))
        repair(d, near, tour, descent)
        sent += 1
        total += state.length
        state.evaluations += 1
        keep_or_undo(tour, flips, length, np.int64(-temperature * np.log(1.0 - uniform(random))))
    return sent, total
