"""The buttons that lead from a result to the next question."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial

import streamlit as st

from tspdash.analysis import follow_ups
from tspdash.analysis.request import Request
from tspdash.errors import InputError
from tspdash.limits import limits
from tspdash.solvers.missing import MissingSolver
from tspdash.ui import links, session
from tspdash.ui.results.view import View
from tspdash.ui.widgets import text


def offer(view: View, leave_out: Collection[str] = ()) -> None:
    """Within a horizontal container. `leave_out` names the workflows not to offer."""
    result = view.result
    if not result.runs or any(isinstance(solver, MissingSolver) for solver in result.plan.solvers):
        return
    button = partial(_button, view)
    if "budgets" not in leave_out:
        help = "Run every entry at shorter budgets too, and see who leads where."
        button("At what budget?", "timer", help, partial(follow_ups.budget_sweep, result))
    if "tune" not in leave_out and any(type(solver).model_fields for solver in result.plan.solvers):
        one = len(result.request.start_plan.solvers) == 1
        label = "Tune for me" if one else "Tune all, then race"
        help = (
            "Search for a better setting." if one else "Give each entry the same time to be tuned in, and race again."
        )
        button(label, "tune", help, partial(follow_ups.tuning, result, limits()), run=False)
    source = view.whole if view.whole and view.whole.request.tuning else result
    pairs = [] if "ablation" in leave_out else view.kept("ablations", lambda: follow_ups.ablations(source))
    for request in pairs:
        start, end = request.plan.solvers
        help = text.literal(f"Go from {start.spec} to {end.spec} a parameter at a time, and see what each gains.")
        label = f"Why? ({text.literal(start.title)})" if len(pairs) > 1 else "Why?"
        button(label, "stairs", help, partial(lambda same: same, request))


def _button(view: View, label: str, icon: str, help: str, make: Callable[[], Request], run: bool = True) -> None:
    if not st.button(label, f"{view.key}-{label}", help, icon=f":material/{icon}:"):
        return
    with text.input_errors():
        request, job = make(), session.current("study")
        # A job under way there is stopped only by Run. Where a host refuses, the page says why beside the settings.
        if run and not (job and job.racing):
            with suppress(InputError):
                session.start("study", request)
        links.send(request)
