"""Following a job: its progress, Stop, and redrawing while it runs."""

import math
import time
from collections.abc import Callable

import streamlit as st

from tspdash.analysis.request import Request
from tspdash.limits import limits
from tspdash.runs.origin import usable_cores
from tspdash.server.job import Job
from tspdash.server.precompile import precompiler
from tspdash.ui import session
from tspdash.ui.compat.reruns import draw_every
from tspdash.ui.widgets import text
from tspdash.workflows.steps import Race

COMPILING = "Compiling what this needs. It is kept for next time."
ENDING_SECONDS = 0.6
FEW_CORES, SLOW_TICK_SECONDS = 2, 0.5  # each tick takes the browser a tenth of a second from the solvers' cores


def follow(page: str, draw: Callable[[Job], None]) -> None:
    """Draw the page's job, if it has one: at every tick while it runs, under a progress bar, and once it is over."""
    job = session.current(page)
    ticking = bool(job and job.racing)
    tick = max(limits().tick_seconds, SLOW_TICK_SECONDS * (usable_cores() <= FEW_CORES))

    def view() -> None:
        job = session.current(page)
        # Only a run of the whole page ends the ticks, or drops a result whose link has been revoked.
        if ticking != bool(job and job.racing) or (job and session.is_gone(job)):
            st.rerun()
        # What is drawn keeps its place when the bar goes, or its charts would be mounted anew.
        bar, place = st.empty(), job.place if job and ticking else 0
        if job and ticking:
            job.seen = time.monotonic()
            with bar.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.progress(job.progress[2], _status(job, place))
                st.button("Stop", f"{page}-stop", on_click=session.stop, args=[page], icon=":material/stop:")
        # The end is shown the moment that it comes, and no frame is drawn just before it.
        if job and ticking and not place and _seconds_left(job) < ENDING_SECONDS and _ends_soon(page, job):
            st.rerun()
        # In a full class most visitors are waiting, and their empty charts would slow the solvers down.
        if job and (not place or job.result.begun):
            draw(job)

    draw_every(tick if ticking else None, view)


def _seconds_left(job: Job) -> float:
    """Of its runs, if it has every core. Infinite if its budget doesn't tell."""
    return (1 - job.progress[2]) * seconds_in_all(job.request)


def seconds_in_all(request: Request) -> float:
    plan = request.plan
    return (plan.cpu_seconds or math.inf) / min(usable_cores(), len(plan))


def _ends_soon(page: str, job: Job) -> bool:
    deadline = time.monotonic() + ENDING_SECONDS
    # Looking at the session lets a click interrupt the wait.
    while job.racing and session.current(page) is job and time.monotonic() < deadline:
        time.sleep(0.01)
    return not job.racing


def _status(job: Job, place: int) -> str:
    if precompiler.awaited:
        return COMPILING
    if place:
        return f"Waiting for a free core: number {place} in the queue"
    step = job.step
    return text.literal(f"{step.title}: {job.status}" if isinstance(step, Race) and step.name else job.status)


def poll(ready: Callable[[], bool], message: str = "") -> None:
    """Show a status line until some work is `ready`, and then, be it at once, draw the page again."""

    def look() -> None:
        if ready():
            st.rerun()
        if line := COMPILING if precompiler.awaited else message:
            st.caption(f":material/hourglass_top: {line}")

    draw_every(2 * limits().tick_seconds, look)
