"""How each variant lays and loses pheromone. Amounts are multiples of the starting pheromone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tspdash.kernels.colony import Habits
from tspdash.solvers.ants.colony import Colony

if TYPE_CHECKING:
    from tspdash.solvers.ants import Ants

# MAX-MIN's constants (Stützle and Hoos, 2000)
BEST_CHANCE = 0.05  # that a settled colony's ant retraces the best tour
BEST_EVERY = 25  # cycles, the best tour since the last reset lays pheromone in place of the cycle's best
PATIENCE = 250  # cycles without a better tour before a settled colony is reset


class Found(NamedTuple):
    tour: np.ndarray
    length: float


class Variant:
    def __init__(self, solver: Ants, colony: Colony, ants: int, nearest_tour: int) -> None:
        self.solver, self.colony, self.ants, self.nearest_tour = solver, colony, ants, max(nearest_tour, 1)
        self.n = len(colony.graph.cities)
        self.habits = self._habits(Habits(0.0, 1.0, 0.0, 0.0, colony.shortest))

    def _habits(self, idle: Habits) -> Habits:
        return idle

    def after_tours(self, tours: np.ndarray, lengths: np.ndarray) -> None:
        """Some ants have come home."""

    def after_cycle(self, cycle_best: Found, best: Found) -> Iterator[None]:
        """All have come home. Pauses between rounds of work."""
        raise NotImplementedError


class AntSystem(Variant):
    """Dorigo, Maniezzo and Colorni, 1996."""

    def _habits(self, idle: Habits) -> Habits:
        solver = self.solver
        if solver.initial_pheromone is None:
            divisor = {"cycle": self.nearest_tour, "quantity": self.nearest_tour / self.n, "density": 1.0}
            self.q = divisor[solver.deposit] / self.ants
        else:
            unit = 1.0 if solver.deposit == "density" else self.colony.graph.scale
            self.q = min(solver.q / solver.initial_pheromone * unit, 1e100)
        if solver.deposit == "density":
            return idle._replace(laid=self.q, marks=True)
        return idle._replace(per_length=self.q, marks=True) if solver.deposit == "quantity" else idle

    def after_tours(self, tours: np.ndarray, lengths: np.ndarray) -> None:
        if self.solver.deposit == "cycle":
            self.colony.lay(tours, self.q / np.maximum(lengths, 1))

    def after_cycle(self, cycle_best: Found, best: Found) -> Iterator[None]:
        return self.colony.evaporate()


class Elitist(AntSystem):
    def after_cycle(self, cycle_best: Found, best: Found) -> Iterator[None]:
        divisor = {"cycle": best.length, "quantity": best.length / self.n, "density": 1.0}[self.solver.deposit]
        elite = self.n if self.solver.elite is None else self.solver.elite
        self.colony.lay(best.tour[None], np.array([elite * self.q / max(divisor, 1)]))
        return self.colony.evaporate()


class MaxMin(Variant):
    """Stützle and Hoos, 2000."""

    cycles = led_since = 0
    leader: Found | None = None  # the best tour since the last reset

    def after_cycle(self, cycle_best: Found, best: Found) -> Iterator[None]:
        colony, hybrid = self.colony, self.solver.hybrid
        self.cycles += 1
        if self.leader is None or cycle_best.length < self.leader.length:
            self.leader, self.led_since = cycle_best, self.cycles
        idle = self.cycles - self.led_since
        layer = self.leader if self.cycles % BEST_EVERY == 0 or (hybrid and idle > BEST_EVERY) else cycle_best
        colony.lay(layer.tour[None], np.array([self.solver.rho * self.nearest_tour / max(layer.length, 1)]))
        high = self.nearest_tour / max(best.length, 1)
        if idle > PATIENCE and self.cycles % 100 == 0 and colony.branching() < 2.00002 - colony.graph.directed:
            colony.trails.pheromone.fill(high / colony.kept)
            self.leader = None
        each_step = BEST_CHANCE ** (1 / self.n)
        floor = 1 / (2 * self.n) if hybrid else (1 - each_step) / (each_step * ((colony.width + 1) // 2))
        return colony.evaporate(high * min(floor, 1.0), high)


class ColonySystem(Variant):
    """Dorigo and Gambardella, 1997. The starting pheromone is 1 / (n x the nearest-neighbour tour)."""

    def _habits(self, idle: Habits) -> Habits:
        return idle._replace(greed=self.solver.q0, kept=1 - self.solver.wear, laid=self.solver.wear, marks=True)

    def after_cycle(self, cycle_best: Found, best: Found) -> Iterator[None]:
        self.colony.renew(best.tour, self.solver.rho * self.n * self.nearest_tour / max(best.length, 1))
        return iter(())


VARIANTS = {"ant-system": AntSystem, "elitist": Elitist, "max-min": MaxMin, "colony": ColonySystem}
