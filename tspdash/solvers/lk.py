"""Iterated Lin-Kernighan."""

from collections.abc import Iterator

from tspdash.graph import graph_of
from tspdash.instance import Instance
from tspdash.kernels.descent import MAX_DEPTH
from tspdash.kernels.kicks import kick
from tspdash.solvers.base import Rng, Solver, Spent, Step
from tspdash.solvers.parameters import parameter
from tspdash.solvers.walk import Walk


class LinKernighan(Solver):
    """Iterated Lin-Kernighan (Lin and Kernighan, 1973; Martin, Otto and Felten, 1991)."""

    name = "lk"
    title = "Lin-Kernighan"

    neighbours: int = parameter(6, "A move joins a city to one of this many near ones.", ge=2, le=32)
    depth: int = parameter(6, "The most 3-opt steps in one chain.", symbol="D", ge=1, le=MAX_DEPTH)
    reach: int = parameter(25, "A kick's four cuts lie within this many steps over neighbours.", ge=1, le=1000)
    tries: int = parameter(2, "A kick starts at the longest of this many random legs.", ge=1, le=1000)
    warmth: float = parameter(0.05, "The worsening that a kick may keep, in mean legs.", ge=0, le=1000)

    def search(self, instance: Instance, rng: Rng, spent: Spent) -> Iterator[Step]:
        graph = graph_of(instance)
        near = graph.candidates(self.neighbours)
        walk = Walk(graph, rng)
        list(walk.restart("greedy"))
        yield walk.step()
        for descent in walk.descend(near, self.depth):
            yield walk.step()
        while True:
            temperature = self.warmth * walk.mean_leg * (1 - spent())
            kick(graph.d, near, walk.tour, descent, walk.random, self.reach, self.tries, temperature, walk.effort())
            yield walk.step()
