"""What Streamlit keeps for all tabs: their state, uploads and downloads, which a host has to weigh and drop."""

import asyncio
import gc
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache, partial
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartParser
from streamlit import config, runtime
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

FETCH_SECONDS = 15.0  # within which a browser asks for a download that has been made
UNSPOOLED_BYTES = 2**16  # that an upload keeps in memory while it arrives

_execute_deferred = MediaFileManager.execute_deferred


class Tab(NamedTuple):
    """Any visitor's tab, as other threads may see it."""

    session: Any
    connected: bool

    @property
    def state(self) -> dict[str, Any]:
        """What the page has put in `st.session_state`."""
        state = self.session.session_state
        return {**state._old_state, **state._new_session_state}

    @property
    def holdings(self) -> list[Any]:
        """Its state, its uploads, and its widgets' callbacks, which Streamlit keeps after the widgets have gone."""
        files = list(_uploads().file_storage.get(self.session.id, {}).values())
        widgets = list(self.session.session_state._new_widget_state.widget_metadata.values())
        return [self.state, [file.data for file in files], list(map(gc.get_referents, widgets))]

    def forget(self) -> None:
        """All of its holdings. Only its own script may call this, unless the tab is closed."""
        self.session.session_state.clear()
        self.session.session_state._new_widget_state.widget_metadata.clear()
        self.session._fragment_storage.clear()
        _uploads().remove_session_files(self.session.id)

    def run_again(self) -> None:
        self._loop.call_soon_threadsafe(self.session.request_rerun, self.session._client_state)

    def close(self) -> None:
        def close() -> None:
            runtime.get_instance().close_session(self.session.id)
            self.forget()  # Streamlit may go on holding a closed session, such as the last one that it served

        self._loop.call_soon_threadsafe(close)

    @property
    def _loop(self) -> asyncio.AbstractEventLoop:
        return self.session._event_loop


def tabs() -> list[Tab]:
    """Also those that were closed in the last two minutes, which Streamlit keeps in case they connect again."""
    sessions = runtime.get_instance()._session_mgr.list_sessions()
    return [Tab(each.session, each.client is not None) for each in sessions]


def in_a_page() -> bool:
    return get_script_run_ctx(suppress_warning=True) is not None


def this_tab() -> str:
    return context.session_id if (context := get_script_run_ctx()) else ""


def browser_address() -> str:
    """Unlike `st.context.url`, which takes "study" off the end of a base path such as /tsp-study."""
    context = get_script_run_ctx()
    return context.context_info.url if context and context.context_info else ""


def drop_uploads(file: UploadedFile) -> None:
    """Streamlit keeps it even when its widget has gone."""
    _uploads().remove_file(this_tab(), file.file_id)


def limit_uploads(megabytes: int) -> None:
    """The upload route knows no limit but this one, which is the same for all tabs."""
    config.set_option("server.maxUploadSize", megabytes)


def admit_uploads(admit: Callable[[int, Callable[[], bytes]], Future[bytes]]) -> None:
    """An upload goes to disk while it arrives, and then into memory whole. `admit` is given its size and that step."""

    async def read(upload: UploadFile, size: int = -1) -> bytes:
        return await asyncio.wrap_future(admit(upload.size or 0, partial(upload.file.read, size)))

    MultiPartParser.spool_max_size = UNSPOOLED_BYTES
    UploadFile.read = read  # type: ignore[method-assign, assignment]


def _uploads() -> Any:
    return runtime.get_instance()._uploaded_file_mgr


@cache
def keep_downloads() -> None:
    """Streamlit drops a download once any two pages have been drawn: on a busy host, before the browser asks for it."""
    MediaFileManager.execute_deferred = _execute_and_keep  # type: ignore[method-assign]


def _execute_and_keep(self: MediaFileManager, file_id: str) -> str:
    def release() -> None:
        self.clear_session_refs(holder)
        self.remove_orphaned_files()  # which marks it
        self.remove_orphaned_files()

    address, holder = _execute_deferred(self, file_id), f"download {id(release)}"
    with self._lock:
        self._files_by_session_and_coord[holder][""] = PurePosixPath(address).stem
    timer = threading.Timer(FETCH_SECONDS, release)
    timer.daemon = True
    timer.start()
    return address
