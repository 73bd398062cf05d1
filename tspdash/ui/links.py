"""Keeps a page and the browser's address in step."""

from dataclasses import replace

import streamlit as st

from tspdash.analysis.request import Request
from tspdash.analysis.result import Result
from tspdash.errors import InputError
from tspdash.limits import limits
from tspdash.server.address import Query, own_parts, query_of, request_of
from tspdash.server.job import Job
from tspdash.solvers.missing import MissingSolver
from tspdash.solvers.outside.entry import outside_kind
from tspdash.storage.history import is_shared, open_shared
from tspdash.ui import session
from tspdash.ui.shell import page_named


class ViewOnly(Exception):
    """A share link's result has entries from outside. No page can edit or run those, so it is only shown."""

    def __init__(self, job: Job) -> None:
        self.job = job


def only_outside_missing(request: Request) -> bool:
    """Whether every solver that can't be run here is an entry from outside."""
    return all(outside_kind(solver) for solver in request.plan.solvers if isinstance(solver, MissingSolver))


def page_for(request: Request) -> str:
    """The page that can edit a request. Compare takes what Study can't: it varies two parameters on one instance."""
    if request.workflow == "route":
        return "route"
    study = request.whole_study
    fits = study and len(request.plan.instances) == 1 and len(study.names) <= 2
    return "study" if fits or request.workflow in ("budgets", "tune", "ablation") else "compare"


def opened(page: str) -> Request | None:
    """The settings that the page should take, on the one run in which there are any.

    They come from another page, from the address, or from a job that was there before a reload. Results that exist
    already become the page's job. A bad link raises InputError until it is dismissed.
    """
    request = st.session_state.pop(f"{page}-sent", None)
    if request is None and not st.session_state.get(f"{page}-opened"):
        request = _from_address(page, own_parts(_query()))
    if request:
        session.recall(page, request)
    st.session_state[f"{page}-opened"] = True
    return request


def dismiss() -> None:
    """Go on without a bad link."""
    st.query_params.clear()


def write(page: str, request: Request | None) -> None:
    """Put the settings in the address. Uploaded cities stay out of it, unless they came by a share link."""
    if request and (query := query_for(page, request) or {}) != own_parts(_query()):
        st.query_params.from_dict(query)


def query_for(page: str, request: Request) -> Query | None:
    """That of the share link that brought these very settings, or else one that holds them, unless it is a route."""
    token, received = st.session_state.get(f"{page}-received", (None, None))
    valid = received == request.hash and is_shared(session.service().store, token)
    return {"share": [token]} if valid else None if page == "route" else query_of(request)


def send(request: Request) -> None:
    """Switch to the page for these settings."""
    st.session_state[f"{page_for(request)}-sent"] = request
    st.switch_page(page_named(page_for(request)))


def put_on_page(result: Result, record: str | None = None) -> Request:
    """Make a saved result the job of the page that can edit it, and return the settings for that page."""
    page = page_for(result.request)
    as_saved = page in ("study", result.request.workflow)
    if not as_saved:  # Compare shows any runs as a plain comparison
        result = replace(result, request=Request(result.plan), stages=result.stages[:1])
    if result.begun and not ((job := session.current(page)) and job.racing):
        session.show(page, result, record if as_saved else None).copy_of = record
    return result.request


def _query() -> Query:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def _from_address(page: str, query: Query) -> Request | None:
    if "share" in query:
        return _from_share(page, query)
    if query and page != "route":
        return request_of(query, limits(), study=page == "study")
    job = session.current(page) or next(iter(session.service().under_way(session.where(page))), None)
    return job.request if job else None


def _from_share(asked: str, query: Query) -> Request:
    token, *more = query["share"]
    if more or len(query) > 1:
        raise InputError("A share link has one share part and nothing else.")
    viewed, job = st.session_state.get("viewed-share", (None, None))
    if viewed == token and is_shared(session.service().store, token):
        raise ViewOnly(job)
    result = open_shared(session.service().store, token)
    result.plan.check(limits())
    if any(isinstance(solver, MissingSolver) for solver in result.plan.solvers) and only_outside_missing(
        result.request
    ):
        st.session_state["viewed-share"] = token, (job := Job(result))
        raise ViewOnly(job)
    result.plan.check_solvers()  # one may have been removed since the link was made
    page = page_for(result.request)
    own = session.job_for(page, result.request)  # before a reload, the viewer may have run it too
    request = result.request if own and own.saver.record else put_on_page(result)
    st.session_state[f"{page}-received"] = token, request.hash
    if page != asked:
        send(request)
    return request
