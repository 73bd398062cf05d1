"""What to run, and what came of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tspdash.experiments.run import Budget, Run
from tspdash.instance import Instance
from tspdash.solvers import Solver


class Task(NamedTuple):
    instance: Instance
    solver: Solver
    seed: int
    budget: Budget


@dataclass(frozen=True)
class Plan:
    """Instances x solvers x seeds under one budget. A parameter study is only a longer list of solvers."""

    instances: tuple[Instance, ...]
    solvers: tuple[Solver, ...]
    seeds: tuple[int, ...]
    budget: Budget

    def __len__(self) -> int:
        return len(self.instances) * len(self.solvers) * len(self.seeds)

    def tasks(self) -> Iterator[Task]:
        """Seed by seed, so that stopping early leaves a balanced comparison."""
        for seed in self.seeds:
            for instance in self.instances:
                for solver in self.solvers:
                    yield Task(instance, solver, seed, self.budget)


@dataclass(frozen=True, eq=False)
class Experiment:
    """A plan and its runs so far, in the plan's order. A run's instance and solver are the plan's own objects."""

    plan: Plan
    runs: tuple[Run, ...]
