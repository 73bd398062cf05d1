"""The choice to go by way of other stops, for a matrix that lacks some roads."""

import streamlit as st

from tspdash.analysis.route import dead_ends
from tspdash.problem.instance import Instance
from tspdash.problem.metrics import SHORTEST_PATH
from tspdash.ui import session
from tspdash.ui.memo import kept
from tspdash.ui.widgets import text

DETOURS = "Go by way of other stops"
OFFER = f"Choose “{DETOURS}” to let a route pass a stop again."
HELP = "Where there is no direct road, or a longer one, a leg takes the shortest way. A stop may then be passed again."


def roads_metric(cities: Instance, metric: str | None, key: str) -> str | None:
    """The metric that the user chooses for a matrix, in place of this one."""
    chosen = (metric or cities.metric) == SHORTEST_PATH
    if not (chosen or cities.lacks_roads):
        return metric
    if st.checkbox(DETOURS, chosen, key=f"{key}-detours", help=HELP):
        return SHORTEST_PATH
    return "matrix" if cities.metric == SHORTEST_PATH else None


def with_ways_found(cities: Instance) -> Instance:
    """Finding the shortest ways counts as reading the file, against a visitor's allowance."""
    if cities.roads:
        busy = st.spinner("Finding the shortest ways. Clear the box to stop.", show_time=True)
        with busy, session.service().allowances.spent(session.owner()):
            cities.measure_all()
    return cities


def warn_of_dead_ends(cities: Instance) -> None:
    if reason := kept(cities, "dead ends", None, lambda: dead_ends(cities) or ""):
        text.warning(f"{reason} {OFFER}")
