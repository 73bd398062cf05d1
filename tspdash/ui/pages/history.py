"""The History page: this browser's experiments, and its best result on each instance."""

import math
from datetime import UTC, datetime, timedelta

import pandas as pd
import streamlit as st

from tspdash.analysis.reference import NOISE, Reference
from tspdash.analysis.request import MAX_TITLE
from tspdash.analysis.text import length_text
from tspdash.errors import InputError
from tspdash.limits import limits
from tspdash.server.job import Job
from tspdash.solvers.missing import MissingSolver
from tspdash.storage.file import exported, loads, suffix_for
from tspdash.storage.history import IMPORTED, Best, History, Listing
from tspdash.ui import hosting, links, session
from tspdash.ui.compat.sessions import drop_uploads
from tspdash.ui.results.saved import show_saved
from tspdash.ui.results.view import View
from tspdash.ui.widgets import share, text
from tspdash.ui.widgets.downloads import download_button, file_name
from tspdash.ui.widgets.progress import follow
from tspdash.ui.widgets.table import table_html

PAGE = "history"
ROWS = 10
KINDS = {IMPORTED: "Opened from a file", "tune": "Tuning"}


def page() -> None:
    st.header("History", anchor=False)
    with text.input_errors():
        history = session.history()
        # The address names the open experiment, so that a reload keeps it. Only its owner can open it.
        if listing := history.listing(st.query_params.get("open", "")):
            return show_experiment(history, listing)
        choose(None)
        show_overview(history, history.listings())
    open_file()


def show_overview(history: History, listings: list[Listing]) -> None:
    days = limits().expiry_days
    expiry = (
        f" This host deletes an experiment {days:g} days after it was last run or shared." if days < math.inf else ""
    )
    st.caption(f"What you have run in this browser. Nobody else sees it unless you share it.{expiry}")
    if not listings:
        st.info("Nothing here yet. Whatever you run is saved as it goes.", icon=":material/history:")
        return
    experiments, best = st.tabs(["Experiments", "Best results"], key="history-tab", on_change="rerun")
    if best.open:
        with best:
            show_best(history)
        return
    with experiments:
        rows, pages = st.container(gap="xsmall"), math.ceil(len(listings) / ROWS)
        first = ROWS * (st.pagination(pages, key=f"history-page-{pages}") - 1) if pages > 1 else 0
        for listing in listings[first : first + ROWS]:
            with rows.container(border=True, horizontal=True, vertical_alignment="center", key=f"entry-{listing.id}"):
                heading(listing)
                with st.container(horizontal=True, width="content", gap="xsmall"):
                    st.button("Open", key=f"{listing.id}-open", on_click=choose, args=(listing.id,))
                    actions(history, listing)


def choose(record: str | None) -> None:
    session.clear(PAGE)
    if st.query_params.get("open") != record:
        st.query_params.from_dict({"open": record} if record else {})


def heading(listing: Listing) -> None:
    zone = timedelta(minutes=-(st.context.timezone_offset or 0))
    runs = f"{listing.size:,}" if listing.finished == listing.size else f"{listing.finished:,} of {listing.size:,}"
    facts = [
        KINDS.get(listing.kind, listing.kind.title()),
        f"{runs} {'run' if listing.size == 1 else 'runs'}",
        f"{datetime.fromtimestamp(listing.used, UTC) + zone:%d %b %Y, %H:%M}",
    ]
    with st.container(gap=None):
        st.markdown(f"**{text.literal(listing.title)}**")
        text.caption(" · ".join(facts + ["shared by link"] * bool(listing.token)))


def actions(history: History, listing: Listing) -> None:
    st.button("Rename", key=f"{listing.id}-rename", on_click=ask, args=[("rename", listing.id)])
    suffix = suffix_for(history.size(listing.id) if limits().hosted else 0, limits())
    download_button(
        "Export",
        lambda: exported(history.open(listing.id), suffix, limits()),
        file_name(listing.title, suffix),
        cities=(),
        key=f"{listing.id}-export",
        help="One JSON file with every run, and the cities without your table's other columns.",
    )
    st.button("Delete", key=f"{listing.id}-delete", on_click=ask, args=[("delete", listing.id)])
    for name, dialog in ("rename", rename), ("delete", delete):
        if st.session_state.get("history-dialog") == (name, listing.id):
            dialog(listing)


