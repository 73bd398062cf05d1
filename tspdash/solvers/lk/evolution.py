"""One population for each stage of a run, as large as the stage can pay for."""

from collections.abc import Iterator

import numpy as np

from tspdash.solvers.base import Step
from tspdash.solvers.lk.founders import found
from tspdash.solvers.lk.population import MAX_POPULATION, Population
from tspdash.solvers.lk.stages import Stage
from tspdash.solvers.walk import Walk

POPULATION_BYTES = 2**27
FOUNDER_NEIGHBOURS, FOUNDER_DEPTH = 5, 1  # many quick founders do better than a few good ones


def generations_for(size: int) -> float:
    """That a population needs while it is warm. With more, a larger one would have done better."""
    return 14 * size**0.3


class Evolution:
    def __init__(self, walk: Walk, neighbours: int) -> None:
        self.walk, self._neighbours = walk, min(neighbours, FOUNDER_NEIGHBOURS)
        self._capacity = min(MAX_POPULATION, max(POPULATION_BYTES // (8 * walk.graph.n), 2))
        self._founders: list[tuple[np.ndarray, int]] = []  # the last population's, which needn't be made again
        self._generation_cost = 0.03  # a member's work in a generation, as a share of that of its descent

    def through(self, stage: Stage, end: float) -> Iterator[Step]:
        """Found a population and cool it, until this share of the stage."""
        walk, graph, population = self.walk, self.walk.graph, Population(self.walk, self._capacity)
        for founder in self._founders:
            population.add_links(*founder)
        population.add(walk.best_order(), walk.best)
        free, self._founders = population.size, []

        def affordable(size: int) -> bool:
            if population.size == free:
                return size <= free + 2
            cooling = generations_for(size) * self._generation_cost  # a member's, in descents
            return stage.progress() / (population.size - free) * (size - free + size * cooling) < end

        def step(current: int, shown: int | None) -> Step:
            route = None if shown is None else lambda: graph.route(population.order(shown))
            return walk.report(current, {"walks": population.size}, route)

        for _ in found(population, graph.wide_candidates(self._neighbours), FOUNDER_DEPTH, affordable):
            yield step(int(population.lengths[-1]), population.size - 1)
        if not stage.last and population.size < self._capacity // 2:
            self._founders = population.copy_of_members()
        born, founded, generations = stage.progress(), walk.evaluations, 0
        descent = (founded - stage.start) / max(population.size - free, 1)
        while stage.progress() < end and not population.converged:
            # Warm generations take longer than cold ones, so the age lags behind the work.
            age, generations = ((stage.progress() - born) / (end - born)) ** 1.3, generations + 1
            for crossed in population.generation(age):
                walk.end_iterations(crossed)
                yield step(sum(population.lengths.tolist()) // population.size, None)
            if age < 0.7:  # later generations are cheap, and gain little
                self._generation_cost = (walk.evaluations - founded) / generations / population.size / descent
