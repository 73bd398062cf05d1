"""What tuning found, and whether it holds on runs that had no part in finding it.

Importing this must stay quick, so the tests are loaded where they are used.
"""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from tspdash.analysis.importance import importances
from tspdash.analysis.ranges import Range
from tspdash.analysis.reference import Reference
from tspdash.analysis.result import Result
from tspdash.analysis.runs import finished, median_gaps, references
from tspdash.analysis.text import counted, listed, percent, seconds_text
from tspdash.analysis.trials import NO_TOUR, Trials, log_length
from tspdash.analysis.tuning import RACE, Tuning, charged, check_name, run_budget, search_name, too_short
from tspdash.errors import InputError
from tspdash.problem.instance import Instance
from tspdash.runs.budget import Budget
from tspdash.runs.plan import Plan, Stage
from tspdash.runs.run import Run
from tspdash.solvers import Solver
from tspdash.solvers.base import MAX_LABEL
from tspdash.solvers.missing import MissingSolver

if TYPE_CHECKING:
    import pandas as pd

CHECK_NAMES = "Best setting found", "Starting setting"


@dataclass(frozen=True)
class Search:
    """The parts of a result that belong to the tuning of one entry."""

    result: Result
    tuning: Tuning
    entry: int

    @property
    def start(self) -> Solver:
        return self.result.plan.solvers[self.entry]

    @property
    def label(self) -> str:
        return self.result.labels[self.entry]

    @cached_property
    def ranges(self) -> tuple[Range, ...]:
        """Empty if the solver that is installed can't make the saved settings."""
        solvers = (self.start, *(solver for stage in self.stages for solver in stage.plan.solvers))
        with suppress(InputError):
            if not any(isinstance(solver, MissingSolver) for solver in solvers):
                return self.tuning.ranges_of(self.start)
        return ()

    @property
    def seconds(self) -> float:
        return self.tuning.total_seconds / len(self.tuning.entries)

    @property
    def most_runs(self) -> int:
        return self.tuning.most_runs // len(self.tuning.entries)

    @property
    def training(self) -> tuple[Instance, ...]:
        return self.tuning.training(self.result.plan)

    @property
    def testing(self) -> tuple[Instance, ...]:
        return self.tuning.testing(self.result.plan)

    @property
    def least_check_seeds(self) -> int:
        return self.tuning.least_check_seeds(self.result.plan)

    @cached_property
    def budget(self) -> Budget:
        return run_budget(self.result.stages[0], self.tuning.total_seconds)

    @property
    def timing(self) -> list[Run]:
        return [run for run in self.result.runs if run.solver_index == self.entry]

    @property
    def check_name(self) -> str:
        return check_name(self.entry)

    @property
    def stages(self) -> list[Stage]:
        return [stage for stage in self.result.stages if stage.name.startswith(search_name(self.entry))]

    @cached_property
    def trials(self) -> Trials:
        return Trials(self.stages)

    @cached_property
    def check(self) -> Result | None:
        """The best setting, then the starting one, on fresh seeds and any held-out instances."""
        stage = self.result.stage(self.check_name)
        return self.result.part(stage, CHECK_NAMES) if stage else None

    @property
    def used_seconds(self) -> float:
        return self.trials.spent + charged([*self.timing, *(self.check.runs if self.check else ())])

    @property
    def obstacle(self) -> str:
        """Why there is no search, as the timing has shown."""
        if not self.result.stages[0].complete or self.stages:
            return ""
        if failed := [run for run in self.timing if run.status == "failed"]:
            return f"The starting setting failed on {failed[0].instance.name}: {failed[0].error.rstrip('.')}."
        each = charged(self.timing) / len(self.timing)
        least = self.tuning.least_seconds(self.result.plan, each)
        # A budget in seconds was checked with the request.
        return too_short(each, least) if least > self.tuning.total_seconds and not self.result.plan.budget.timed else ""

    @property
    def complete(self) -> bool:
        return bool(self.obstacle or (self.check and self.check.complete))

    @property
    def best(self) -> Solver | None:
        """Of the settings other than the starting one, that which did best in the search, perhaps by luck."""
        if self.check:
            return self.check.plan.solvers[0]
        return next((trial.solver for trial in self.trials.ranked() if trial.solver.spec != self.start.spec), None)

    @property
    def recommended(self) -> Solver | None:
        """The best setting, once it has beaten the starting one in the check with no run stopped or failed."""
        from tspdash.analysis.contest import confirms

        return self.best if confirms(self.check) else None

    @property
    def verdict(self) -> str:
        from tspdash.analysis.contest import contest
        from tspdash.analysis.verdict import margin

        check, tried = self.check, counted(len(self.trials.by_spec), "setting")
        if self.obstacle:
            return f"Nothing was tuned. {self.obstacle}"
        if not (check and check.complete):
            return f"No setting is recommended yet: the search has tried {tried}, and none has been through the check."
        where = counted(len(check.plan.seeds), "fresh seed")
        if self.tuning.held_out:
            where += f" and {counted(len(self.testing), 'instance')} that the search never saw"
        if len(finished(check.runs)) < len(check.plan):
            return f"No change is recommended: some runs failed on {where}."
        if best := self.recommended:
            after, before = map(percent, median_gaps(check).mean(axis=0))
            beats = f"it beats the starting setting {margin(check, 0, 1)}, and the gap falls from {before} to {after}"
            return f"Recommended: {best.spec}. Checked on {where}, {beats}."
        if contest(check).beats[1, 0]:
            return f"No change is recommended: on {where}, the starting setting beats the best of the {tried} tried."
        return f"No change is recommended: on {where}, the best of {tried} tried can't be told from the starting one."

    @cached_property
    def importances(self) -> dict[str, float]:
        """Each parameter's share, largest first. Empty unless the settings differ by more than chance."""
        if not (self.complete and self.ranges and (self.recommended or self._settings_differ)):
            return {}
        return importances(self.ranges, self.trials)

    @property
    def _settings_differ(self) -> bool:
        """By Friedman's test, summed over the stages. A stage's runs had no part in choosing its settings."""
        from scipy import stats

        from tspdash.analysis.significance import ALPHA

        statistic, freedom = 0.0, 0
        for stage in (stage for stage in self.stages if stage.complete and len(stage.plan.solvers) > 2):
            # Rounded, since equal tours may have been added up in another order.
            blocks = np.round([log_length(run) for run in stage.runs], 11).reshape(-1, len(stage.plan.solvers))
            if len(blocks) > 1 and (blocks != blocks[:, :1]).any():
                statistic, freedom = statistic + stats.friedmanchisquare(*blocks.T)[0], freedom + blocks.shape[1] - 1
        return bool(freedom and stats.chi2.sf(statistic, freedom) <= ALPHA)

    @cached_property
    def references(self) -> dict[str, Reference]:
        """For the gaps of the search, by problem hash."""
        result = self.result.with_shared_best()
        grounds = zip(result.plan.instances, references(result), strict=True)
        return {instance.problem_hash: against for instance, against in grounds if instance in self.training}

    def table(self) -> pd.DataFrame:
        """A row for each setting tried, best first. `gap` is in percent, and estimated for all training instances."""
        import pandas as pd

        standard, excesses, grounds = self.trials.standard(), self.trials.excesses(), self.references
        above = [
            value - math.log(grounds[problem].value)
            for problem, value in standard.items()
            if problem in grounds and 0 < grounds[problem].value < math.inf
        ]
        level = sum(above) / max(len(above), 1)
        rows: list[dict[str, Any]] = [
            {
                "solver": trial.solver.spec,
                "runs": len(trial.runs),
                "gap": math.inf
                if NO_TOUR in trial.values.values()
                else max(100 * math.expm1(min(round(fmean(excesses[trial]) + level, 10), 700)), 0.0),
                "tried_at": trial.tried_at,
                **{each.name: trial.solver.settings.get(each.name) for each in self.ranges},
            }
            for trial in self.trials.ranked()
        ]
        columns = dict.fromkeys(["solver", "runs", "gap", "tried_at", *(each.name for each in self.ranges)])
        rows.sort(key=lambda row: (-row["runs"], row["gap"]))
        return pd.DataFrame(rows, columns=list(columns))


