"""The Share button: the address itself for samples and generators, and a link that can be revoked for the rest."""

import math
from urllib.parse import urlsplit

import streamlit as st

from tspdash.analysis.renaming import renamed, same_race
from tspdash.analysis.request import Request
from tspdash.analysis.result import Result
from tspdash.limits import limits
from tspdash.server.address import Query, link_from
from tspdash.storage.history import Listing
from tspdash.ui import links, session
from tspdash.ui.compat.sessions import browser_address
from tspdash.ui.widgets import text


def share_button(page: str, request: Request) -> None:
    popover = st.popover("Share", icon=":material/share:", key=f"{page}-share", on_change="rerun")
    if not popover.open:
        return
    with popover, text.input_errors():
        job, query = session.job_for(page, request), links.query_for(page, request)
        if query and not ("share" in query and session.history().links_to(request.plan.instances)):
            st.write("Anyone who opens this link sees the same cities, solvers, budget and seeds.")
            show_link(page, query)
        if job:
            result, record = job.result, job.saver.record
        elif (job := session.current(page)) and same_race(job.request, request):
            result, record = renamed(job.result, request), _copies().get((request.hash, len(job.result.runs)))
        else:
            result, record = Result.of(request), getattr(session.history().find(request), "id", None)
        share_panel(result, record, offered=not query)


def _copies() -> dict[tuple[str, int], str]:
    """The experiments that were saved in order to be shared, by their request and their number of runs."""
    return st.session_state.setdefault("shared-copies", {})


def share_panel(result: Result, record: str | None, offered: bool = True) -> None:
    """Every live link to these cities, each with Revoke, and the offer of one for this experiment."""
    history = session.history()
    live = history.links_to(result.plan.instances)
    for listing in sorted(live, key=lambda listing: listing.id != record):
        published(listing, listing.id == record)
    if live and limits().expiry_days < math.inf:
        st.caption(f"A link expires {limits().expiry_days:g} days after you last ran or shared its experiment.")
    if offered and record not in [listing.id for listing in live] and offer(result.request):
        session.service().check_links(result.plan.instances)
        if not (record and history.listing(record)):
            record = _copies()[result.request.hash, len(result.runs)] = history.add(result)
        history.share(record)
        st.rerun()


def offer(request: Request) -> bool:
    """Say what a share link would publish. True if the user then asks for it."""
    st.write("**Anyone who has the link will see:**")
    for instance in request.plan.instances:
        numbers = "coordinates" if instance.matrix is None else "distances"
        what = f"names and {numbers}" if instance.names else numbers
        st.write(f"- the {what} of the {instance.n:,} cities in {text.literal(instance.name)}, and that title")
    st.write("- the route" if request.workflow == "route" else "- the solvers, their settings and the results")
    st.caption("Your file's other columns stay private. You can revoke the link, but not a copy that someone has made.")
    return st.button("Create link", type="primary", key="create-link")


def published(listing: Listing, this_one: bool) -> None:
    what = "these cities and results" if this_one else f"these cities, in “{text.literal(listing.title)}”"
    st.write(f"Anyone who has this link can see {what}.")
    show_link(listing.kind, {"share": [str(listing.token)]})
    if st.button("Revoke link", icon=":material/link_off:", key=f"{listing.id}-revoke"):
        session.history().revoke(listing.id)
        st.rerun()


def show_link(page: str, query: Query) -> None:
    here = browser_address()
    st.code(link_from(here, st.get_option("server.baseUrlPath"), page, query), language=None, wrap_lines=True)
    if urlsplit(here).hostname in ("localhost", "127.0.0.1", "::1"):
        st.caption("This address works only on this computer. To reach others, host the app or use a tunnel.")
