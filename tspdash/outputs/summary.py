"""One run's result, as lines of text and as a record."""

from typing import Any

from tspdash.analysis.labels import labels
from tspdash.analysis.reference import NOISE, reference
from tspdash.analysis.route import advice, saving, wrong_optimum
from tspdash.analysis.text import count_text, length_text, seconds_text
from tspdash.bounds.bound import Bound
from tspdash.problem.instance import Instance
from tspdash.runs.run import LENGTH, Run
from tspdash.storage.codec import run_record

MOST_LISTED = 200
DETOURS = "To go by way of other stops, add --detours (in Python, detours=True)."


def route_record(run: Run, bound: Bound | None = None) -> dict[str, Any]:
    record = {**run_record(run), "found_by": _found_by(run), "guarantee": _guarantee(run, bound)}
    if run.instance.roads:
        record["way"] = run.instance.way(run.tour).tolist()
    if wrong := wrong_optimum(run.instance, run.length, bound):
        record["warning"] = wrong
    return record if bound is None else {**record, "lower_bound": bound.value, "bound_is_optimum": bound.proven}


def no_route_text(run: Run) -> str:
    return f"The best route found uses a forbidden leg. {advice(run, DETOURS)}"


def cities_text(instance: Instance) -> str:
    shape = "open route" if instance.shape.open else "round trip"
    distances = f"{instance.metric} distances" + (" (straight lines, not roads)" if instance.geographic else "")
    return f"{instance.name}: {instance.n:,} cities, {shape}, {distances}"


def route_summary(run: Run, bound: Bound | None = None, *, listed: bool = True) -> list[str]:
    return [f"{name:<8}{text}" for name, text in route_facts(run, bound, listed=listed).items()]


def route_facts(run: Run, bound: Bound | None = None, *, listed: bool = True) -> dict[str, str]:
    instance, guarantee = run.instance, _guarantee(run, bound)
    effort = f"{seconds_text(run.seconds)}, {count_text(run.evaluations)} evaluations"
    ending = ", interrupted" if run.status == "stopped" else ", cut short by the budget" if run.cut_short else ""
    rows = {
        "Cities": cities_text(instance),
        "Solver": f"{labels([run.solver])[0]}, seed {run.seed}, {effort}{ending}",
        "Length": "none: the best route found uses a forbidden leg",
    }
    if run.forbidden:
        rows["Advice"] = advice(run, DETOURS)
    else:
        rows["Length"] = length_text(run.length, instance.unit) + (f" ({guarantee})" if guarantee else "")
        share = saving(instance, run.length)
        if _found_by(run) == "input" and run.length * (1 + NOISE) < run.trace[-1, LENGTH]:
            rows["Saving"] = "none: the input's own order is shorter than the solver's route, and is kept"
        elif share == 0:
            rows["Saving"] = "none: the input's own order is just as short"
        elif share is not None and instance.source is None:
            rows["Saving"] = f"{abs(share):.1%} {'shorter' if share >= 0 else 'longer'} than the input's own order"
    if instance.initial is not None:
        first = instance.length(instance.initial)
        rows["Initial"] = length_text(first, instance.unit) if first < float("inf") else "it uses a forbidden leg"
    if bound is not None:
        value = length_text(bound.value, instance.unit) + (", the optimum" if bound.proven else "")
        rows["Bound"] = value if bound.value < float("inf") else "every route uses a forbidden leg"
        rows["Bound"] += "; its proof also found this route" * (_found_by(run) == "proof")
    if wrong := wrong_optimum(instance, run.length, bound):
        rows["Warning"] = wrong
    if listed:
        rows["Route"] = _listed(run) if instance.n <= MOST_LISTED else "too long to list; use -o or --json"
    return rows


def _listed(run: Run) -> str:
    """A stop that the route only passes is in brackets."""
    instance, names = run.instance, []
    for city, passed in zip(run.tour, instance.passed(run.tour), strict=True):
        names += [instance.labels[city], *(f"({instance.labels[other]})" for other in passed)]
    return " > ".join(names if instance.shape.open else [*names, names[0]])


def _found_by(run: Run) -> str:
    """The solver, unless a shorter tour has taken the place of the one that its search ended with."""
    if run.length == run.trace[-1, LENGTH]:
        return "solver"
    return "input" if (run.tour == run.instance.own_order()).all() else "proof"


def _guarantee(run: Run, bound: Bound | None) -> str | None:
    against = reference(run.instance, run.length, bound)
    return None if against.kind == "best" or run.forbidden else against.describe(run.length)
