"""Each tab's caps, the service that goes with them, and what gives way when a host is short of memory."""

import math
import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any
from weakref import WeakSet

import streamlit as st

from tspdash.cache import shared
from tspdash.limits import HOSTED, LOCAL, MB, Limits, ask_with, limits
from tspdash.paths import home
from tspdash.room import drop_library_pages, keep_heap_small, room
from tspdash.runs.executors import Workers, in_thread
from tspdash.server.access import SETTING, forced, is_local
from tspdash.server.precompile import precompiler
from tspdash.server.scheduler import Scheduler
from tspdash.server.service import Service
from tspdash.server.weight import weight
from tspdash.server.work import working
from tspdash.storage.store import Store
from tspdash.ui import compat, memo
from tspdash.ui.compat import sessions
from tspdash.ui.widgets import text

HELD_BYTES = 70 * MB  # what all visitors may keep however short memory is: the largest matrix, and its runs' copy
READING_BYTES = 80 * MB  # for any file within the caps; a matrix claims more when its size is known
IDLE_SECONDS = 3.0  # distances that no run has asked for in this time are the first to go
DROPPED = (
    "This host ran short of memory, so it closed the largest work that it had open, which was yours. "
    "History keeps the runs that were done."
)

_starting = threading.Lock()
_dropped: WeakSet[Any] = WeakSet()  # the sessions of the tabs that have yet to let go of their state


def service() -> Service:
    """A local user and capped visitors have one each, on the same store and the same cores."""
    caps = limits()
    with _starting:
        return _service(home(), caps)


def begin() -> None:
    """Call before any page."""
    ask_with(_caps_of_this_tab)
    if "caps" not in st.session_state:
        st.session_state.caps = _caps_for_request()
    if st.session_state.caps.hosted:
        _let_go_if_told()
        service()
        room.make_room()
    _limit_uploads()


@contextmanager
def reading(data: bytes = b"") -> Iterator[None]:
    """Around the reading of a visitor's file, or of rows that were read before."""
    if not limits().hosted:
        yield
        return
    packed = data.startswith((b"PK", b"\x1f\x8b"))
    nbytes = min(len(data) * (200 if packed else 20), READING_BYTES)
    with service().allowances.spent(st.session_state.visitor.owner), room.claimed(nbytes):
        yield


def upload_megabytes(nbytes: float) -> int:
    """For an uploader, which then turns a larger file away in the browser."""
    return math.ceil(min(nbytes / MB, _configured_upload()))


def _caps_of_this_tab() -> Limits:
    return st.session_state.get("caps", LOCAL) if sessions.in_a_page() else LOCAL


def _caps_for_request() -> Limits:
    secrets: Any = st.secrets if st.secrets.load_if_toml_exists() else {}
    # Streamlit passes only text and numbers on to the environment, so `true` has to be read from the secrets.
    setting = forced(secrets.get(SETTING, os.environ.get(SETTING)))
    if setting is not None:
        return replace(HOSTED, all_expire=True) if setting else LOCAL
    local = is_local(st.get_option("server.address"), st.get_option("server.port"), st.context.headers)
    return LOCAL if local else HOSTED


def _limit_uploads() -> None:
    """A visitor's own uploaders have the host's limit even while a local user needs a higher one."""
    local = not limits().hosted or any(tab.connected and tab.state.get("caps") == LOCAL for tab in sessions.tabs())
    sessions.limit_uploads(upload_megabytes((LOCAL if local else HOSTED).experiment_bytes))


@cache
def _configured_upload() -> int:
    return st.get_option("server.maxUploadSize")


@cache
def _scheduler() -> Scheduler:
    return Scheduler(Workers())


@cache  # not Streamlit's cache, which any visitor can clear
def _service(folder: Path, caps: Limits) -> Service:
    compat.configure(caps)
    sessions.keep_downloads()
    started = Service(Store(limits=caps), caps, _scheduler())
    if caps.hosted:
        keep_heap_small()
        sessions.admit_uploads(partial(in_thread, _read_upload, caps))
        room.reliefs = [
            precompiler.give_way,
            drop_library_pages,
            partial(shared.shrink, caps.cache_bytes, IDLE_SECONDS),
            partial(_drop_what_can_be_had_again, started),
            partial(_drop_heaviest_visitor, started),
            partial(shared.shrink, 0),
        ]
    return started


def _read_upload(caps: Limits, nbytes: int, read: Callable[[], bytes]) -> bytes:
    with working(caps, nbytes):
        return read()


def _drop_what_can_be_had_again(host: Service) -> None:
    """The store has the results that are kept for a reload, and figures can be drawn again."""
    from tspdash.runs.processes import pool

    pool.end_idle()
    host.forget_ended()
    memo.clear()
    if closed := [tab for tab in _visitors_tabs() if not tab.connected]:
        for tab in closed:
            _withdraw_chores(host, tab)
            tab.close()
        _wait_until(lambda: all(tab.connected for tab in _visitors_tabs()))


def _drop_heaviest_visitor(host: Service) -> bool:
    weights = _weights(host)
    if sum(weights.values()) <= HELD_BYTES:
        return False
    owner = max(weights, key=weights.__getitem__)
    host.drop(owner, HOSTED.refusal("The job was stopped, since this host ran short of memory."))
    tabs = [tab for tab in _visitors_tabs() if _owner(tab) == owner]
    _dropped.update(tab.session for tab in tabs)
    for tab in tabs:
        _withdraw_chores(host, tab)
        tab.run_again() if tab.connected else tab.close()
    _wait_until(lambda: not any(tab.connected and tab.session in _dropped for tab in tabs) and not host.jobs(owner))
    return True


def _withdraw_chores(host: Service, tab: sessions.Tab) -> None:
    """On a busy host they wait long for a core, and keep their cities meanwhile."""
    for key, value in tab.state.items():
        if key.startswith("chore-"):
            host.scheduler.withdraw(value[1])


def _weights(host: Service) -> dict[str, int]:
    """Of what each visitor keeps, and has not been told to drop."""
    held = defaultdict[str, list[Any]](list)
    for tab in _visitors_tabs():
        if tab.session not in _dropped:
            held[_owner(tab)] += tab.holdings
    for job in host.jobs():
        if job.active and not job.stopped:
            held[job.saver.owner].append(job)
    return {owner: weight(roots) for owner, roots in held.items()}


def _owner(tab: sessions.Tab) -> str:
    return getattr(tab.state.get("visitor"), "owner", "")


def _visitors_tabs() -> list[sessions.Tab]:
    return [tab for tab in sessions.tabs() if tab.state.get("caps", LOCAL).hosted]


def _wait_until(done: Callable[[], bool], seconds: float = 1.0) -> None:
    deadline = time.monotonic() + seconds
    while True:
        limits()  # a page that has been told to start again is interrupted here
        time.sleep(0.05)
        if done() or time.monotonic() > deadline:
            return


def _let_go_if_told() -> None:
    for session in [session for session in _dropped.copy() if session.id == sessions.this_tab()]:
        kept = {key: st.session_state[key] for key in ("caps", "visitor") if key in st.session_state}
        sessions.Tab(session, connected=True).forget()
        st.session_state.update(kept)
        _dropped.discard(session)
        st.session_state.dropped = True


def stop_if_dropped() -> None:
    """Say so in place of the page, whose address may bring back what was dropped."""
    if st.session_state.pop("dropped", False):
        text.warning(HOSTED.refusal(DROPPED))
        st.button("Carry on", type="primary")
        st.stop()
