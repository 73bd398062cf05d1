"""A solver whose lengths are a known function of its parameters, and a way to run a workflow with no threads."""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Literal

import numpy as np
from pydantic import model_validator

from tspdash.analysis.result import Result
from tspdash.problem.instance import Instance
from tspdash.runs.loop import run_solver
from tspdash.runs.plan import Stage
from tspdash.runs.run import SECONDS
from tspdash.solvers import Solver, Step, parameter
from tspdash.workflows import workflow_for

RUN_SECONDS = 0.049  # that `driven` records for every run


@cache
def ring(n=40):
    angles = np.arange(n) * 2 * np.pi / n
    instance = Instance(f"ring{n}", "euclidean", np.column_stack([np.cos(angles), np.sin(angles)]))
    return replace(instance, optimum=instance.length(np.arange(n)))


def flawed(instance, flaws):
    """The ring in order, but with so many pairs of neighbours swapped. Each adds the same length."""
    tour = np.arange(instance.n)
    for first in range(1, min(3 * int(flaws), instance.n - 2), 3):
        tour[[first, first + 1]] = tour[[first + 1, first]]
    return Step(tour, instance.length(tour), 1)


class Bowl(Solver, listed=False):
    """Best at x=7 with polish=fine and grit=9. `idle` does nothing."""

    version = "1"

    x: float = parameter(1.0, "Matters most.", ge=0, le=10)
    idle: float = parameter(0.5, "Has no effect.", ge=0, le=1)
    polish: Literal["none", "fine", "broken"] = parameter("none", "A switch.")
    grit: int = parameter(1, "Matters under fine polish.", ge=1, le=9, when={"polish": ["fine"]})
    rounds: int | None = parameter(1, "Only ends the search.", ge=1)

    @model_validator(mode="after")
    def _fits(self):
        if self.polish == "fine" and self.idle > 0.9:
            raise ValueError("fine polish needs idle up to 0.9")
        return self

    @property
    def ends(self):
        return self.rounds is not None

    def search(self, instance, rng, spent):
        if self.polish == "broken":
            raise RuntimeError("it broke")
        rough = 2 if self.polish == "none" else 2 - self.grit / 4.5
        yield flawed(instance, round(abs(self.x - 7) + rough) + rng.integers(2))


class Flat(Solver, listed=False):
    """No parameter matters, but each setting has luck of its own."""

    version = "1"

    a: float = parameter(0.5, "Has no effect.", ge=0, le=1)

    @property
    def ends(self):
        return True

    def search(self, instance, rng, spent):
        yield flawed(instance, np.random.default_rng([spent.seed, int(self.a * 1e6)]).integers(12))


class Hare(Solver, listed=False):
    """Plans for its budget. With `pace` 0 it makes no use of more."""

    version = "1"

    pace: int = parameter(1, "Flaws mended for each tenfold budget, in threes.", ge=0, le=1)

    def search(self, instance, rng, spent):
        flaws = 12 - 3 * np.log10(spent.evaluations) if self.pace else 6
        yield flawed(instance, round(flaws))


def _retimed(run, setup_seconds):
    run.trace[:, SECONDS] = RUN_SECONDS
    return replace(run, seconds=RUN_SECONDS, setup_seconds=setup_seconds)


def driven(request, setup_seconds=0.0):
    result, workflow = Result.of(request), workflow_for(request)
    with suppress(StopIteration):
        step = next(workflow)
        while True:
            plan = step.plan
            runs = (plan.placed(at, _retimed(run_solver(*plan.task(at)), setup_seconds)) for at in range(len(plan)))
            result = result.with_stage(Stage(plan, tuple(runs), step.name))
            step = workflow.send(result)
    return result
