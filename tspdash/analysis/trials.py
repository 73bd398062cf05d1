"""The settings that a search has tried, and how they stand."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from statistics import fmean

import numpy as np

from tspdash.analysis.tuning import SAMPLING, charged, charged_setup
from tspdash.runs.plan import Stage
from tspdash.runs.run import Run
from tspdash.solvers import Solver

NO_TOUR = 1e4  # in place of the logarithm of a length, which is never above 710
STANDARD = 3  # the leading settings, against which the others are scored
DOUBT = 0.5  # of a middling run, added to each setting, since a good mean of few runs may be luck

Block = tuple[str, int]  # an instance's problem hash, and a seed


@dataclass(eq=False)
class Trial:
    """A setting. Beyond the first rung, all that have as many runs have had the same instances."""

    solver: Solver
    tried_at: float  # seconds into the search
    runs: list[Run] = field(default_factory=list)
    # Logarithms, so that a gain of 1% counts the same on every instance.
    values: dict[Block, float] = field(default_factory=dict)
    _standings: dict[int, tuple[float, float]] = field(default_factory=dict)

    def standing(self, blocks: int) -> tuple[float, float]:
        """On its first blocks; lower is better. Of two settings that find the same lengths, the quicker leads."""
        if blocks not in self._standings:
            times = (run.seconds_to_best if len(run.tour) else math.inf for run in self.runs[:blocks])
            self._standings[blocks] = round(fmean([*self.values.values()][:blocks]), 11), sum(times)
        return self._standings[blocks]


class Trials:
    """Built from a search's stages, in their order."""

    def __init__(self, stages: Iterable[Stage] = ()) -> None:
        self.by_spec: dict[str, Trial] = {}
        self.seconds, self.setup_seconds, self.runs = 0.0, 0.0, 0
        self.leaders: list[tuple[float, Trial]] = []  # after each stage, with the seconds so far
        for stage in stages:
            self.add(stage)

    @property
    def spent(self) -> float:
        """The seconds of the runs, of setting them up, and of proposing the settings."""
        return self.seconds + self.setup_seconds + SAMPLING * len(self.by_spec)

    def add(self, stage: Stage) -> None:
        specs = [solver.spec for solver in stage.plan.solvers]
        for run in stage.runs:
            if run.status in ("finished", "failed"):
                self.seconds, self.runs = self.seconds + charged([run]), self.runs + 1
                self.setup_seconds += charged_setup(run)
                trial = self.by_spec.setdefault(specs[run.solver_index], Trial(run.solver, self.spent))
                trial.runs.append(run)
                trial.values[run.instance.problem_hash, run.seed] = log_length(run)
        if stage.complete:
            self.leaders.append((self.spent, self.ranked()[0]))

    def ranked(self) -> list[Trial]:
        """Those that have come furthest first, and among them the best."""
        return sorted(self.by_spec.values(), key=lambda trial: (-len(trial.runs), trial.standing(len(trial.runs))))

    def standard(self) -> dict[str, float]:
        """What the leading settings reach on each instance, by problem hash."""
        reached: dict[str, dict[Trial, list[float]]] = {}
        for trial in self.ranked():
            for (problem, _), value in trial.values.items():
                leading = reached.setdefault(problem, {})
                if value < NO_TOUR and (trial in leading or len(leading) < STANDARD):
                    leading.setdefault(trial, []).append(value)
        return {problem: fmean(chain(*leading.values())) for problem, leading in reached.items() if leading}

    def excesses(self) -> dict[Trial, list[float]]:
        """How far each run lies above the standard, which makes runs on different instances comparable."""
        standard = self.standard()
        return {
            trial: [round(value - standard.get(problem, 0.0), 11) for (problem, _), value in trial.values.items()]
            for trial in self.ranked()
        }

    def promising(self) -> list[Trial]:
        """Best first, by the mean rank of a setting's runs among all, which one stray run can't sway much."""
        excesses = self.excesses()
        every = np.sort([excess for own in excesses.values() for excess in own])

        def mean_rank(trial: Trial) -> float:
            ranks = every.searchsorted(excesses[trial], "left") + every.searchsorted(excesses[trial], "right")
            return (ranks - len(every)).sum() / (len(ranks) + DOUBT)

        return sorted(excesses, key=mean_rank)


def log_length(run: Run) -> float:
    length = max(run.length, run.budget.target or 0.0, 1e-300)  # a run ends at the target, so all that reach it tie
    return min(math.log(length), NO_TOUR)
