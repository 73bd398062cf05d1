"""What the pages with settings on the left and results on the right have in common."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from tspdash.analysis.renaming import same_race
from tspdash.analysis.request import Request
from tspdash.analysis.text import seconds_text
from tspdash.errors import InputError
from tspdash.limits import limits
from tspdash.outputs.figures.maps import tour_map
from tspdash.problem.instance import Instance
from tspdash.runs.estimate import on_the_clock
from tspdash.server import chores
from tspdash.server.job import Job
from tspdash.server.work import overrun_warning
from tspdash.ui import links, session
from tspdash.ui.compat.reruns import uninterrupted
from tspdash.ui.memo import kept
from tspdash.ui.widgets import text
from tspdash.ui.widgets.chart import chart, to_json
from tspdash.ui.widgets.progress import poll
from tspdash.ui.widgets.share import share_button

COLUMNS = [3, 7.4]


@dataclass
class Bench:
    """One visitor's settings on one page."""

    page: str
    start: Request  # what the widgets began with
    edition: int = 0  # new keys make the widgets begin again
    problem: str = ""  # why the last start was refused
    waiting: Request | None = None  # an example that would stop the running job
    warning: str = ""  # that the job would reach a host's cap
    timing: bool = False  # the line under Run is waiting for an estimate

    def key(self, name: str) -> str:
        return f"{self.page}-{self.edition}-{name}"

    @uninterrupted()
    def load(self, request: Request) -> None:
        forget(self.key(""))
        self.start, self.edition = request, self.edition + 1

    def open(self) -> None:
        if request := came_with(self.page):
            self.load(request)

    def run(self, request: Request, fresh: bool = False) -> None:
        self.waiting = None
        plan = request.plan
        if limits().hosted and not (plan.cpu_seconds or request.tuning):  # only a trial can warn of the cap
            session.order("trial", plan.hash, partial(chores.trial, plan, session.owner()))
        try:
            session.start(self.page, request, fresh)
        except InputError as error:
            self.problem = str(error)

    @uninterrupted()
    def load_and_run(self, request: Request) -> None:
        self.run(request)
        self.load(request)
        session.forget_earlier(self.page)

    def open_example(self, request: Request) -> None:
        """At once, unless that would stop a job."""
        job = session.current(self.page)
        if job and job.racing and job.request.hash != request.hash:
            self.waiting = request
        else:
            self.load_and_run(request)

    def _ask_to_stop(self, request: Request) -> None:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown("Opening the example stops the runs under way. History keeps those that are done.")
            st.button("Open the example", on_click=self.load_and_run, args=[request], type="primary")
            st.button("Not now", on_click=setattr, args=[self, "waiting", None])

    def remark(self, message: str = "") -> None:
        """Why Run was refused, or else a message. It always takes a place, so that the charts below keep their zoom."""
        with st.empty():
            if self.problem:
                text.error(self.problem)
            elif self.waiting and (job := session.current(self.page)) and job.racing:
                self._ask_to_stop(self.waiting)
            elif self.warning:
                text.warning(self.warning)
            elif message:
                st.markdown(text.literal(message))
        self.problem = self.warning = ""

    def offer_afresh(self, job: Job, request: Request) -> None:
        if not job.racing and job.result.reused and st.button("Run afresh", help="Compute the saved runs again."):
            self.run(request, fresh=True)
            st.rerun()

    def heading(
        self, title: str, request: Request | None, examples: Iterable[str], pick: Callable[[str], None]
    ) -> None:
        key, icon = f"{self.page}-examples", ":material/school:"
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.header(text.literal(title), anchor=False, width="stretch")
            with st.container(horizontal=True, gap="xsmall", width="content", wrap=False):
                st.menu_button("Examples", examples, key=key, icon=icon, on_click=lambda: pick(st.session_state[key]))
                if request:
                    share_button(self.page, request)

    def say_changed(self, job: Job) -> None:
        """In place of results that other settings produced."""
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            if job.racing:
                what = "Runs with other settings are still going. **Run** stops them, and starts with these."
            else:
                what = "The settings have changed. Press **Run** for results with these."
            st.markdown(what, width="stretch")
            st.button(
                "Back to those settings" if job.racing else "Undo changes", on_click=self.load, args=[job.request]
            )

    def measured_time(self, request: Request, further_runs: int = 0) -> str:
        """For the line under Run, where the budget doesn't say how long the runs take."""
        plan = request.plan
        if plan.cpu_seconds:
            return ""
        job = session.current(self.page) if has_job(self.page, request) else None
        order = session.chore("trial" if job else "preparation", plan.hash)
        tried = bool(order and order.closed.is_set())  # asked first, or an estimate that comes now would be missed
        if estimates := chores.estimates(plan, session.service().scheduler, order):
            if not job or job.racing:  # a study's check has a cap of its own
                self.warning = overrun_warning(estimates, len(plan) + further_runs * (not request.studies), limits())
            seconds, at_least = on_the_clock(estimates, len(plan) + further_runs)
            rounded = seconds_text(max(float(f"{seconds:.2g}"), 1))
            return f"{'At least' if at_least else 'About'} {rounded} in all, going by a trial."
        self.timing = not tried and bool(order or not job)
        return "Timing a trial…" * self.timing

    def close(self, request: Request | None) -> None:
        """Once the page is on screen: put its settings in the address, and get ready for Run."""
        links.write(self.page, request)
        awaited, self.timing = self.timing, False
        prepare(self.page, request, awaited)
        if request and awaited and has_job(self.page, request) and (trial := session.chore("trial", request.plan.hash)):
            poll(trial.closed.is_set)