@dataclass(frozen=True)
class Tuned:
    """A view of a result of tuning: a search for each entry that has something to tune, and then any race."""

    result: Result

    @cached_property
    def searches(self) -> list[Search]:
        result, tuning = self.result, self.result.request.tuning
        assert tuning
        return [Search(result, tuning, entry) for entry in tuning.entries]

    @property
    def race_plan(self) -> Plan | None:
        """Each entry as recommended. None for one entry, and unless all have had their time."""
        plan, (first, *_) = self.result.plan, self.searches
        if len(plan.solvers) == 1 or not all(search.check and search.complete for search in self.searches):
            return None
        solvers = list(plan.solvers)
        for search in self.searches:
            if best := search.recommended:
                solvers[search.entry] = best.labelled(f"{search.label[: MAX_LABEL - 13]} after tuning")
        return first.tuning.race(plan, solvers, first.budget)

    @cached_property
    def race(self) -> Result | None:
        stage = self.result.stage(RACE)
        return self.result.part(stage) if stage else None

    @property
    def comparison(self) -> Result | None:
        """The runs that settle the question."""
        return self.race if len(self.result.plan.solvers) > 1 else self.searches[0].check

    @property
    def complete(self) -> bool:
        return all(search.complete for search in self.searches) and bool(self.race or not self.race_plan)

    @property
    def verdict(self) -> str:
        from tspdash.analysis.verdict import verdict

        if len(self.result.plan.solvers) == 1:
            return self.searches[0].verdict
        if blocked := next((search for search in self.searches if search.obstacle), None):
            return f"There is no race, since {blocked.label} could not be tuned. {blocked.obstacle}"
        if not self.race:
            return "There is no verdict yet: the race starts when every entry has been tuned."
        return f"{self.fairness} {verdict(self.race)}"

    @property
    def fairness(self) -> str:
        tuned = {search.entry for search in self.searches}
        others = [label for entry, label in enumerate(self.result.labels) if entry not in tuned]
        but = f", except {listed(others)}, with nothing to tune" if others else ""
        return f"Each entry had the same tuning time, {seconds_text(self.searches[0].seconds)} of CPU{but}."
