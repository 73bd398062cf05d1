"""Times, counts, budgets and costs as short text."""

import math

from tspdash.analysis.labels import counted
from tspdash.analysis.study import Study
from tspdash.experiments.experiment import Plan
from tspdash.experiments.limits import usable_cores
from tspdash.experiments.run import Budget

NOTHING = "–"


def seconds_text(seconds: float) -> str:
    if not math.isfinite(seconds):
        return "∞" if seconds > 0 else NOTHING
    for least, size, unit in ((5400, 3600, "h"), (120, 60, "min"), (0.9995, 1, "s"), (0.0009995, 1e-3, "ms")):
        if seconds >= least:
            return f"{float(f'{seconds / size:.3g}'):,g} {unit}"
    return f"{seconds * 1e6:.0f} µs"


def count_text(number: float) -> str:
    """A number to three digits, with k, M or G."""
    if not math.isfinite(number):
        return "∞" if number > 0 else NOTHING
    number = float(f"{number:.3g}")
    size, suffix = next(pair for pair in ((1e9, "G"), (1e6, "M"), (1e3, "k"), (1, "")) if max(number, 1) >= pair[0])
    return f"{number / size:.9f}".rstrip("0").rstrip(".") + suffix


def budget_text(budget: Budget) -> str:
    """Completes "each run had ..."."""
    limits = [
        *([f"{budget.seconds:g} s of CPU time"] if budget.seconds else []),
        *([f"{budget.evaluations:,} evaluations"] if budget.evaluations else []),
    ]
    text = " or ".join(limits) + (", whichever came first" if len(limits) > 1 else "")
    text = text or "no limit but the solver's own end (1 s for a solver with none)"
    return text if budget.target is None else f"{text}, ending early at a length of {budget.target:,.10g}"


def cost_text(plan: Plan, cores: int | None = None, *, timed: bool = True) -> str:
    """How many runs a plan has and, if its budget is in seconds, how long they take at most."""
    entry = "solver" if len({solver.name for solver in plan.solvers}) == len(plan.solvers) else "setting"
    counts = (len(plan.instances), "instance"), (len(plan.solvers), entry), (len(plan.seeds), "seed")
    parts = " × ".join(counted(*count) for count in counts if count != (1, "instance"))
    seconds = plan.wall_seconds(min(cores or usable_cores(), usable_cores())) if timed else None
    return f"{counted(len(plan), 'run')} ({parts})" + (f", up to about {seconds_text(seconds)}" if seconds else "")


def study_cost_text(study: Study, start: Plan) -> str:
    """The cost of a sweep, and of the re-run that may follow it."""
    check = study.check(start, study.solvers[0])
    seconds = check.wall_seconds()
    time = f", up to about {seconds_text(seconds)}" if seconds else ""
    return f"{cost_text(study.sweep(start))}. Then {counted(len(check), 'run')} to check the best{time}."
