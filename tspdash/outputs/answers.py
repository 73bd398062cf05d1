"""A sweep of budgets, a tuning or an ablation in words and tables, for the page, the terminal and the report."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from tspdash.analysis.ablation import Ablation
from tspdash.analysis.by_budget import ByBudget
from tspdash.analysis.result import Result
from tspdash.analysis.text import NOTHING, counted, listed, percent, seconds_text, share_text
from tspdash.analysis.tuned import Search, Tuned
from tspdash.outputs.methods import seeds_text
from tspdash.outputs.wording import budget_text

MOST_SHOWN = 5  # of the settings that a search tried
LEAST_SHARE = 0.1  # of the importance, for a parameter to be named


class Titled(NamedTuple):
    title: str
    frame: pd.DataFrame


def comparison_title(result: Result) -> str:
    """Of the plain comparison that comes with the answer."""
    answer = result.answer
    if isinstance(answer, ByBudget):
        return f"The race at {answer.budgets.text(getattr(answer.comparison.plan.budget, answer.budgets.limit))}"
    if isinstance(answer, Tuned):
        return "The check, on fresh seeds" if len(result.plan.solvers) == 1 else "The race, after tuning"
    return "The settings on the way, on fresh seeds"


def answer_notes(result: Result) -> list[str]:
    """What a reader needs beside the verdict."""
    answer, notes = result.answer, []
    if isinstance(answer, Tuned):
        notes = list(_on_tuning(answer))
    elif isinstance(answer, ByBudget) and not answer.complete:
        whole = sum(part.complete for part in answer.parts.values())
        notes = [f"Only {whole} of the {len(answer.parts)} budgets have all their runs."]
    elif isinstance(answer, Ablation) and len(answer.changes) > 1:
        notes = ["What a change gains depends on those before it. At each step the most useful one was taken."]
    return notes + ["Run it again to go on from the saved runs."] * bool(answer and not result.complete)


def _on_tuning(tuned: Tuned) -> Iterator[str]:
    several, searches = len(tuned.result.plan.solvers) > 1, [each for each in tuned.searches if each.stages]
    for search in searches:
        sentences = [*[search.verdict] * several, *_on_search(search)]
        yield " ".join([f"{search.label}."] * several + sentences)
    if searches:
        first, asked = searches[0], tuned.result.plan.budget
        why = " That is a little more than the starting setting takes, so that none wins by working longer."
        yield f"Each run had {budget_text(first.budget)}.{why * asked.unlimited} Other budgets may suit other settings."
        if first.tuning.held_out:
            training, testing = (listed([each.name for each in part]) for part in (first.training, first.testing))
            yield f"The search ran on {training}; the {'checks and the race' if several else 'check'} on {testing}."


def _on_search(search: Search) -> Iterator[str]:
    runs, used = counted(search.trials.runs, "run"), seconds_text(search.used_seconds)
    tried = counted(len(search.trials.by_spec), "setting")
    yield f"The search tried {tried} in {runs}, and tuning took {used} of its {seconds_text(search.seconds)}."
    if search.trials.runs > 0.7 * search.most_runs and search.used_seconds < 0.7 * search.seconds:
        yield f"It ended early, since it may have at most {counted(search.most_runs, 'run')}."
    if failed := [run for stage in search.stages for run in stage.runs if run.status == "failed"]:
        yield f"Failed, and held against the setting: {counted(len(failed), 'run')}. {failed[0].error.rstrip('.')}."
    if mattered := [name for name, share in search.importances.items() if share >= LEAST_SHARE]:
        yield f"What mattered most: {listed(mattered[:3])}."
    elif search.complete and search.ranges and not search.importances:
        yield "These runs don't show which parameters matter, if any do."
    if (best := search.recommended) and best.hybrid and not search.start.hybrid:
        yield f"The recommended setting is a hybrid with {best.hybrid_with or 'another method'}."


def answer_tables(result: Result) -> list[Titled]:
    answer = result.answer
    if isinstance(answer, ByBudget):
        tables = [Titled("The gap at each budget.", _by_budget(answer))]
    elif isinstance(answer, Ablation):
        tables = [Titled("What each step gains, in points of the mean gap.", _steps(answer))]
    else:
        searches = answer.searches if answer else []
        tables = [Titled(f"{each.label}: the settings that did best in the search.", _best(each)) for each in searches]
    return [table for table in tables if len(table.frame)]


def answer_data(result: Result) -> pd.DataFrame:
    """All of the answer's figures, unrounded."""
    answer = result.answer
    if isinstance(answer, Tuned):
        tables = {search.label: search.table() for search in answer.searches}
        return pd.concat(tables, names=["entry", None]).reset_index(0).reset_index(drop=True)
    return answer.table().reset_index(drop=True) if answer else pd.DataFrame()


