"""What a user asks of tuning, and how its time, instances and seeds are shared out."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tspdash.analysis.ranges import Range, Ranges, named_ranges, range_texts, ranges_of
from tspdash.analysis.text import seconds_text
from tspdash.errors import InputError
from tspdash.problem.instance import Instance
from tspdash.runs.budget import Budget, number
from tspdash.runs.plan import Plan, Stage
from tspdash.runs.run import MAX_SEED, Run
from tspdash.solvers import Solver, parameters_of
from tspdash.solvers.parameters import suggestion

MOST_RUNS = 20_000  # they all stay in memory, and go into the file
RUN_OVERHEAD = 0.001  # seconds that starting and saving a run take, beside its own
SAMPLING = 0.004  # and that proposing a setting takes, on average
MOST_SETUP = 25e-6  # seconds for each city; set-up that takes longer is compiling, which is done once for good
LEAST_PAIRS, MOST_PAIRS = 8, 100  # of runs in the check
LEAST_SEARCH = 12  # runs
RACE = "race"  # the stage in which the tuned entries meet


@dataclass(frozen=True)
class Tuning:
    """Its request's plan has the starting settings, all instances and one seed. Those runs only measure the time."""

    total_seconds: float  # of CPU, shared equally among these:
    entries: tuple[int, ...]  # the positions of the entries that have something to tune; the others race as they are
    ranges: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    held_out: tuple[int, ...] = ()  # the positions of the instances that the search never sees
    runs: int = 10  # of each entry in the race that follows, if there are several
    most_runs: int = MOST_RUNS

    @classmethod
    def of(
        cls,
        plan: Plan,
        total_seconds: float,
        ranges: Ranges = (),
        only: str | Iterable[str] = (),
        held_out: Iterable[int] = (),
        most_runs: float = MOST_RUNS,
    ) -> Self:
        """For a plan with the seeds of the race. `most_runs` is a host's limit for the whole job."""
        listed = (name.strip() for text in ([only] if isinstance(only, str) else only) for name in text.split(","))
        names, places = tuple(dict.fromkeys(filter(None, listed))), tuple(sorted(set(held_out)))
        if not 0 < number(total_seconds, "The total time") < 1e9:
            raise InputError(f"The total time must be above 0 seconds and below 1e9, not {total_seconds}.")
        runs = len(plan.seeds) if len(plan.solvers) > 1 else cls.runs
        texts, places = range_texts(ranges), places or usual_held_out(plan.instances)
        tuning = cls(float(total_seconds), _tunable(plan.solvers, texts, names), texts, names, places, runs)
        tuning.check_fits(plan)
        tuning = replace(tuning, most_runs=int(min(MOST_RUNS, most_runs - tuning.race_size(plan))))
        if seconds := replace(plan, solvers=plan.solvers[:1], seeds=(0,)).cpu_seconds if plan.budget.timed else None:
            each = seconds / len(plan.instances) + RUN_OVERHEAD
            if total_seconds < (least := tuning.least_seconds(plan, each)):
                raise InputError(too_short(each, least))
        return tuning

    def check_fits(self, plan: Plan) -> None:
        if not set(self.held_out) < set(range(len(plan.instances))):
            raise InputError("Tuning needs an instance that is not held out, to search on.")
        if not self.entries or max(self.entries) >= len(plan.solvers):
            raise InputError("The entries to tune are not those of the plan.")

    def ranges_of(self, start: Solver) -> tuple[Range, ...]:
        return ranges_of(start, named_ranges(self.ranges), self.only)

    def training(self, plan: Plan) -> tuple[Instance, ...]:
        return tuple(each for place, each in enumerate(plan.instances) if place not in self.held_out)

    def testing(self, plan: Plan) -> tuple[Instance, ...]:
        return tuple(plan.instances[place] for place in self.held_out) or plan.instances

    def race_size(self, plan: Plan) -> int:
        return len(plan.solvers) * len(self.testing(plan)) * self.runs if len(plan.solvers) > 1 else 0

    def race(self, plan: Plan, solvers: Iterable[Solver], budget: Budget) -> Plan:
        return Plan(self.testing(plan), tuple(solvers), seeds_from(plan.seeds[0], self.runs), budget)

    def least_check_seeds(self, plan: Plan) -> int:
        return max(math.ceil(LEAST_PAIRS / len(self.testing(plan))), 2)

    def least_runs(self, plan: Plan) -> int:
        """For one entry: its timing, the shortest search that is worth making, and the check."""
        return len(plan.instances) + LEAST_SEARCH + 2 * self.least_check_seeds(plan) * len(self.testing(plan))

    def least_seconds(self, plan: Plan, each: float) -> float:
        """The total time that is needed if a run takes so long."""
        return len(self.entries) * self.least_runs(plan) * each


