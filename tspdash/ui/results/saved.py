"""A result of any workflow, away from the page that made it."""

import streamlit as st

from tspdash.ui.results.answers import show_answer
from tspdash.ui.results.comparison import show_results
from tspdash.ui.results.route import show_route
from tspdash.ui.results.study import show_study
from tspdash.ui.results.view import View


def show_saved(view: View) -> None:
    """Each is shown as on that page."""
    result = view.result
    if not result.begun and not result.notices:
        st.info("This experiment has no runs yet.")
    elif result.request.workflow == "route":
        show_route(view)
    elif result.answer:
        show_answer(view)
    else:
        (show_study if result.request.whole_study else show_results)(view)
