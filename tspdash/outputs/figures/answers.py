"""The charts of a sweep of budgets, a tuning and an ablation."""

from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from tspdash.analysis.ablation import Ablation
from tspdash.analysis.by_budget import ByBudget
from tspdash.analysis.result import Result
from tspdash.analysis.runs import references, several
from tspdash.analysis.text import count_text, counted, percent, share_text
from tspdash.analysis.tuned import Search
from tspdash.outputs.answers import points
from tspdash.outputs.figures.drawing import (
    EFFORT_TITLES,
    GapScale,
    Spec,
    axis_of,
    drawn,
    entries,
    figure,
    gap_title,
    literal,
    log_axis,
)
from tspdash.outputs.figures.palette import COLOURS, NEUTRAL
from tspdash.outputs.tables import interval_text

MOST_BARS = 8  # of importances
ROW = 34  # pixels for a bar
LONGEST_LABEL = 38


class Captioned(NamedTuple):
    figure: go.Figure
    caption: str
    height: int = 340


def answer_charts(result: Result, live: bool = False) -> list[Captioned]:
    """While `live`, nothing is drawn that would pass for a conclusion."""
    answer = result.answer
    if isinstance(answer, ByBudget):
        gap = "the mean over instances of the median run's gap"
        gap = gap if several(result) else "the median run's gap, with its 95% interval"
        return [Captioned(budget_figure(answer), f"Each point is a race of its own, and shows {gap}.", 380)]
    if isinstance(answer, Ablation):
        caption = "What each change takes off the mean gap, in the order taken, with its 95% interval."
        return [] if live else [Captioned(ablation_figure(answer), caption, 110 + ROW * max(len(answer.changes), 3))]
    charts = []
    for search in answer.searches if answer else ():
        whose = f"{search.label}. " * (len(result.plan.solvers) > 1)
        caption = "Each dot is a setting, larger the more runs it earned. The line follows the one in the lead."
        charts.append(Captioned(search_figure(search), whose + caption))
        if not live and search.importances:
            caption = "How much of the differences among the settings tried each parameter accounts for."
            charts.append(Captioned(importance_figure(search), whose + caption))
    return charts


def budget_figure(answer: ByBudget) -> go.Figure:
    """Final gap against budget."""
    table, budgets, traces = answer.table(ranked=False), answer.budgets, []
    shown = table[["gap", "gap_low", "gap_high"]].to_numpy(float)
    if not np.isfinite(shown).any():
        return figure([])
    scale = GapScale.of(shown)
    for series, entry in entries(answer.result, range(len(answer.result.labels))):
        rows = table.loc[[entry]]
        gap, low, high = (scale.placed(drawn(rows[name].to_numpy(float))) for name in ("gap", "gap_low", "gap_high"))
        hover = [
            f"{series.name}<br>{budgets.text(value)}: {percent(row.gap)}"
            + f" (95% interval: {interval_text(row.gap_low, row.gap_high)})" * (not np.isnan(row.gap_low))
            for value, row in zip(budgets.values, rows.itertuples(), strict=True)
        ]
        bars = {"type": "data", "array": high - gap, "arrayminus": gap - low, "thickness": 1.2, "width": 4}
        look = {"line": {"color": series.colour}, "marker": {"color": series.colour, "size": 8}, **series.style}
        traces.append(_scatter(budgets.values, gap, hover, mode="lines+markers", error_y=bars, **look))
    texts = budgets.texts if budgets.limit == "seconds" else list(map(count_text, budgets.values))
    title, ends = f"{EFFORT_TITLES[budgets.limit]} a run", (budgets.values[0] / 1.1, budgets.values[-1])
    across = log_axis(title, *ends, tickvals=list(budgets.values), ticktext=texts)
    up = scale.axis(gap_title(references(answer.comparison)), float(np.nanmax(drawn(shown))))
    return figure(traces, xaxis=across, yaxis=up, **scale.zero_line())


