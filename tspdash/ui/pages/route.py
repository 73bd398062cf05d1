"""The Route page: a file of stops goes in, and a short route comes out with a guarantee."""

import math
from functools import partial

import pandas as pd
import streamlit as st

from tspdash.analysis.reference import reference
from tspdash.analysis.route import best_route, own_order, route_plan, saving
from tspdash.analysis.text import length_text, percent, seconds_text
from tspdash.experiments.job import Job
from tspdash.experiments.run import Run
from tspdash.instance import Instance
from tspdash.outputs.maps import tour_map
from tspdash.outputs.routes import route_table
from tspdash.ui import session, text
from tspdash.ui.chart import chart, to_json
from tspdash.ui.cities import pick_cities
from tspdash.ui.memo import kept
from tspdash.ui.progress import follow, wait_for
from tspdash.ui.route_files import download_buttons
from tspdash.ui.workbench import COLUMNS, compile_status, run_bar

PAGE = "route"
MAP_HEIGHT = 440
LIVE_CITIES = 5_000  # drawn while the search runs
SHOWN_ROWS = 5_000


def page() -> None:
    left, right = st.columns(COLUMNS, gap="medium")
    job = session.current(PAGE)
    with left, st.container(gap="xsmall"):
        st.subheader("Stops", anchor=False)
        # After a reload the job is all that remembers the stops.
        earlier = job.plan.instances[0] if job else None
        cities = pick_cities(f"{PAGE}-cities", earlier, first="Upload", show_shape=True)
        plan = route_plan(cities) if cities else None
        job = session.job_for(PAGE, plan)
        cost = f"Searches for {seconds_text(plan.cpu_seconds)}" if plan and plan.cpu_seconds else ""
        if run_bar(cost, ready=bool(plan) and not (job and job.active)) and plan:
            with text.input_errors():
                job = session.start(PAGE, plan)
    with right:
        if not (cities and plan):
            _introduction()
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            st.header(text.literal(f"{cities.name}, {cities.n:,} stops"), anchor=False, width="stretch")
            tiles = cities.geographic and st.toggle(
                "Street map",
                key=f"{PAGE}-tiles",
                help="Your browser fetches the map from OpenStreetMap, which learns what area you are looking at.",
            )
        if job:
            follow(PAGE, partial(_result, tiles))
        else:
            st.markdown("Check that the stops are where they should be, then press **Run**.")
            figure = kept(cities, "stops", tiles, lambda: to_json(tour_map(cities, tiles=tiles)))
            chart(figure, f"stops-{tiles}", MAP_HEIGHT)
            compile_status()
        if cities.geographic:
            st.caption("Latitude and longitude give straight lines, not roads. For road distances, upload a matrix.")
    session.warm_up(cities, plan.solvers)


def _introduction() -> None:
    st.header("A short route through your stops", anchor=False)
    st.markdown(
        "1. **Upload** a spreadsheet with a row for each stop, or paste its rows.\n"
        "2. Choose a round trip or an open path, and where it starts.\n"
        "3. Press **Run**. You get your own spreadsheet back in visiting order, and a guarantee of how far from the "
        "shortest possible route it can be."
    )


def _result(tiles: bool, job: Job) -> None:
    experiment, cities = job.snapshot(), job.plan.instances[0]
    for notice in experiment.notices:
        text.warning(notice)
    run = experiment.runs[0] if experiment.runs else None
    if run and run.status == "failed":
        text.error(f"The search failed: {run.error}")
        return
    if run is None:
        if not job.active:
            st.info("Stopped before there was a route. Press **Run** to start again.")
        return
    if job.active:
        run = best_route(run, None)
        _figures(run, "…")
        chart(tour_map(cities, run.tour, tiles=tiles, most=LIVE_CITIES), f"route-{tiles}", MAP_HEIGHT)
    else:
        _finished(run, tiles)


def _finished(found: Run, tiles: bool) -> None:
    cities = found.instance
    needs_bound = cities.optimum is None
    bound = session.bound_for(cities, found.tour) if needs_bound else None
    pending = needs_bound and session.bound_pending(cities)
    run = best_route(found, bound)

    ground = reference(cities, run.length, bound)
    unknown = "working it out…" if pending else "none found"
    _figures(run, unknown if ground.kind == "best" or run.forbidden else ground.describe(run.length))
    figure = kept(found, "route", (tiles, run.length), lambda: to_json(tour_map(cities, run.tour, tiles=tiles)))
    chart(figure, f"route-{tiles}", MAP_HEIGHT)
    if run.forbidden:
        certain = bound is not None and bound.value == math.inf
        text.warning(
            f"{'Every route' if certain else 'The best route found'} uses a forbidden leg, so it has no length."
        )
    elif ground.kind == "bound":
        text.caption(f"No route through these stops can be shorter than {_length(cities, ground.value)}.")
    if found.status == "stopped":
        st.caption("Stopped early. A full run may find a shorter route.")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("**Download**", width="content")
        download_buttons(cities, run.tour, PAGE)
    st.dataframe(kept(found, "rows", run.length, lambda: _rows(run)), hide_index=True, height="auto")
    if cities.n > SHOWN_ROWS:
        st.caption(f"The first {SHOWN_ROWS:,} stops. The downloads have them all.")
    if pending:
        wait_for(partial(_bound_is_final, found))


def _bound_is_final(run: Run) -> bool:
    session.bound_for(run.instance, run.tour)  # asking keeps the work going
    return not session.bound_pending(run.instance)


def _length(cities: Instance, length: float) -> str:
    return length_text(length) if length == math.inf else f"{length_text(length)} {cities.unit}".strip()


def _figures(run: Run, guarantee: str) -> None:
    cities = run.instance
    share = saving(cities, run.length)
    own = _length(cities, cities.length(own_order(cities)))
    with st.container(horizontal=True, gap="medium"):
        st.metric("Length", _length(cities, run.length), width="content")
        st.metric(
            "Saving on the file's order",
            "–" if share is None else percent(100 * share),
            help=f"In the file's own order: {own}.",
            width="content",
        )
        st.metric("Guarantee", guarantee, width="content")


def _rows(run: Run) -> pd.DataFrame:
    frame = pd.DataFrame({title: cells[:SHOWN_ROWS] for title, cells in route_table(run.instance, run.tour).items()})
    # Arrow refuses a column that mixes numbers and text.
    return frame.astype({title: str for title, kind in frame.dtypes.items() if pd.api.types.is_object_dtype(kind)})
