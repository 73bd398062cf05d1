"""An experiment on the page: the verdict and the leaderboard, with the rest in tabs."""

from typing import Any

import streamlit as st

from tspdash.analysis.results import best_runs
from tspdash.experiments.experiment import Experiment
from tspdash.ui import session, text
from tspdash.ui.progress import wait_for
from tspdash.ui.results import exports, race, replay, statistics
from tspdash.ui.results.view import View

TABS = {"Race": race.show, "Replay": replay.show, "Statistics": statistics.show, "Export": exports.show}


def show_results(experiment: Experiment, key: str, live: bool = False, earlier: Experiment | None = None) -> None:
    """While `live` there is no verdict, since one read off a race under way would mislead.

    The curves of `earlier` entries that have since been changed stay in view.
    """
    pending = not live and bounds_pending(experiment)
    view = View(experiment, key, {} if live else bounds_so_far(experiment), live, earlier)
    with st.container(gap="xsmall"):
        for notice in experiment.notices:
            text.warning(notice)
        if not live:
            statistics.leaderboard(view)
        if pending:
            wait_for(lambda: not bounds_pending(experiment), lambda: "Working out how far from optimal these can be.")
    for tab, show in zip(st.tabs(list(TABS), key=f"{key}-tab", on_change="rerun"), TABS.values(), strict=True):
        if tab.open:
            with tab, text.input_errors():
                if live and show is not race.show:
                    st.caption("This fills in when the runs have ended.")
                else:
                    show(view)


def bounds_so_far(experiment: Experiment) -> dict[str, Any]:
    """For each instance with a tour but no known optimum, its lower bound so far. Asking keeps that work going."""
    bounds = {}
    for place, instance in enumerate(experiment.plan.instances):
        if instance.optimum is None and (runs := list(filter(None, best_runs(experiment, place)))):
            bounds[instance.digest] = session.bound_for(instance, min(runs, key=lambda run: run.length).tour)
    return bounds


def bounds_pending(experiment: Experiment) -> bool:
    asked = bounds_so_far(experiment)
    return any(session.bound_pending(instance) for instance in experiment.plan.instances if instance.digest in asked)
