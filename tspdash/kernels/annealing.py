"""Random moves at one temperature."""

import numpy as np

from tspdash.kernels.distance import LONGEST_TOUR, Distances, Neighbours
from tspdash.kernels.jit import kernel
from tspdash.kernels.moves import Neighbourhood, extents, make, partners, propose
from tspdash.kernels.random import draw
from tspdash.kernels.tour import Tour, journal_has_room, note_best

QUANTILES = 4096


@kernel
def try_moves(
    d: Distances,
    near: Neighbours,
    tour: Tour,
    moves: Neighbourhood,
    random: np.ndarray,
    tolerances: np.ndarray,
    temperature: float,
    count: int,
) -> tuple[int, int]:
    """Try up to `count` moves; return how many were tried and how many accepted.

    `tolerances` holds the quantiles of the worsening that is accepted at temperature 1, so the loop needs no exp.
    """
    state, n = tour.state[0], len(tour.nodes)
    tried = accepted = 0
    while tried < count:
        tried += 1
        where, how = draw(random), draw(random)
        tolerated = np.int64(min(temperature * tolerances[np.uint32(how & (QUANTILES - 1))], LONGEST_TOUR))
        kind = moves.kinds[np.uint32((((how >> 15) & 0xFFFF) * len(moves.kinds)) >> 16)]
        t2 = ((where >> 31) * n) >> 32
        partner = ((where & 0x7FFFFFFF) * partners(near, moves)) >> 31
        extent = ((how >> 31) * extents(near, moves, kind)) >> 32
        move = propose(d, near, tour, moves, kind, t2, partner, (how >> 12) & 7, extent, tolerated)
        if move.change <= tolerated:
            make(tour, move)
            state.length += move.change
            accepted += 1
            note_best(tour)
            if not journal_has_room(tour):
                break
    state.evaluations += tried
    return tried, accepted
