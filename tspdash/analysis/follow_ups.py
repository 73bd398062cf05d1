"""The requests that a comparison's result leads to: at what budget, with which settings, and why."""

from dataclasses import replace

from tspdash.analysis.budgets import Budgets
from tspdash.analysis.changes import are_pair
from tspdash.analysis.contest import standings
from tspdash.analysis.request import Request
from tspdash.analysis.result import Result
from tspdash.analysis.text import listed
from tspdash.analysis.tuned import Tuned
from tspdash.limits import Limits
from tspdash.runs.budget import Budget
from tspdash.runs.plan import Plan

MOST_ENTRIES = 8
MOST_SEEDS = 10  # of a check or a study, which may have many more than these need
TUNING_RUNS = 300  # of each entry, for which time is offered


def budget_note(result: Result) -> str:
    """To stand beside a convergence chart. Empty unless a solver asked how much of its budget was left."""
    planning = sorted({run.solver_index for run in result.runs if len(run.schedule)})
    if not planning:
        return ""
    who = listed([result.labels[entry] for entry in planning]) if len(planning) < len(result.labels) else "Each entry"
    does = "plans for its budget, so its curve doesn't"
    does = does if len(planning) in (1, len(result.labels)) else "plan for their budget, so their curves don't"
    return f"{who} {does} show what a shorter run would give."


def budget_sweep(result: Result) -> Request:
    """The same race at budgets up to its own."""
    plan = _leading(result)
    budget = Budget(target=plan.budget.target, target_gap=plan.budget.target_gap)
    if plan.budget.evaluations and not plan.budget.timed:
        budgets = Budgets.around("evaluations", plan.budget.evaluations)
    else:
        budgets = Budgets.around("seconds", plan.budget.seconds or _longest_run(result))
        budget = replace(budget, evaluations=plan.budget.evaluations)
    return Request.of(replace(plan, budget=budget), str(budgets))


def tuning(result: Result, limits: Limits) -> Request:
    """Of each entry, or of a study's starting setting, in a time that suits the runs and the host."""
    plan = result.request.start_plan if result.request.whole_study else _leading(result)
    each = max(float(f"{TUNING_RUNS * (plan.budget.seconds or _longest_run(result)):.1g}"), 10)
    race = (plan.cpu_seconds or 0) if len(plan.solvers) > 1 else 0
    total = min(each * len(plan.solvers), max(limits.cpu_seconds - race, 1) // 1 if limits.hosted else 3600)
    return Request.to_tune(plan, total, limits=limits)


def ablations(result: Result) -> list[Request]:
    """For each solver that has several settings here: from its worst, or from a study's start, to its best."""
    if isinstance(tuned := result.answer, Tuned):
        checks = {type(search.start): search.check for search in tuned.searches if search.recommended}
        return [request for check in checks.values() if check for request in ablations(check)]
    plan, study = result.plan, result.request.whole_study
    ranked, requests = [plan.solvers[entry] for entry in standings(result)], {}
    for best in ranked:
        starts = [*([study.base] if study else []), *reversed(ranked)]
        if type(best) not in requests and (start := next((each for each in starts if are_pair(each, best)), None)):
            requests[type(best)] = Request.to_ablate(
                replace(plan, solvers=(start, best), seeds=plan.seeds[:MOST_SEEDS])
            )
    return list(requests.values())


def _leading(result: Result) -> Plan:
    plan = result.plan
    if len(plan.solvers) <= MOST_ENTRIES:
        return plan
    best = sorted(list(standings(result))[:MOST_ENTRIES]) or range(MOST_ENTRIES)
    return replace(plan, solvers=tuple(plan.solvers[entry] for entry in best))


def _longest_run(result: Result) -> float:
    return float(f"{max([0.01, *(1.2 * run.seconds for run in result.runs)]):.2g}")