def ask(dialog: tuple[str, str] | None = None) -> None:
    """Open a dialog about an experiment, or close it. It outlasts a redraw of the page, as at the end of a job."""
    st.session_state["history-dialog"] = dialog


@st.dialog("Rename the experiment", on_dismiss=ask)
def rename(listing: Listing) -> None:
    with st.form("history-rename", border=False), text.input_errors():
        title = st.text_input("Name", listing.title, max_chars=MAX_TITLE)
        if st.form_submit_button("Save", type="primary"):
            session.service().rename(session.owner(), listing.id, title)
            ask()
            st.rerun()


@st.dialog("Delete the experiment?", on_dismiss=ask)
def delete(listing: Listing) -> None:
    st.markdown(f"**{text.literal(listing.title)}**")
    st.write("This also deletes its share link, and its runs and cities unless another experiment uses them.")
    if st.button("Delete for good", type="primary"):
        with text.input_errors():
            session.service().delete(session.owner(), listing.id)
            ask()
            st.rerun()


def show_experiment(history: History, listing: Listing) -> None:
    st.button("All experiments", icon=":material/arrow_back:", type="tertiary", on_click=choose, args=(None,))
    if not (job := session.current(PAGE)) or job.saver.record != listing.id:
        job = session.show(PAGE, history.open(listing.id), listing.id)
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        heading(listing)
        with st.container(horizontal=True, width="content", gap="xsmall"):
            take_further(job)
            actions(history, listing)
    follow(PAGE, show_job)


def show_job(job: Job) -> None:
    show_saved(View.of(PAGE, job, f"history-{job.saver.record}"))


def take_further(job: Job) -> None:
    runnable = not any(isinstance(solver, MissingSolver) for solver in job.request.plan.solvers)
    label = f"Edit in {links.page_for(job.request).title()}"
    if runnable and st.button(label, help="Change the settings, add runs, or finish what was stopped."):
        links.send(links.put_on_page(job.result, job.saver.record))
    with st.popover("Share", key="history-share"):
        share.share_panel(job.result, job.saver.record, offered=links.only_outside_missing(job.request))


def show_best(history: History) -> None:
    rows = [
        {
            "Cities": best.instance,
            "Count": f"{best.n:,}",
            "Shortest length": length_text(best.length),
            "Standing": standing(best),
            "Solver": best.solver,
            "Seed": str(best.seed),
            "Experiment": best.title,
        }
        for best in history.best_results()
    ]
    if rows:
        st.html(table_html(pd.DataFrame(rows), "Best results"))
    else:
        st.caption("No run has found a tour yet.")


def standing(best: Best) -> str:
    known = best.optimum is not None and best.optimum <= best.length * (1 + NOISE)
    return Reference(best.optimum or 0, "optimum").describe(best.length) if known else "no published optimum"


def open_file() -> None:
    # A new key empties the uploader, so that a file is taken once and then leaves the server's memory.
    count = st.session_state.setdefault("history-files", 0)
    most = hosting.upload_megabytes(limits().experiment_bytes)
    file = st.file_uploader("Open an exported experiment", key=f"history-file-{count}", max_upload_size=most)
    if note := limits().upload_note(limits().experiment_bytes):
        text.caption(note)
    if file is None:
        return
    with text.input_errors():
        with hosting.reading():
            result = loads(file.getvalue(), limits(), title=file.name.removesuffix(".gz").removesuffix(".json"))
        try:
            choose(session.history().add(result, imported=True))
        except InputError as error:
            text.warning(f"This experiment can be shown, but not saved. {error}")
            return show_job(Job(result))
        st.session_state["history-files"] = count + 1
        drop_uploads(file)
        st.rerun()
