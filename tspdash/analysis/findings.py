"""What a study found, and whether it holds on fresh seeds."""

from dataclasses import dataclass

import pandas as pd

from tspdash.analysis.contest import confirms, contest, standings
from tspdash.analysis.labels import labels
from tspdash.analysis.leaderboard import leaderboard
from tspdash.analysis.result import Result
from tspdash.analysis.runs import finished
from tspdash.analysis.study import Study
from tspdash.analysis.text import counted
from tspdash.analysis.verdict import margin, on_these, qualifications, verdict
from tspdash.runs.plan import Plan
from tspdash.solvers import Solver


@dataclass(frozen=True)
class Finding:
    """A view of the parts of a result that belong to one study."""

    study: Study
    sweep: Result  # its entries are the study's settings, in order
    check: Result | None = None  # the best setting, then the starting one, on fresh seeds

    @classmethod
    def of(cls, study: Study, result: Result) -> "Finding":
        stages = result.stages[0].part(solvers=study.entries), result.stage(study.check_name)
        return cls(study, *(result.part(stage, study.labels(stage.plan.solvers)) for stage in stages if stage))

    @property
    def best(self) -> Solver | None:
        """The setting that did best in the sweep, perhaps by luck."""
        if self.check:
            return self.check.plan.solvers[0]
        return next((self.sweep.plan.solvers[entry] for entry in standings(self.sweep)), None)

    @property
    def clear_winner(self) -> bool:
        """Whether the best setting beats every other one."""
        ranked = list(standings(self.sweep))
        return len(ranked) > 1 and bool(contest(self.sweep).beats[ranked[0], ranked[1:]].all())

    @property
    def rematch(self) -> Plan | None:
        """The starting setting and the best of the others, on fresh seeds. None until the sweep is done."""
        ranked = (self.sweep.plan.solvers[entry] for entry in standings(self.sweep))
        rival = next((solver for solver in ranked if solver.spec != self.study.base.spec), None)
        return self.study.check(self.sweep.plan, rival) if rival and self.sweep.complete else None

    @property
    def check_plan(self) -> Plan | None:
        """What to run before recommending. There is nothing to check if the starting setting did best."""
        return None if self.best and self.best.spec == self.study.base.spec else self.rematch

    @property
    def recommended(self) -> Solver | None:
        """The best setting, once it has beaten the starting one on fresh seeds with no run stopped or failed."""
        return self.best if confirms(self.check) else None

    @property
    def verdict(self) -> str:
        """What the sweep itself shows."""
        ranks = standings(self.sweep)
        if len(ranks) < 2 or not contest(self.sweep).testable:
            return verdict(self.sweep)
        where = on_these(self.sweep)
        found = self._outcome(f" {where.lower()}" if where else "")
        return found + qualifications(self.sweep, next(iter(ranks)))

    def _outcome(self, where: str) -> str:
        names, ranks = self.sweep.labels, standings(self.sweep)
        best, second, *_ = ranks
        if self.clear_winner:
            runner_up = f"It beats the next best ({names[second]}) {margin(self.sweep, best, second)}"
            return f"Clear winner{where}: {names[best]} beats every other setting. {runner_up}."
        if set(ranks.values()) == {1}:
            return f"No clear winner{where}: these runs can't tell the {len(ranks):,} settings apart."
        beaten = contest(self.sweep).beats[best].sum()
        lead = f"{names[best]} did best and beats {counted(beaten, 'setting')}" if beaten else f"{names[best]} did best"
        rivals = counted(len(ranks) - 1 - beaten, "other")
        return f"No clear winner{where}: {lead}, but these runs can't tell it from {rivals}."

    @property
    def advice(self) -> str:
        """Whether to change the starting setting."""
        best, check, start = self.best, self.check, f"the starting setting ({self.study.setting(self.study.base)})"
        if best is None or not self.sweep.complete:
            return "No setting is recommended, since the sweep has not been completed."
        if best.spec == self.study.base.spec:
            return f"No setting did better than {start}, so there is no change to recommend, and no re-run was needed."
        name = self.study.setting(best)
        if check is None or not check.complete:
            return f"{name} is not recommended yet: its re-run on fresh seeds has not been completed."
        fresh = f"on {len(check.plan.seeds):,} fresh seeds"
        if len(finished(check.runs)) < len(check.plan):
            return f"No change is recommended: some runs failed {fresh}."
        if self.recommended:
            return f"Recommended: {name}. Re-run {fresh}, it beats {start} {margin(check, 0, 1)}."
        if contest(check).beats[1, 0]:
            return f"No change is recommended: {fresh}, {start} beats {name} {margin(check, 1, 0)}."
        return f"No change is recommended: {fresh}, these runs can't tell {name} from {start}."

    def table(self, *, ranked: bool = True) -> pd.DataFrame:
        """The leaderboard in the order of the study's grid, indexed by each factor's values."""
        factors = self.study.factors
        grid = pd.MultiIndex.from_product([factor.values for factor in factors], names=[f.name for f in factors])
        return leaderboard(self.sweep, ranked=ranked).loc[list(self.study.cells)].set_index(grid)


def conclusion(finding: Finding, *, named: bool) -> str:
    """The verdict and the advice, `named` by the solver where other solvers stand beside it."""
    name = f"{labels([finding.study.base])[0]}. " if named else ""
    return f"{name}{finding.verdict} {finding.advice}"
