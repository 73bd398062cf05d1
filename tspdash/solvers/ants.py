"""Ant colony optimisation."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from tspdash.errors import InputError
from tspdash.graph import graph_of
from tspdash.instance import Instance
from tspdash.kernels.colony import Habits
from tspdash.kernels.focused import send_ants
from tspdash.solvers.base import LENGTH_PANEL, Internal, Rng, Solver, Spent, Step
from tspdash.solvers.colony import FLOCK, ROUND, Colony, no_lists
from tspdash.solvers.parameters import parameter
from tspdash.solvers.walk import Walk

MAX_TRAILS = 16_000_000  # 256 MB a run
DEPTHS = {"2-opt": 0, "3-opt": 1, "lk": 4}
SEARCH_NEIGHBOURS = 6
ANT_SYSTEMS = {"variant": ["ant-system", "elitist"]}
# MAX-MIN's constants (Stützle and Hoos, 2000)
BEST_CHANCE = 0.05  # that a settled colony's ant retraces the best tour
BEST_EVERY = 25  # cycles, the best tour since the last reset lays pheromone in place of the cycle's best
PATIENCE = 250  # cycles without a better tour before a settled colony is reset


class Ants(Solver):
    """Ant colony optimisation (Dorigo, Maniezzo and Colorni, 1996) and its main descendants."""

    title = "Ant colony"
    presets = {
        "tuned": {},
        "textbook": {
            "variant": "ant-system",
            "beta": 5.0,
            "rho": 0.5,
            "neighbours": 0,
            "local_search": "none",
            "iterations": 100,
        },
    }
    internals = (
        Internal("cycle_best", "Best tour of the cycle", LENGTH_PANEL),
        Internal("cycle_mean", "Mean tour of the cycle", LENGTH_PANEL),
        Internal("branching", "Well-trodden legs a city (2 is stagnation)", "Well-trodden legs a city"),
    )
    explanation = r"""
In each cycle $m$ ants build tours. From city $i$ an ant goes to an unvisited city $j$ with probability proportional to

$$\tau_{ij}^{\,\alpha} \, (1/d_{ij})^{\beta},$$

where $\tau$ is the pheromone, at first $\tau_0$. After the cycle a share evaporates, $\tau \leftarrow (1-\rho)\,\tau$.

- **Ant system:** an ant with a tour of length $L$ lays $Q/L$ on each of its legs (*cycle*); or it lays $Q/d_{ij}$
  (*quantity*) or $Q$ (*density*) as it crosses a leg. **Elitist:** the best tour so far lays as $e$ more ants.
- **Max-min:** only the best ant lays pheromone, and $\tau$ stays between two limits.
- **Colony:** an ant takes the heaviest leg outright with chance $q_0$, and wears a share $\xi$ off each leg that it
  crosses. Only the best tour so far is renewed.
