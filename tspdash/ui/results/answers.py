"""A sweep of budgets, a tuning or an ablation on the page: the verdict, charts, tables and the runs behind them."""

from dataclasses import replace
from functools import partial
from html import escape

import streamlit as st

from tspdash.analysis.request import Request
from tspdash.analysis.result import Result
from tspdash.analysis.tuned import Tuned
from tspdash.analysis.verdict import notes
from tspdash.outputs import tables
from tspdash.outputs.answers import answer_data, answer_notes, answer_tables, comparison_title
from tspdash.outputs.cells import csv_text
from tspdash.outputs.figures.answers import answer_charts
from tspdash.solvers.missing import MissingSolver
from tspdash.ui import links
from tspdash.ui.results import exports, follow_ups
from tspdash.ui.results.comparison import BOUNDING, TABS, show_tabs
from tspdash.ui.results.view import View
from tspdash.ui.widgets import text
from tspdash.ui.widgets.chart import chart, to_json
from tspdash.ui.widgets.downloads import download_button
from tspdash.ui.widgets.table import table_html


def show_answer(view: View) -> None:
    """While it is live there is no verdict, since one read off runs under way would mislead."""
    result, answer = view.result, view.result.answer
    assert answer
    runs = None if view.live or not answer.comparison else replace(view, result=answer.comparison, whole=result)
    with st.container(gap="xsmall"):
        for notice in result.notices:
            text.warning(notice)
        if not view.live:
            st.html(view.kept("verdict", partial(_verdict, result)))
        if runs:
            _next_steps(view, replace(runs, earlier=None))
    _charts(view)
    if view.live:
        return
    with st.container(gap="xsmall"):
        for title, html in view.kept("tables", partial(_tables, result)):
            text.caption(title)
            st.html(html)
        data, icon = partial(_csv, result), ":material/download:"
        name = f"{result.request.workflow}.csv"
        download_button("All of these as CSV", data, name, result.plan.instances, icon=icon, type="tertiary")
        if runs:
            st.subheader(text.literal(comparison_title(result)), anchor=False)
            st.html(runs.kept("board", partial(_leaderboard, runs)))
        view.await_bounds(BOUNDING)
    show_tabs(replace(runs, earlier=None), TABS) if runs else show_tabs(view, {"Export": exports.show})


def _verdict(result: Result) -> str:
    assert result.answer
    remarks = "".join(f'<p class="notes">{escape(note)}</p>' for note in answer_notes(result))
    # A long spec may break after its commas.
    return f'<p class="verdict">{escape(result.answer.verdict).replace(",", ",<wbr>")}</p>{remarks}'


def _next_steps(view: View, runs: View) -> None:
    answer, plan = view.result.answer, runs.result.plan
    if any(isinstance(solver, MissingSolver) for solver in plan.solvers):
        return
    with st.container(horizontal=True, gap="xsmall"):
        if isinstance(answer, Tuned):
            found = any(search.recommended for search in answer.searches)
            help, icon = "Race these settings there, with any others.", ":material/leaderboard:"
            if st.button("Send to Compare", type="primary" if found else "secondary", icon=icon, help=help):
                links.send(Request(plan))
            follow_ups.offer(runs, ["tune"])
        else:
            ends = replace(view, result=view.result.part(view.result.stages[0]))
            follow_ups.offer(runs if view.result.request.budgets else ends, [view.result.request.workflow])


def _charts(view: View) -> None:
    def drawn() -> list[tuple[str, str, int]]:
        return [(to_json(figure), caption, height) for figure, caption, height in answer_charts(view.result, view.live)]

    charts = view.kept("charts", drawn, view.live)
    grid = st.grid(2 if len(charts) > 1 else 1, min_column_width=380)
    for place, (figure, caption, height) in enumerate(charts):
        with grid.cell():
            text.caption(caption)
            chart(figure, f"{view.key}-{view.result.request.workflow}-{place + 1}", height)


def _tables(result: Result) -> list[tuple[str, str]]:
    colours = View(result, "", "").colours if result.request.budgets else ()
    return [(title, table_html(frame, title, colours)) for title, frame in answer_tables(result)]


def _csv(result: Result) -> str:
    data = answer_data(result)
    return csv_text([data.columns, *data.astype(object).where(data.notna(), "").itertuples(index=False)])


def _leaderboard(runs: View) -> str:
    table = tables.leaderboard_table(runs.result)
    html = table_html(table, "Leaderboard", [runs.colours[entry] for entry in table.index])
    return f'{html}<p class="notes">{escape(" ".join(notes(runs.result)))}</p>'
