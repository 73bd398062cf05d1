"""What a user asks for."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

from tspdash.analysis.budgets import Budgets
from tspdash.analysis.changes import check_pair, most_settings
from tspdash.analysis.ranges import Ranges
from tspdash.analysis.study import Study, Vary, factors_of, studies_of
from tspdash.analysis.tuning import Tuning, usual_seconds
from tspdash.errors import InputError
from tspdash.limits import LOCAL, Limits
from tspdash.problem.instance import Instance
from tspdash.runs.hashes import hashed
from tspdash.runs.plan import Plan

MAX_TITLE = 200
DEFAULT_SECONDS = 0.2  # of a run, where a command or a call gives no budget and a solver has no end of its own

WorkflowName = Literal["compare", "study", "budgets", "tune", "ablation", "route"]


@dataclass(frozen=True)
class Request:
    """A page's settings, a command's options or a call's arguments, in the one form that workflows take."""

    plan: Plan  # of the first stage; a study's settings are among its solvers
    workflow: WorkflowName = "compare"
    studies: tuple[Study, ...] = ()
    bound_seconds: float = 0.0  # for each instance's lower bound; 0 for none
    budgets: Budgets | None = None  # the plan has the largest
    tuning: Tuning | None = None

    def __post_init__(self) -> None:
        if self.plan.all_cores != (alone := self.workflow == "route"):
            object.__setattr__(self, "plan", replace(self.plan, all_cores=alone))

    @classmethod
    def of(cls, plan: Plan, vary: Vary = ()) -> Self:
        """A comparison in which each solver that has the varied parameters is replaced by its settings.

        If `seconds` or `evaluations` is varied, all of those entries run at each such budget.
        """
        budgets, factors = Budgets.among(factors_of(vary), plan)
        solvers, studies = studies_of(plan.solvers, map(str, factors))
        plan = replace(plan, solvers=solvers)
        if budgets:
            request = cls(budgets.plans(plan)[""], "budgets", budgets=budgets)
        else:
            request = cls(plan, "study" if studies else "compare", studies)
        request.plan.check_solvers()
        return request

    @classmethod
    def to_tune(
        cls,
        plan: Plan,
        total_seconds: float,
        ranges: Ranges = (),
        only: str | Iterable[str] = (),
        held_out: Iterable[int] = (),
        limits: Limits = LOCAL,
    ) -> Self:
        """Tune each entry of a plan. If there are several, they then race on its seeds."""
        if plan.budget.unlimited and not all(solver.ends for solver in plan.solvers):
            total = Tuning.of(plan, total_seconds, ranges, only, held_out).total_seconds
            seconds = usual_seconds(total, len(plan.solvers), DEFAULT_SECONDS)
            plan = replace(plan, budget=replace(plan.budget, seconds=seconds))
        tuning = Tuning.of(plan, total_seconds, ranges, only, held_out, limits.runs)
        return cls(replace(plan, seeds=plan.seeds[:1]), "tune", tuning=tuning)

    @classmethod
    def to_ablate(cls, plan: Plan) -> Self:
        """Go from the first of a plan's two settings to the second, a change at a time."""
        check_pair(plan.solvers)
        return cls(plan, "ablation")

    def check_parts(self) -> None:
        """For one that was read back: refuse parts that don't belong together."""
        parts = {"study": self.studies, "budgets": self.budgets, "tune": self.tuning}
        size = {"route": len(self.plan) == 1, "ablation": len(self.plan.solvers) == 2}
        if not size.get(self.workflow, True) or any((self.workflow == name) != bool(parts[name]) for name in parts):
            raise InputError(f"The plan is not that of its workflow, {self.workflow}.")
        if self.budgets and self.budgets.plans(self.plan)[""].budget != self.plan.budget:
            raise InputError("The plan does not have the largest of its budgets.")
        if self.tuning:
            self.tuning.check_fits(self.plan)

    @property
    def cost(self) -> tuple[int, float | None]:
        """The most runs and CPU seconds, but for a study's check. The seconds are None if nothing limits them."""
        plan, seconds = self.plan, self.plan.cpu_seconds
        if self.budgets:
            each = [other.cpu_seconds for other in self.budgets.plans(plan).values()]
            return len(plan) * len(each), sum(filter(None, each)) if seconds else None
        if tuning := self.tuning:
            race = tuning.race(plan, plan.solvers, plan.budget).cpu_seconds if tuning.race_size(plan) else 0
            least = tuning.least_runs(plan) * len(plan.solvers)
            return max(tuning.most_runs, least) + tuning.race_size(plan), tuning.total_seconds + (race or 0)
        if self.workflow == "ablation":
            times = most_settings(*plan.solvers) / 2
            return round(len(plan) * times), seconds and seconds * times
        return len(plan), seconds

    def check(self, limits: Limits) -> None:
        """Refuse what is sure to be too much for a host. A job is also metered while it runs."""
        limits.check_runs(*self.cost)
        self.plan.check(limits)

    @property
    def whole_study(self) -> Study | None:
        """The study whose settings are all of the entries, if there is one."""
        return next((study for study in self.studies if len(study.solvers) == len(self.plan.solvers)), None)

    @property
    def start_plan(self) -> Plan:
        """The plan as a page shows it: without what is varied, and for tuning with the seeds of the race."""
        plan = self.plan
        if self.budgets:
            return replace(plan, budget=replace(plan.budget, **{self.budgets.limit: None}))
        if self.tuning:
            return replace(plan, seeds=self.tuning.race(plan, plan.solvers, plan.budget).seeds)
        return replace(plan, solvers=(study.base,)) if (study := self.whole_study) else plan

    @property
    def vary(self) -> tuple[str, ...]:
        if self.budgets:
            return (str(self.budgets),)
        return study.vary if (study := self.whole_study) else ()

    @cached_property
    def hash(self) -> str:
        """Equal for requests that ask the same under the same names, with or without bounds."""
        studies = [(study.base.spec, study.vary) for study in self.studies]
        # A host's limit on runs is no part of what was asked.
        more = filter(None, [self.budgets, self.tuning and replace(self.tuning, most_runs=0)])
        return hashed(self.workflow, self.plan.hash, studies, *more)

    @property
    def heading(self) -> str:
        """What is asked, to stand before "on eil51"."""
        first, alone = self.plan.solvers[0], len(self.plan.solvers) == 1
        headings = {
            "budgets": f"{first.title if alone else 'Solvers'} by budget",
            "tune": f"Tuning {first.title}" if alone else "Solvers tuned and raced",
            "ablation": f"{first.title}: what each change gains",
        }
        usual = f"{first.title}: a parameter study" if self.whole_study else "Travelling-salesman solvers compared"
        return headings.get(self.workflow, usual)

    @property
    def title(self) -> str:
        """What a result is called until the user names it."""
        first, *others = solvers = self.plan.solvers
        what = " / ".join(solver.spec for solver in solvers)
        if study := self.whole_study:
            what = f"{study.base.name} by {', '.join(study.names)}"
        elif self.workflow == "route":
            what = _route_title(self.plan.instances[0])
        elif self.tuning:
            what = f"tuning {what}"
        elif self.budgets:
            what = f"{what} by {self.budgets.limit}"
        elif self.workflow == "ablation":
            what = f"from {first.spec} to {others[0].spec}"
        elif len(others) > 1 and all(type(other) is type(first) for other in others):
            varied = dict.fromkeys(name for other in others for name in other.differences(first))
            what = f"{first.name} by {', '.join(varied)}" if 0 < len(varied) <= 3 else what
        return f"{', '.join(instance.name for instance in self.plan.instances)} – {what}"[:MAX_TITLE]


def _route_title(cities: Instance) -> str:
    """What tells the routes through one file apart."""
    ends = {"from": cities.shape.start, "to": cities.shape.end}
    words = [f"{word} {cities.labels[city][:40]}" for word, city in ends.items() if city is not None]
    shape = "open path" if cities.shape.open else "round trip"
    return " ".join([shape, *words]) + ", with detours" * bool(cities.roads)
