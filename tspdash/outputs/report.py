"""The report: one HTML page that needs no network and prints well."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import jinja2
import pandas as pd
import plotly.graph_objects as go
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from tspdash.analysis.contest import standings
from tspdash.analysis.curves import Axis
from tspdash.analysis.findings import Finding, conclusion
from tspdash.analysis.follow_ups import budget_note
from tspdash.analysis.histories import Histories, histories, typical_runs
from tspdash.analysis.result import Result
from tspdash.analysis.runs import best_runs, several
from tspdash.analysis.targets import default_gap
from tspdash.analysis.text import length_text, seconds_text
from tspdash.analysis.verdict import notes, verdict
from tspdash.errors import InputError
from tspdash.inputs import samples
from tspdash.outputs import tables
from tspdash.outputs.answers import answer_methods, answer_notes, answer_tables, comparison_title
from tspdash.outputs.figures import charts
from tspdash.outputs.figures.answers import answer_charts
from tspdash.outputs.figures.drawing import entry_colours
from tspdash.outputs.figures.earlier import convergence_with_earlier, superseded
from tspdash.outputs.figures.histories import current_lengths
from tspdash.outputs.figures.maps import tour_map
from tspdash.outputs.figures.palette import COLOURS, NEUTRAL
from tspdash.outputs.figures.study import caption, study_figure
from tspdash.outputs.methods import dates, methods, parameters_table
from tspdash.runs.replaying import Watch
from tspdash.runs.run import Run

EFFORTS: dict[Axis, str] = {"seconds": "CPU time", "evaluations": "evaluations, whose cost differs between solvers"}
MOST_PAIRS = 21
MOST_DRAWN = 6  # entries, where there are more than colours
MOST_MAPS = 4
UNASKED_SECONDS = 10.0  # of replaying
MOST_INSTANCES = 20  # that get a leaderboard of their own


class Text(NamedTuple):
    text: str
    kind: str = "paragraph"  # or heading, verdict, note


class TableBlock(NamedTuple):
    frame: pd.DataFrame
    caption: str
    colours: Sequence[str] = ()  # for the rows, beside the solvers' names
    kind: str = "table"


class Chart(NamedTuple):
    figure: go.Figure
    caption: str
    height: int = 310
    kind: str = "chart"  # or map, which takes half the width


Block = Text | TableBlock | Chart


def report(
    result: Result, earlier: Result | None = None, gap: float | None = None, found: Histories | None = None
) -> str:
    """The page as HTML.

    Args:
        result: What to report.
        earlier: The result before a change of settings, whose replaced entries are drawn in grey.
        gap: The target, in percent, for the times to a target. By default one that suits the result.
        found: The `report_histories`, for a chart of the current length.
    """
    names = result.instance_labels
    where = ", ".join(names) if len(names) <= 4 else f"{len(names):,} instances"
    blocks = list(_answer(result, gap) if result.answer else _comparison(result, earlier, gap, found))
    return _template().render(
        title=f"{result.request.heading} on {where}",
        date=dates(result),
        blocks=blocks,
        # Plotly writes < and > as escapes, so that no text can close the script element.
        figures=to_json_plotly([block.figure.to_dict() for block in blocks if isinstance(block, Chart)]),
        plotly=get_plotlyjs(),
        numeric=tables.numeric_columns,
    )


def report_histories(result: Result, watch: Watch | None = None, *, always: bool = False) -> Histories:
    """Of each entry's median run. Unless they are `always` wanted, there are none if that is slow or can't be done.

    Nor is other people's code then run again.
    """
    try:
        runs = _charted_runs(result, always)
        quick = sum(run.seconds for run in runs) <= UNASKED_SECONDS
        return histories(runs, watch) if always or (quick and not result.answer) else {}
    except InputError:
        if always:
            raise
        return {}


def _charted_runs(result: Result, of_any_solver: bool = False) -> list[Run]:
    shown = _drawn(result) or range(len(result.plan.solvers))
    runs = (run for run in typical_runs(result) if run.solver_index in shown)
    return [run for run in runs if of_any_solver or run.solver.is_built_in()]


def _why_no_current_lengths(runs: Sequence[Run]) -> str:
    if (seconds := sum(run.seconds for run in runs)) <= UNASKED_SECONDS:
        return "There is no chart of the current length, since the runs could not be played again here."
    return (
        f"There is no chart of the current length, since playing the runs again takes about {seconds_text(seconds)}. "
        "To get it, choose Current on the dashboard's Race tab, use tspdash export --curves FILE --current, "
        "or call report(current=True) in Python."
    )


@cache
def _template() -> jinja2.Template:
    text = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    return jinja2.Template(text, autoescape=True, trim_blocks=True, lstrip_blocks=True)


def _comparison(
    result: Result, earlier: Result | None, gap: float | None, found: Histories | None = None, judged: bool = True
) -> Iterator[Block]:
    whole = result.whole_study
    for finding in result.studies:
        yield from _study(finding, named=not whole)
    yield from _results(result, judged=judged and not whole)
    yield from _views(result, earlier, default_gap(result) if gap is None else gap)
    if found:
        seeds = ", ".join(f"{result.labels[entry]}: seed {seed}" for _, entry, seed in found)
        what = "The current and the best length in each entry's median run, against its own iterations"
        yield Chart(current_lengths(result, found), f"{what} ({seeds}).", 300 + 20 * len(found))
    elif found is not None and not several(result) and (runs := _charted_runs(result)):
        yield Text(_why_no_current_lengths(runs), "note")
    yield from _instances(result) if several(result) else _maps(result)
    yield from _methods(result)


def _answer(result: Result, gap: float | None) -> Iterator[Block]:
    """Of a sweep of budgets, a tuning or an ablation; and then the comparison that comes with it."""
    assert result.answer
    yield Text(result.answer.verdict, "verdict")
    yield from (Text(note, "note") for note in (*answer_notes(result), *result.notices))
    yield from (Chart(*chart) for chart in answer_charts(result))
    yield from (TableBlock(frame, title) for title, frame in answer_tables(result))
    yield from map(Text, answer_methods(result))
    if runs := result.answer.comparison:
        yield Text(comparison_title(result), "heading")
        yield from _comparison(replace(runs, notices=()), None, gap, judged=False)


def _study(finding: Finding, named: bool) -> Iterator[Block]:
    yield Text(conclusion(finding, named=named), "verdict")
    if len(finding.study.factors) <= 2:
        yield Chart(study_figure(finding), caption(finding))
    if finding.check:
        yield _leaderboard(finding.check, "The best and the starting setting, on fresh seeds.", {})


def _drawn(result: Result) -> list[int] | None:
    return list(standings(result))[:MOST_DRAWN] if len(result.plan.solvers) > len(COLOURS) else None


def _palette(result: Result) -> dict[int, str]:
    return entry_colours(len(result.plan.solvers), _drawn(result))


def _leaderboard(result: Result, caption: str, palette: Mapping[int, str]) -> TableBlock:
    table = tables.leaderboard_table(result)
    table = table.rename(columns={"Evaluations/s": "Evals/s"})  # the page is narrow
    return TableBlock(table, caption, [palette.get(entry, "") for entry in table.index])


def _results(result: Result, judged: bool) -> Iterator[Block]:
    if judged:
        yield Text(verdict(result), "verdict")
    yield Text("Leaderboard", "heading")
    yield _leaderboard(
        result,
        "Entries that these runs can't tell apart share a rank, and one that could not be tested has none.",
        _palette(result),
    )
    yield from (Text(note, "note") for note in (*notes(result), *result.notices))
    if (ranked := len(standings(result))) > 1:
        few = ranked * (ranked - 1) // 2 <= MOST_PAIRS
        table = tables.pairwise_table(result, None if few else min(ranked - 1, MOST_PAIRS))
        part = "Each pair of entries" if few else f"The first entry against the next {len(table)}"
        yield TableBlock(table, f"{part}. {tables.CAPTIONS['pairwise']}")
    if len(result.plan.instances) <= MOST_INSTANCES:
        yield TableBlock(tables.summary_table(result), f"Final lengths. {tables.CAPTIONS['summary']}")


def _views(result: Result, earlier: Result | None, gap: float) -> Iterator[Block]:
    entries, shown = len(result.plan.solvers), _drawn(result)
    averaged = " Each is the mean over instances, as on the leaderboard." * several(result)
    before = " Earlier settings are dashed in grey." if superseded(earlier, result.plan) else ""
    whose = f" for the {len(shown)} best entries" if shown else ""
    yield Text("Convergence and spread", "heading")
    for axis, effort in EFFORTS.items():
        chart = convergence_with_earlier(result, earlier, axis, only=shown)
        yield Chart(chart, f"Median and quartiles of the best tour so far{whose}, against {effort}.{averaged}{before}")
    if note := budget_note(result):
        yield Text(note, "note")
    dots = "instances" if several(result) else "runs"
    height = 110 + 52 * len(shown or range(entries))
    chart = charts.distribution(result, only=shown)
    yield Chart(chart, f"Final results{whose}. A box spans the middle half of the {dots}.", height)
    yield Chart(charts.ecdf(result, gap, only=shown), f"The share of runs that have reached the target{whose}.", 300)
    yield TableBlock(tables.target_table(result, gap), f"Time to the target. {tables.CAPTIONS['targets']}")


def _instances(result: Result) -> Iterator[Block]:
    yield Text("Instances", "heading")
    yield Chart(charts.gap_by_size(result), "The median run's gap against the number of cities.")
    if len(result.plan.solvers) <= 6:  # a column for each entry
        yield TableBlock(tables.instances_table(result), "The median run's gap on each instance, and the rank there.")
    if len(result.plan.instances) <= MOST_INSTANCES:
        for place, name in enumerate(result.instance_labels):
            part = result.on_instance(place)
            yield _leaderboard(part, f"{name}: {verdict(part)}", _palette(result))


def _maps(result: Result) -> Iterator[Block]:
    solvers, runs = result.plan.solvers, best_runs(result)
    names, palette = result.labels, _palette(result)
    order = dict.fromkeys([*standings(result), *range(len(solvers))])
    shown = [(entry, run) for entry in order if (run := runs[entry]) and not run.forbidden][:MOST_MAPS]
    if shown:
        yield Text("Best tours", "heading")
    for entry, run in shown:
        length = f"{length_text(run.length)} {run.instance.unit}".strip() + ", unfinished" * (run.status != "finished")
        yield Chart(
            tour_map(run.instance, run.tour, palette.get(entry, NEUTRAL)), f"{names[entry]}: {length}.", 260, "map"
        )


def _methods(result: Result) -> Iterator[Block]:
    yield Text("Methods", "heading")
    yield from map(Text, methods(result))
    if study := result.request.whole_study:
        yield TableBlock(
            parameters_table([study.base]), "The starting setting. The others differ only in what is varied."
        )
    else:
        yield TableBlock(parameters_table(result.plan.solvers, result.labels), "Solver settings.")
    for instance in result.plan.instances:
        if sample := samples().get(instance.source or ""):
            yield Text(f"Source of {sample.name}: {sample.credit}.", "note")
