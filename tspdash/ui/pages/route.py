"""The Route page: a file of stops goes in, and a short route comes out with a guarantee."""

from dataclasses import replace

import streamlit as st

from tspdash.analysis.text import seconds_text
from tspdash.outputs.figures.maps import TILE_SERVER, tour_map
from tspdash.problem.instance import Instance
from tspdash.server.job import Job
from tspdash.ui import links, session
from tspdash.ui.memo import kept
from tspdash.ui.results.route import MAP_HEIGHT, show_route
from tspdash.ui.results.view import View
from tspdash.ui.widgets import text
from tspdash.ui.widgets.chart import chart, to_json
from tspdash.ui.widgets.cities import pick_cities
from tspdash.ui.widgets.cities_roads import warn_of_dead_ends
from tspdash.ui.widgets.progress import follow
from tspdash.ui.widgets.share import share_button
from tspdash.ui.workbench import COLUMNS, came_with, forget, prepare, run_bar
from tspdash.workflows.route import route_request

PAGE = "route"
CITIES = f"{PAGE}-cities"


def page() -> None:
    if opened := came_with(PAGE):
        forget(CITIES)
    left, right = st.columns(COLUMNS, gap="medium")
    with left, st.container(gap="xsmall"):
        st.subheader("Stops", anchor=False)
        with text.noting_errors() as problems:
            cities = pick_cities(CITIES, opened.plan.instances[0] if opened else None, first="Upload", show_shape=True)
        request = route_request(cities) if cities else None
        job = _job_on(cities)
        cost = f"Searches for {seconds_text(request.plan.cpu_seconds or 0)}" if request else ""
        racing = bool(job and job.racing)
        cost = "The search is under way." if racing else cost
        if run_bar(cost, bool(request) and not racing, problems) and request:
            with text.input_errors():
                session.start(PAGE, request)
    with right:
        if not cities:
            _introduction()
            return
        job = _job_on(cities)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.header(text.literal(f"{cities.name}, {cities.n:,} stops"), anchor=False, width="stretch")
            tiles = cities.geographic and st.toggle(
                "Street map",
                key=f"{PAGE}-tiles",
                help=f"Your browser fetches the map from {TILE_SERVER}, which learns what area you are looking at.",
            )
            if job:
                share_button(PAGE, job.request)
        if job:
            follow(PAGE, lambda job: show_route(View.of(PAGE, job), tiles))
        else:
            warn_of_dead_ends(cities)
            st.markdown("Check that the stops are where they should be, then press **Run**.")
            figure = kept(cities, "stops", tiles, lambda: to_json(tour_map(cities, tiles=tiles, labelled=True)))
            chart(figure, f"stops-{tiles}", MAP_HEIGHT)
        if cities.geographic:
            st.caption("Latitude and longitude give straight lines, not roads. For road distances, upload a matrix.")
        links.write(PAGE, job.request if job else request)
        prepare(PAGE, request)


def _job_on(cities: Instance | None) -> Job | None:
    """The page's job, if it is for these stops. A route that an earlier version saved may have had another budget."""
    job = session.current(PAGE)
    if not (job and cities):
        return None
    return session.job_for(PAGE, replace(job.request, plan=replace(job.request.plan, instances=(cities,))))


def _introduction() -> None:
    st.header("A short route through your stops", anchor=False)
    st.markdown(
        "1. **Upload** a spreadsheet with a row for each stop, or paste its rows.\n"
        "2. Choose a round trip or an open path, and where it starts.\n"
        "3. Press **Run**. You get your own spreadsheet back in visiting order, and a guarantee of how far from the "
        "shortest possible route it can be."
    )