def came_with(page: str) -> Request | None:
    """The settings that the visitor has just arrived with. A bad link ends the page with its message."""
    try:
        return links.opened(page)
    except InputError as error:
        text.error(str(error))
        st.button("Start without the link", on_click=links.dismiss)
    except links.ViewOnly as shared:
        _show_only(shared.job)
    st.stop()


def forget(prefix: str) -> None:
    """The state of the widgets whose keys begin so."""
    for key in [key for key in st.session_state if str(key).startswith(prefix)]:
        del st.session_state[key]


def _show_only(job: Job) -> None:
    from tspdash.ui.results.saved import show_saved
    from tspdash.ui.results.view import View

    st.header(text.literal(job.request.title), anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Some of these entries were raced from a script, so the result can be read here but not run again.")
        st.button("Start a race of your own", on_click=links.dismiss)
    show_saved(View.of("shared", job))


def has_job(page: str, request: Request) -> bool:
    """Whether the page's job is this race, under any names for its entries."""
    job = session.current(page)
    return bool(job and same_race(job.request, request))


def prepare(page: str, request: Request | None, awaited: bool = False) -> None:
    """Have new settings compiled and timed before Run is pressed. If that is `awaited`, draw again at its end."""
    if request and not has_job(page, request):
        order = session.order(
            "preparation", request.plan.hash, partial(chores.preparation, request.plan, session.owner())
        )
        if awaited:
            poll(order.closed.is_set)
    elif request and request.plan.cpu_seconds and (needless := session.chore("preparation", request.plan.hash)):
        session.service().scheduler.stop(needless)  # on a busy host these would pile up behind their own jobs


def run_bar(cost: str, ready: bool, problems: Sequence[str] = ()) -> bool:
    """Run, and what it will cost or the first of the `problems` that disable it. True when it has been pressed."""
    with st.container(key="run-bar", gap="xxsmall"):
        # A button's own value is lost if a tick redraws the page at that very moment; a callback's note is not.
        note = partial(st.session_state.update, run_pressed=True)
        st.button(
            "Run", icon=":material/play_arrow:", type="primary", width="stretch", disabled=not ready, on_click=note
        )
        if problems and not ready:
            st.markdown(f":small[:red[{text.literal(problems[0])}]]")
        else:
            text.caption(cost or "Choose some cities first.")
    return st.session_state.pop("run_pressed", False) and ready


def cities_map(cities: Instance) -> None:
    chart(kept(cities, "map", None, lambda: to_json(tour_map(cities))), "cities", 470)
