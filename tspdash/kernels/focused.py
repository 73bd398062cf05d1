"""Focused ants (Skinderowicz, 2022): each changes only a few legs of a good tour, and local search looks only there."""

from typing import NamedTuple

import numpy as np

from tspdash.kernels.colony import Flock, Trails, choose
from tspdash.kernels.descent import Descent, keep_or_undo, repair
from tspdash.kernels.distance import LONGEST_TOUR, UNREACHED, Distances, Neighbours, dist, is_directed
from tspdash.kernels.jit import inline, int64, kernel
from tspdash.kernels.kicks import slack_node
from tspdash.kernels.moves import insertion, make, reversal
from tspdash.kernels.queue import push_ends
from tspdash.kernels.random import below
from tspdash.kernels.tour import JOURNAL_MARGIN, Tour, beside, journal_has_room, side_of

START_TRIES = 20  # an ant starts at the longest of up to this many random legs


class Sortie(NamedTuple):
    near: Neighbours  # the legs that carry pheromone
    trails: Trails
    flock: Flock
    stretch: int  # the most cities that an ant visits
    polish: bool
    temperature: float


@inline
def _stray(d: Distances, near: Neighbours, tour: Tour, descent: Descent, random: np.ndarray, sortie: Sortie) -> None:
    """One ant follows the pheromone, and bends the tour after it wherever it leaves the tour."""
    flock, stretch = sortie.flock, min(sortie.stretch, len(tour.nodes))
    state, path, unvisited = tour.state[0], flock.tours[0], flock.unvisited[0]
    side = state.forward if is_directed(d) else below(random, 2)
    a = slack_node(d, near, tour, random, side, 1 + below(random, START_TRIES))
    behind = beside(tour, a, 1 - side)
    path[0], unvisited[behind] = behind, 0.0
    steps, last_flip = 1, state.flips + JOURNAL_MARGIN // 4
    while steps < stretch and state.flips < last_flip:
        path[steps], unvisited[a] = a, 0.0
        steps += 1
        side = 1 - side_of(tour, a, behind)
        ahead = beside(tour, a, side)
        b = choose(sortie.near, sortie.trails, random, 0.0, a, unvisited, flock.wheel)
        if b >= 0 and b != ahead:
            if is_directed(d):
                after = beside(tour, b, side)
                opened = dist(d, b, ahead) - dist(d, b, after)
                move = insertion(d, tour, after, b, ahead, 1 - side, int64(1), int64(1), opened)
            else:
                move = reversal(d, tour, ahead, a, b, 1 - side, dist(d, a, b) - dist(d, a, ahead))
            if move.change < LONGEST_TOUR:  # or it would cut a fixed leg
                make(tour, move)
                state.length += move.change
                push_ends(descent.queue, move)
                ahead = b
        behind, a = a, ahead
    for step in range(steps):
        unvisited[path[step]] = 1.0
    state.evaluations += steps


@kernel
def send_ants(
    d: Distances,
    near: Neighbours,
    tour: Tour,
    descent: Descent,
    random: np.ndarray,
    sortie: Sortie,
    ants: int,
    effort: int,
) -> tuple[int, int, float]:
    """Send up to `ants` ants within `effort` evaluations; return how many went, their shortest tour and their sum."""
    state = tour.state[0]
    until, sent, shortest, total = state.evaluations + effort, 0, UNREACHED, 0.0
    while sent < ants and state.evaluations < until and journal_has_room(tour):
        flips, length = state.flips, state.length
        _stray(d, near, tour, descent, random, sortie)
        if sortie.polish:
            repair(d, near, tour, descent)
        sent, shortest, total = sent + 1, min(shortest, state.length), total + state.length
        keep_or_undo(tour, random, flips, length, sortie.temperature)
    return sent, shortest, total
