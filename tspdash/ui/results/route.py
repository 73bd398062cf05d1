"""A route on the page: its length, saving and guarantee, its map, and its files."""

import math

import pandas as pd
import streamlit as st

from tspdash.analysis.reference import Reference, reference
from tspdash.analysis.route import advice, best_route, decimals, rounded_text, saving, wrong_optimum
from tspdash.analysis.text import percent
from tspdash.bounds.bound import Bound
from tspdash.outputs.figures.maps import tour_map
from tspdash.outputs.routes import guard_note, shown_table
from tspdash.runs.run import Run
from tspdash.ui.results.view import View
from tspdash.ui.widgets import text
from tspdash.ui.widgets.chart import chart, to_json
from tspdash.ui.widgets.cities_roads import OFFER
from tspdash.ui.widgets.downloads import download_buttons

MAP_HEIGHT = 440
LIVE_CITIES = 5_000  # drawn while the search runs
SHOWN_ROWS = 5_000


def show_route(view: View, tiles: bool = False) -> None:
    result, live = view.result, view.live
    cities = result.plan.instances[0]
    for notice in result.notices:
        text.warning(notice)
    run = result.runs[0] if result.runs else None
    if run and run.status == "failed":
        text.error(f"The search failed: {run.error}")
        return
    if run is None:
        if not live:
            st.info("Stopped before there was a route. Press **Run** to start again.")
        return
    if live:
        run = best_route(result)
        _figures(run, "…")
        chart(tour_map(cities, run.tour, tiles=tiles, most=LIVE_CITIES), f"route-{tiles}", MAP_HEIGHT)
    else:
        _finished(view, tiles)


def _finished(view: View, tiles: bool) -> None:
    run = best_route(view.result)
    cities, bound = run.instance, view.result.bounds.get(run.instance.problem_hash)
    ground = reference(cities, run.length, bound)
    unknown = "working it out…" if view.bounding else "none found" if bound else "not worked out"
    _figures(run, unknown if ground.kind == "best" or run.forbidden else ground.describe(run.length))
    figure = view.kept("route", lambda: to_json(tour_map(cities, run.tour, tiles=tiles, labelled=True)), tiles)
    chart(figure, f"route-{tiles}", MAP_HEIGHT)
    with st.container():  # one place for all, so that the downloads stay put when the bound arrives
        _remarks(run, bound, ground)
    view.await_bounds()
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("**Download**", width="content")
        download_buttons(cities, run.tour, "route")
    if note := view.kept("guards", lambda: guard_note(cities) or ""):
        text.caption(note)
    st.dataframe(view.kept("rows", lambda: _rows(run)), hide_index=True, height="auto")
    if cities.n > SHOWN_ROWS:
        st.caption(f"The first {SHOWN_ROWS:,} stops. The downloads have them all.")


def _remarks(run: Run, bound: Bound | None, ground: Reference) -> None:
    cities = run.instance
    if run.forbidden:
        certain = bound is not None and bound.value == math.inf
        verdict = f"{'Every route' if certain else 'The best route found'} uses a forbidden leg, so it has no length."
        text.warning(f"{verdict} {advice(run, OFFER)}")
    elif ground.kind == "bound":
        text.caption(
            f"No route through these stops can be shorter than {rounded_text(ground.value, cities.unit, down=True)}."
        )
    if wrong := wrong_optimum(cities, run.length, bound):
        text.warning(wrong)
    if run.status == "stopped":
        st.caption("Stopped early. A full run may find a shorter route.")


def _figures(run: Run, guarantee: str) -> None:
    cities = run.instance
    share = saving(cities, run.length)
    own = rounded_text(cities.length(cities.own_order()), cities.unit)
    with st.container(horizontal=True, gap="medium", key="route-figures"):
        st.metric("Length", rounded_text(run.length, cities.unit), width="content")
        st.metric(
            "Saving on the file's order",
            "–" if share is None else percent(100 * share),
            help=f"In the file's own order: {own}.",
            width="content",
        )
        st.metric("Guarantee", guarantee, width="content")


def _rows(run: Run) -> pd.DataFrame:
    table, places = shown_table(run.instance, run.tour), decimals(run.length / run.instance.n)
    for title in list(table)[-2:]:  # the leg and the running total
        table[title] = [round(cell, places) if isinstance(cell, float) else cell for cell in table[title]]
    frame = pd.DataFrame({title: cells[:SHOWN_ROWS] for title, cells in table.items()})
    # Arrow refuses a column that mixes numbers and text.
    return frame.astype({title: str for title, kind in frame.dtypes.items() if pd.api.types.is_object_dtype(kind)})