def _by_budget(answer: ByBudget) -> pd.DataFrame:
    table, names = answer.table(ranked=False), answer.result.labels
    columns = {}
    for value in answer.budgets.values:
        gaps = table[table[answer.budgets.limit] == value]["gap"]
        columns[answer.budgets.text(value)] = [percent(gaps[entry]) for entry in range(len(names))]
    return pd.DataFrame({"Solver": names, **columns})


def _steps(answer: Ablation) -> pd.DataFrame:
    table = answer.table()
    ends = zip(table["gain_low"], table["gain_high"], strict=True)
    shares = (NOTHING if math.isnan(share) else share_text(share).replace("-0%", "0%") for share in table["share"])
    columns = {
        "Setting": table["step"],
        "Mean gap": table["gap"].map(percent),
        "Gain": table["gain"].map(points),
        "95% interval": [NOTHING if math.isnan(low) else f"{points(low)} to {points(high)}" for low, high in ends],
        "Share": list(shares),
    }
    return pd.DataFrame(columns)


def points(gain: float) -> str:
    return NOTHING if math.isnan(gain) else "-" * (gain < 0) + percent(abs(gain)).removesuffix("%")


def _best(search: Search) -> pd.DataFrame:
    table = search.table()
    is_start = table["solver"] == search.start.spec
    table = table[(table.index < MOST_SHOWN) | is_start]
    names = [spec.replace(",", ", ") + " (the start)" * (spec == search.start.spec) for spec in table["solver"]]
    return pd.DataFrame({"Setting": names, "Runs": table["runs"].map("{:,}".format), "Gap": table["gap"].map(percent)})


def answer_methods(result: Result) -> list[str]:
    answer = result.answer
    if isinstance(answer, ByBudget):
        budgets = ", ".join(map(answer.budgets.text, answer.budgets.values))
        return [f"Every entry was run anew at each of these budgets: {budgets}. Each budget has tests of its own."]
    if isinstance(answer, Ablation):
        first, second = (solver.spec for solver in result.plan.solvers)
        return [
            f"The ablation goes from {first} to {second}. At each step every remaining change was given "
            f"{seeds_text(result.plan.seeds)}, and the one with the shortest tours (by geometric mean) was taken. "
            "The gains come from the runs on fresh seeds, with 95% paired t intervals over seeds."
        ]
    if not isinstance(answer, Tuned):
        return []
    method = (
        "The search began with the starting setting and the solver's presets. Further settings came from Optuna's "
        "tree-structured Parzen estimator and from small changes to the best so far. They raced by successive halving: "
        "the best third went on to three times the runs, and up to eight met in a final. The winner was recommended "
        "only if it beat the starting setting on seeds, and any instances, that the search had not used. Importances "
        "are the shares of the variance among the settings that boosted decision stumps explain."
    )
    return [f"{answer.fairness} {method}" if len(result.plan.solvers) > 1 else method, *map(_search, answer.searches)]


def _search(search: Search) -> str:
    ranges = "; ".join(f"{each.name} {each.description}" for each in search.ranges)
    where = ", ".join(instance.name for instance in search.training)
    time = seconds_text(search.seconds)
    return (
        f"{search.start.spec} had {time} of CPU time, and was searched on {where}{f' over: {ranges}' * bool(ranges)}."
    )