def search_figure(search: Search) -> go.Figure:
    """Each setting's gap against the time at which it was first tried."""
    table = search.table()
    gaps = table["gap"].to_numpy(float)
    if not np.isfinite(gaps).any():
        return figure([], empty="No setting has been tried yet")
    scale = GapScale.of(gaps)
    heights = dict(zip(table["solver"], scale.placed(drawn(gaps)), strict=True))

    def dots(rows: np.ndarray, name: str, **marker: object) -> Spec:
        part = table[rows]
        hover = [
            f"{literal(spec).replace(',', '<br>')}<br>Gap {percent(gap)} over {counted(runs, 'run')}"
            for spec, gap, runs in zip(part["solver"], part["gap"], part["runs"], strict=True)
        ]
        sizes = 5 + 8 * np.sqrt(part["runs"].to_numpy(float) / table["runs"].max())
        y = [heights[spec] for spec in part["solver"]]
        return _scatter(part["tried_at"], y, hover, mode="markers", name=name, marker={"size": sizes, **marker})

    is_start = (table["solver"] == search.start.spec).to_numpy()
    leaders = search.trials.leaders
    lead = [seconds for seconds, _ in leaders], [heights[trial.solver.spec] for _, trial in leaders]
    traces = [
        dots(~is_start, "Tried", color=NEUTRAL, opacity=0.55),
        _scatter(*lead, None, mode="lines", name="In the lead", line={"color": COLOURS[0], "shape": "hv"}),
        dots(is_start, "Start", color=COLOURS[1], symbol="diamond", size=12),
    ]
    across = axis_of("CPU seconds of search", -0.02 * search.seconds, max(search.seconds, search.trials.spent))
    up = scale.axis(gap_title(list(search.references.values())), float(np.nanmax(drawn(gaps))))
    return figure(traces, xaxis=across, yaxis=up, **scale.zero_line())


def importance_figure(search: Search) -> go.Figure:
    shares = dict(list(search.importances.items())[:MOST_BARS])
    hover = [f"{literal(name)}: {share_text(share)}" for name, share in shares.items()]
    across = axis_of("Share of the importance", tickformat=".0%")
    return _bars(list(shares), list(shares.values()), hover, across, "No parameter is shown to matter")


def ablation_figure(answer: Ablation) -> go.Figure:
    """A bar for each step's gain."""
    table = answer.table().iloc[1:]
    hover = [
        f"{literal(row.step)}<br>Gains {points(row.gain)} ({points(row.gain_low)} to {points(row.gain_high)})"
        f"<br>Mean gap after it: {percent(row.gap)}"
        for row in table.itertuples()
    ]
    whiskers = {"type": "data", "array": (table["gain_high"] - table["gain"]).tolist(), "color": NEUTRAL, "width": 5}
    across, empty = axis_of("Gain, in points of the mean gap", zeroline=True), "The steps have not been measured"
    return _bars(table["step"].tolist(), table["gain"].tolist(), hover, across, empty, error_x=whiskers)


def _scatter(x: object, y: object, hover: list[str] | None, **more: object) -> Spec:
    text = {"hoverinfo": "skip"} if hover is None else {"hovertext": hover, "hoverinfo": "text"}
    return {"type": "scatter", "x": np.asarray(x, float), "y": np.asarray(y, float), **text, **more}


def _bars(names: list[str], values: list[float], hover: list[str], across: Spec, empty: str, **more: Spec) -> go.Figure:
    places = list(range(len(names)))
    look = {"orientation": "h", "marker": {"color": COLOURS[0]}, "width": 0.6, "hoverinfo": "text"}
    trace = {"type": "bar", "x": values, "y": places, "hovertext": hover, **look, **more}
    short = [name if len(name) <= LONGEST_LABEL else f"{name[: LONGEST_LABEL - 1]}…" for name in names]
    ticks = {"tickvals": places, "ticktext": list(map(literal, short))}
    up = axis_of("", len(names) - 0.5, -0.5, showgrid=False, zeroline=False, automargin=True, **ticks)
    return figure([trace] if names else [], empty=empty, xaxis=across, yaxis=up, showlegend=False)