def _tunable(solvers: Sequence[Solver], ranges: Sequence[str], only: Sequence[str]) -> tuple[int, ...]:
    known = dict.fromkeys(each.name for solver in solvers for each in parameters_of(type(solver)))
    who, narrowed = " or ".join(dict.fromkeys(solver.name for solver in solvers)), named_ranges(ranges)
    for name in (*narrowed, *only):
        if name not in known:
            offer = f"{suggestion(name, list(known))}Choose from: {', '.join(known) or 'none'}."
            raise InputError(f"There is no parameter {name!r} of {who} to tune. {offer}")
    entries = tuple(
        entry
        for entry, start in enumerate(solvers)
        if any(each.choices != (getattr(start, each.name),) for each in ranges_of(start, narrowed, only))
    )
    if not entries:
        raise InputError(f"There is nothing to tune in {who}: no parameter has a range of values.")
    return entries


def usual_held_out(instances: Sequence[Instance]) -> tuple[int, ...]:
    """Every third instance by size, so that both parts have small and large ones."""
    return tuple(sorted(sorted(range(len(instances)), key=lambda place: instances[place].n)[1::3]))


def usual_seconds(total_seconds: float, entries: int, most: float) -> float:
    """A run's time where none is given: short enough for a few hundred runs of each entry."""
    return min(most, max(float(f"{total_seconds / entries / 400:.1g}"), 0.005))


def too_short(each: float, least: float) -> str:
    advice = f"Give at least {math.ceil(least):,} s in all, or shorter runs."
    return f"The total time is too short to search and to check, with runs of {seconds_text(each)}. {advice}"


def run_budget(timing: Stage, total_seconds: float) -> Budget:
    """The budget of every run after the timing. It always limits the time.

    Without a budget a setting could win just by working longer, so runs get little more than the slowest starting
    setting took. Under a budget of evaluations the limit only keeps one slow setting from using up the total.
    """
    budget = timing.plan.budget
    if budget.timed:
        return budget
    slowest = max((run.seconds for run in timing.runs), default=0.0)
    seconds = max(1.5 * slowest, 0.005) if budget.unlimited else max(3 * slowest, total_seconds / 200)
    return replace(budget, seconds=float(f"{seconds:.2g}"))


def charged(runs: Iterable[Run]) -> float:
    """Recorded seconds, and never the clock, so that a tuning that is resumed takes the same course."""
    return math.fsum(run.seconds + RUN_OVERHEAD for run in runs)


def charged_setup(run: Run) -> float:
    """Such as the lists that a new number of neighbours needs."""
    return min(run.setup_seconds, MOST_SETUP * run.instance.n)


def seeds_from(first: int, count: int) -> tuple[int, ...]:
    return tuple(seed % (MAX_SEED + 1) for seed in range(first, first + count))


def first_seeds(seed: int) -> tuple[int, int]:
    """Of the search and of the check. They are far from those of the race, and of a tuning with the next seed."""
    search = seed + 10**6 * int(np.random.default_rng(seed).integers(1, 1000))
    return search, search + 500_000


def search_name(entry: int, step: int | str = "") -> str:
    return f"search {entry}.{step}"


def check_name(entry: int) -> str:
    return f"tuning check {entry}"