- **Focused:** max-min, but an ant makes just $k$ new legs in a good tour, and local search looks only there.
"""

    variant: Literal["ant-system", "elitist", "max-min", "colony", "focused"] = parameter(
        "focused", "Which ants lay pheromone, and how they build a tour."
    )
    alpha: float = parameter(
        1.0, "The weight of pheromone in an ant's choice; 0 switches it off.", symbol="α", ge=0, le=20
    )
    beta: float = parameter(1.0, "The weight of nearness in an ant's choice.", symbol="β", ge=0, le=50)
    rho: float = parameter(0.1, "Share of the pheromone that evaporates in each cycle.", symbol="ρ", ge=0, le=1)
    ants: int | None = parameter(
        None, "Ants in a cycle; auto is one for each city, or 10 for colony.", symbol="m", ge=1, le=10**6
    )
    iterations: int | None = parameter(None, "Cycles to run; auto goes on until the budget ends.", ge=1)
    neighbours: int = parameter(6, "An ant chooses among this many near cities; 0 allows any city.", ge=0, le=64)
    local_search: Literal["none", "2-opt", "3-opt", "lk"] = parameter(
        "lk", "Polish each ant's tour, which makes the solver a hybrid."
    )
    deposit: Literal["cycle", "quantity", "density"] = parameter(
        "cycle", "Lay Q/L after the tour, or Q/d or Q on crossing a leg.", when=ANT_SYSTEMS
    )
    q: float = parameter(100.0, "The amount of pheromone that an ant lays.", symbol="Q", gt=0, when=ANT_SYSTEMS)
    initial_pheromone: float | None = parameter(
        None,
        "Auto is what one cycle of nearest-neighbour tours would lay on a leg.",
        symbol="τ₀",
        gt=0,
        when=ANT_SYSTEMS,
    )
    elite: int | None = parameter(
        None,
        "The best tour lays as this many ants; auto is one for each city.",
        symbol="e",
        ge=0,
        le=10**6,
        when={"variant": ["elitist"]},
    )
    q0: float = parameter(
        0.9, "Chance of taking the heaviest leg outright.", symbol="q₀", ge=0, le=1, when={"variant": ["colony"]}
    )
    wear: float = parameter(
        0.1,
        "Share of a leg's extra pheromone that a crossing ant wears off.",
        symbol="ξ",
        ge=0,
        le=1,
        when={"variant": ["colony"]},
    )
    new_legs: int = parameter(
        8,
        "Legs in which an ant leaves the tour that it follows.",
        symbol="k",
        ge=1,
        le=100,
        when={"variant": ["focused"]},
    )

    @model_validator(mode="after")
    def _can_learn(self) -> Self:
        if self.variant in ("max-min", "focused") and self.rho < 1e-9:
            raise ValueError(f"the limits of {self.variant} ants come from rho, so it must be above 0")
        return self

    @property
    def ends(self) -> bool:
        return self.iterations is not None

    @property
    def hybrid(self) -> bool:
        return self.local_search != "none"

    def check(self, instance: Instance) -> None:
        if self.neighbours == 0 and instance.n**2 > MAX_TRAILS:
            raise InputError(
                f"With neighbours=0, ants keep pheromone on all {instance.n:,} x {instance.n:,} legs, which needs "
                f"{16 * instance.n**2 / 1e9:,.1f} GB a run. The limit is {int(MAX_TRAILS**0.5):,} cities; "
                "set neighbours=20 for more."
            )

    def search(self, instance: Instance, rng: Rng, spent: Spent) -> Iterator[Step]:
        graph = graph_of(instance)
        walk = Walk(graph, rng)
        cycles = count() if self.iterations is None else range(self.iterations)
        if self.variant == "focused":
            return self._focused(walk, cycles, spent)
        return self._whole_tours(walk, cycles)

    def _whole_tours(self, walk: Walk, cycles: Iterable[int]) -> Iterator[Step]:
        """Construct, improve, update the trails."""
        graph, n = walk.graph, len(walk.graph.cities)
        gauge = Walk(graph, walk.rng)  # sets the scale of the pheromone, and takes no part in the race
        list(gauge.restart("nearest"))
        near = graph.nearest(self.neighbours) if self.neighbours else no_lists(graph.n)
        colony = Colony(gauge, near, self.alpha, self.beta)
        ants = self.ants or (10 if self.variant == "colony" else n)
        nearest_tour = max(gauge.best, 1)
        habits, per_tour = self._habits(colony, ants, nearest_tour)
        in_step = habits[1:4] != (1.0, 0.0, 0.0)
        flock = colony.flock(min(ants, max((FLOCK if in_step else ROUND) // (graph.n * (colony.width + 16)), 1)))
        # What is laid during a cycle goes through that cycle's evaporation, so tours lay more to make up for it.
        kept = max(1 - self.rho, 1e-12)
        cycle: dict[str, float] = {}
        leader, leader_length, led_since = flock.tours[0], np.inf, 0  # the best tour since the last reset

        def step() -> Step:
            return walk.step(lambda: {**cycle, "branching": colony.branching()}, trails=colony.strongest_trails)

        def pauses(work: Iterator[object]) -> Iterator[Step]:
            return (step() for _ in work if walk.evaluations)

        for number in cycles:
            openings, home, total, best, best_length = colony.openings(ants), 0, 0.0, leader, np.inf
            while home < ants:
                size = min(len(flock.tours) if in_step else walk.evaluations // 25 + 1, len(flock.tours), ants - home)
                yield from pauses(colony.build_tours(flock, habits, openings[home : home + size]))
                tours, lengths = flock.tours[:size], flock.lengths[:size]
                for ant in range(size if self.hybrid else 0):
                    walk.move_to(tours[ant])
                    yield from pauses(walk.descend(graph.candidates(SEARCH_NEIGHBOURS), DEPTHS[self.local_search]))
                    tours[ant], lengths[ant] = walk.order(), walk.length
                walk.state["evaluations"] += size
                home, total, winner = home + size, total + lengths.sum(dtype=float), lengths.argmin()
                if lengths[winner] < best_length:
                    best, best_length = tours[winner].copy(), int(lengths[winner])
                    walk.move_to(best, evaluations=0)
                if per_tour and self.variant in ANT_SYSTEMS["variant"]:
                    colony.lay(tours, per_tour / kept / np.maximum(lengths, 1))
                if home < ants:
                    yield step()
            if best_length < leader_length:
                leader, leader_length, led_since = best, best_length, number
            if self.variant == "colony":
                colony.lay(leader[None], np.array([self.rho * per_tour / max(leader_length, 1)]), 1 - self.rho, True)
            elif self.variant == "max-min":
                if number % BEST_EVERY == 0 or (self.hybrid and number - led_since > BEST_EVERY):
                    best, best_length = leader, leader_length
                high = nearest_tour / max(walk.best, 1)
                colony.lay(best[None], np.array([self.rho * nearest_tour / kept / max(best_length, 1)]))
                if (
                    number - led_since > PATIENCE
                    and number % 100 == 0
                    and colony.branching() < 2.00002 - graph.directed
                ):
                    colony.trails.pheromone.fill(high / kept)
                    leader_length = np.inf
                yield from pauses(colony.evaporate(kept, high * self._floor(n, colony.width), high))
            else:
                if self.variant == "elitist":
                    elite = n if self.elite is None else self.elite
                    share = (
                        per_tour / max(leader_length, 1)
                        if per_tour
                        else habits.laid + habits.per_length * n / max(leader_length, 1)
                    )
                    colony.lay(leader[None], np.array([elite * share / kept]))
                yield from pauses(colony.evaporate(kept))
            cycle = {"cycle_best": graph.length(walk.length), "cycle_mean": total / ants / graph.scale}
            yield step()

    def _habits(self, colony: Colony, ants: int, nearest_tour: int) -> tuple[Habits, float]:
        """What an ant does on each leg, and what it lays after its tour times that tour's length."""
        graph, idle = colony.graph, Habits(0.0, 1.0, 0.0, 0.0, colony.shortest)
        if self.variant == "colony":
            return idle._replace(greed=self.q0, kept=1 - self.wear, laid=self.wear), graph.n * float(nearest_tour)
        if self.variant == "max-min":
            return idle, 0.0
        if self.initial_pheromone is None:
            amount = {"cycle": nearest_tour, "quantity": nearest_tour / graph.n, "density": 1.0}[self.deposit] / ants
        else:
            amount = min(self.q / self.initial_pheromone * (1.0 if self.deposit == "density" else graph.scale), 1e100)
        if self.deposit == "cycle":
            return idle, amount
        return idle._replace(**{"laid" if self.deposit == "density" else "per_length": amount}), 0.0

    def _floor(self, n: int, width: int) -> float:
        """MAX-MIN's lower limit, as a share of the upper."""
        if self.hybrid:
            return 1 / (2 * n)
        each_step = BEST_CHANCE ** (1 / n)
        return min((1 - each_step) / (each_step * ((width + 1) // 2)), 1.0)

    def _focused(self, walk: Walk, cycles: Iterable[int], spent: Spent) -> Iterator[Step]:
        graph = walk.graph
        near = graph.candidates(self.neighbours)
        list(walk.restart("greedy"))
        colony = Colony(walk, near, self.alpha, self.beta)
        flock, cycle = colony.flock(1), {}

        def step() -> Step:
            return walk.step(lambda: {**cycle, "branching": colony.branching()}, trails=colony.strongest_trails)

        yield step()
        for descent in walk.descend(near, DEPTHS.get(self.local_search, 0)):
            yield step()
        ants = self.ants or max(graph.n // 8, 32)
        for _ in cycles:
            home, total = 0, 0.0
            while home < ants:
                temperature = 0.1 * walk.mean_leg * (1 - spent())
                sent, lengths = send_ants(
                    graph.d,
                    near,
                    colony.trails,
                    flock,
                    walk.tour,
                    descent,
                    walk.random,
                    self.new_legs,
                    100,
                    temperature,
                    ants - home,
                    walk.effort(),
                )
                home, total = home + sent, total + lengths
                if home < ants:
                    yield step()
            kept = max(1 - self.rho, 1e-12)
            colony.lay(walk.order()[None], np.array([self.rho / kept]))
            for _ in colony.evaporate(kept, 0.05, 1.0):
                yield step()
            cycle = {"cycle_best": graph.length(walk.length), "cycle_mean": total / ants / graph.scale}
            yield step()
