"""Iterated Lin-Kernighan."""

import math
from collections.abc import Iterator
from typing import Self

import numpy as np

from tspdash.kernels.descent import MAX_DEPTH, descent_from
from tspdash.kernels.kicks import kick
from tspdash.problem.graph import reduced_graph_of
from tspdash.problem.instance import Instance
from tspdash.solvers.base import Internal, Rng, Solver, Spent, Step
from tspdash.solvers.head_start import head_start
from tspdash.solvers.lk.evolution import Evolution
from tspdash.solvers.lk.stages import next_stage
from tspdash.solvers.parameters import parameter
from tspdash.solvers.walk import Walk

LEAST_DESCENTS = 2.5  # a stage with less work than this many first descents only kicks
KICKING_SHARE = 0.02  # of a stage with a population


class LinKernighan(Solver):
    """Iterated Lin-Kernighan (Lin and Kernighan, 1973; Martin, Otto and Felten, 1991), with its walks recombined."""

    name = "lk"
    title = "Lin-Kernighan"
    group, iteration_name = "Local search", "trial"  # a kick, a descent from a new start, or the crossing of two tours
    takes_initial = True
    aliases = ("linkern", "ilk", "clk", "ils", "iterated-local-search")
    presets = {"tuned": {}, "textbook": {"recombine": False, "warmth": 0.0}}
    internals = (Internal("walks", "Tours being recombined", "Tours being recombined"),)
    explanation = r"""
**Lin-Kernighan** drops a leg, joins a near neighbour, drops the next leg, and so on, for up to $D$ steps of three legs
each, as long as what it has dropped outweighs what it has joined. It keeps the chain if the closed tour is shorter.

At a local optimum a **kick** cuts four legs within $s$ steps of each other and reconnects them as a double bridge,
which no chain can simply undo. The search repairs the tour around the kick, and keeps a result that is longer by $d$
with probability $e^{-d/T}$, where $T$ falls from $w$ mean legs to 0.

With **recombination**, many walks descend from different starts, and then take over each other's better stretches by
edge assembly until they agree. Kicks go on from the best tour. Each such population is about three times as large as
the one before, so a run that is stopped early still has a good tour. That makes the default a hybrid with a genetic
algorithm; `recombine=false` is Lin-Kernighan on its own.
"""

    neighbours: int = parameter(6, "A move joins a city to one of this many near ones.", ge=2, le=32)
    depth: int = parameter(6, "The most 3-opt steps in one chain.", symbol="D", ge=1, le=MAX_DEPTH)
    reach: int = parameter(
        50, "A kick's four cuts lie within this many steps over neighbours.", symbol="s", ge=1, le=1000
    )
    warmth: float = parameter(
        0.1, "The worsening that a kick may keep at first, in mean legs.", symbol="w", ge=0, le=100
    )
    recombine: bool = parameter(True, "Keep several walks and combine their tours, where the budget allows.")

    @property
    def hybrid_with(self) -> str:
        return "edge assembly" if self.recombine else ""

    def on_its_own(self) -> Self:
        return self.changed(recombine=False)

    def search(self, instance: Instance, rng: Rng, spent: Spent) -> Iterator[Step]:
        walk = Walk(reduced_graph_of(instance), rng, spent, instance.initial)
        near = walk.graph.candidates(self.neighbours)
        list(walk.restart("greedy"))
        walk.iteration = 0
        yield walk.step({"walks": 1})
        for _ in walk.descend(near, self.depth):
            yield walk.step({"walks": 1})
        walk.end_iterations()
        least, evolution = LEAST_DESCENTS * walk.evaluations, Evolution(walk, self.neighbours)
        for _ in head_start(walk, spent, near, self.depth) if self.recombine else ():
            yield walk.step({"walks": 1})
        while self.recombine:
            stage = next_stage(walk, spent)
            if stage.work >= least:
                yield from evolution.through(stage, 1 - KICKING_SHARE)
                least = (walk.evaluations - stage.start) // 2  # a much smaller population has little to add
                yield from self._kicks(walk, spent, walk.evaluations + KICKING_SHARE * (walk.evaluations - stage.start))
            elif stage.last:
                break
            else:
                yield from self._kicks(walk, spent, stage.start + stage.work)
        yield from self._kicks(walk, spent, math.inf)

    def _kicks(self, walk: Walk, spent: Spent, until: float) -> Iterator[Step]:
        """Kick the best tour, until this many evaluations have been made in all."""
        graph, near = walk.graph, walk.graph.candidates(self.neighbours)
        walk.move_to(walk.best_order(), evaluations=0)
        descent = descent_from(np.empty(0, np.uint32), graph.n, self.depth)
        while walk.evaluations < until:
            temperature = self.warmth * walk.mean_leg * (1 - max(spent(), walk.evaluations / until))
            made = kick(graph.d, near, walk.tour, descent, walk.random, self.reach, temperature, walk.round_size())
            walk.end_iterations(made)
            yield walk.step({"walks": 1})
