"""A visitor without a browser. It speaks Streamlit's websocket protocol, and refreshes when the page asks it to."""

import asyncio
import json
import re
import secrets
import time
from contextlib import asynccontextmanager, suppress

import requests
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

SKIPPED_SECONDS = 1.0  # a server may skip a tick, so one that goes unanswered for this long is sent again


def part_of(delta):
    """The kind of an element or block, and its fields."""
    whole = delta.add_block if delta.HasField("add_block") else delta.new_element
    kind = whole.WhichOneof("type") or "vertical"
    return kind, getattr(whole, kind, None)


class Visitor:
    def __init__(self, socket, port, query, page=""):
        self.socket, self.query, self.page_name = socket, query, page
        self._root, self._http = f"http://127.0.0.1:{port}", requests.Session()
        self._http.trust_env = False
        self._session, self._replies, self._pages = "", {}, {}
        self.values = {}  # of the widgets that it has set, which a browser sends with every request
        self.deltas = {}  # the elements and blocks on the page, by their path
        self.errors, self.crashes, self.toasts = [], [], []
        self.clicks, self.ticks = [], []  # seconds until each interaction, and each refresh, was answered
        self._cache, self._timers, self._page = {}, {}, ""
        self._drawn = set()
        self._answered = asyncio.Event()
        self.turn = asyncio.Lock()  # held while a run is awaited

    @classmethod
    @asynccontextmanager
    async def arriving(cls, port, query, page="", keys=()):
        """`keys` are those of its browser and its tab. Without them it is a stranger."""
        browser, tab = keys or (secrets.token_hex(16), secrets.token_hex(16))
        address = f"ws://127.0.0.1:{port}/_stcore/stream"
        async with (
            asyncio.TaskGroup() as tasks,
            connect(
                address,
                subprotocols=["streamlit"],
                max_size=None,
                proxy=None,
                ping_interval=None,
                compression=None,
                open_timeout=60,
            ) as socket,
        ):
            visitor = cls(socket, port, query, page)
            listening = tasks.create_task(visitor._listen())
            try:
                began = time.perf_counter()
                await visitor._ask()
                (asker,) = visitor.find("bidi_component")
                answer = json.dumps({"keys": f"{browser} {browser} {tab}"})
                await visitor._ask(WidgetState(id=asker.id, json_value=answer))
                visitor.clicks.append(time.perf_counter() - began)
                yield visitor
            finally:
                for task in (listening, *visitor._timers.values()):
                    task.cancel()

    def find(self, kind, label=None):
        found = [part for its_kind, part in map(part_of, self.deltas.values()) if its_kind == kind]
        return [element for element in found if label is None or element.label == label]

    @property
    def leaderboard(self):
        """Its rows, without the columns that change when a lower bound arrives."""
        pages = (html.body for html in self.find("html") if 'aria-label="Leaderboard"' in html.body)
        rows = [re.findall(r"<t[dh][^>]*>(.*?)</t[dh]>", row) for row in re.findall("<tr>.*?</tr>", next(pages, ""))]
        return tuple(column for column in zip(*rows, strict=True) if not re.search("gap|interval", column[0], re.I))

    @property
    def running(self):
        return any(not button.disabled for button in self.find("button", "Stop"))

    async def press(self, label):
        await self.trigger(self.find("button", label)[0].id, trigger_value=True)

    async def trigger(self, widget, fragment="", **value):
        await self._interact(WidgetState(id=widget, **value), fragment=fragment)

    async def go(self, title):
        async with self.turn:
            self._timers.clear()
            self._page, self.query, self.values = self._pages[title].page_script_hash, "", {}
        await self._interact()

    def says(self, words):
        return any(words in each.body.replace("\\", "") for kind in ("alert", "markdown") for each in self.find(kind))

    async def set(self, widget, fragment="", **value):
        self.values[widget] = WidgetState(id=widget, **value)
        await self._interact(fragment=fragment)

    async def choose(self, label, option):
        await self.set(self.find("button_group", label)[0].id, string_array_value={"data": [option]})

    async def open_tab(self, label):
        path = next(path for path, delta in self.deltas.items() if delta.add_block.tab.label == label)
        await self.set(self.deltas[path[:-1]].add_block.tab_container.id, string_value=label)

    async def upload(self, name, data):
        def put(address):
            token = self._http.get(f"{self._root}/_stcore/health").cookies.get("_streamlit_xsrf")
            headers = {"X-Xsrftoken": token or self._http.cookies["_streamlit_xsrf"]}
            self._http.put(self._root + address, files={"file": (name, data)}, headers=headers).raise_for_status()

        uploader = self.find("file_uploader")[0].id
        (urls,) = (await self._request("file_urls_request", file_names=[name])).file_urls
        await asyncio.to_thread(put, urls.upload_url)
        info = {"name": name, "size": len(data), "file_id": urls.file_id, "file_urls": urls}
        await self.set(uploader, file_uploader_state_value={"uploaded_file_info": [info]})

    async def download(self, label, delay=0.5):
        """The file, fetched after a network's `delay`. None if the server refuses."""
        return await self.fetch(self.find("download_button", label)[0], delay)

    async def fetch(self, button, delay):
        file = {"file_id": button.deferred_file_id}
        reply = await self._request("backend_operation_request", deferred_file=file)
        await asyncio.sleep(delay)
        got = None if reply.error_msg else await asyncio.to_thread(self._http.get, self._root + reply.deferred_file.url)
        if not got:
            self.errors.append(f"{button.label}: {reply.error_msg or got.status_code}")
        return got.content if got else None

    async def _request(self, kind, **fields):
        reply = self._replies[name := secrets.token_hex(8)] = asyncio.get_running_loop().create_future()
        message = BackMsg(**{kind: {"request_id": name, "session_id": self._session, **fields}})
        await self.socket.send(message.SerializeToString())
        return await reply

    async def touch(self):
        """Run the whole page again, as any change of a widget does."""
        await self._interact()

    async def _interact(self, *widgets, fragment=""):
        began = time.perf_counter()
        await self._ask(*widgets, fragment=fragment)
        self.clicks.append(time.perf_counter() - began)

    async def _ask(self, *widgets, fragment="", tick=False):
        async with self.turn:
            if tick and fragment not in self._timers:
                return
            if all(delta.fragment_id != fragment for delta in self.deltas.values()) and not tick:
                fragment = ""  # it went while this waited for its turn
            message = BackMsg()
            state = message.rerun_script
            state.query_string, state.page_script_hash = self.query, self._page
            state.page_name = self.page_name
            state.fragment_id, state.is_auto_rerun = fragment, tick
            state.context_info.locale, state.context_info.url = "en", f"{self._root}/{self.page_name}"
            state.widget_states.widgets.extend([*self.values.values(), *widgets])
            state.cached_message_hashes.extend(self._cache)
            self._answered.clear()
            while not self._answered.is_set():
                await self.socket.send(message.SerializeToString())
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._answered.wait(), SKIPPED_SECONDS if tick else None)

    async def _tick(self, fragment, interval):
        while self._timers.get(fragment) is asyncio.current_task():
            await asyncio.sleep(interval)
            began = time.perf_counter()
            with suppress(ConnectionClosed):  # the visitor has left
                await self._ask(fragment=fragment, tick=True)
            self.ticks.append(time.perf_counter() - began)

    async def _listen(self):
        async for data in self.socket:
            message = ForwardMsg.FromString(data)
            path, fragments = tuple(message.metadata.delta_path), message.metadata.run.fragment_ids
            if message.metadata.cacheable:
                self._cache[message.hash] = message
            message = self._cache[message.ref_hash] if message.ref_hash else message
            match message.WhichOneof("type"):
                case "new_session" if not fragments:
                    self._page = message.new_session.page_script_hash
                    self._session = message.new_session.initialize.session_id
                    self._timers.clear()
                case "navigation":
                    self._page = message.navigation.page_script_hash
                    self._pages = {page.page_name: page for page in message.navigation.app_pages}
                    (page,) = (page for page in self._pages.values() if page.page_script_hash == self._page)
                    self.page_name = "" if page.is_default else page.url_pathname
                case "file_urls_response":
                    self._replies.pop(message.file_urls_response.response_id).set_result(message.file_urls_response)
                case "backend_operation_response":
                    reply = message.backend_operation_response
                    self._replies.pop(reply.request_id).set_result(reply)
                case "delta" if not message.delta.HasField("new_transient"):
                    self._draw(path, message.delta)
                case "page_info_changed":
                    self.query = message.page_info_changed.query_string
                case "auto_rerun" if (fragment := message.auto_rerun.fragment_id) not in self._timers:
                    self._timers[fragment] = asyncio.create_task(self._tick(fragment, message.auto_rerun.interval))
                case "stop_auto_rerun":
                    for fragment in message.stop_auto_rerun.fragment_ids:
                        with suppress(KeyError):
                            del self._timers[fragment]
                case "script_finished":
                    drawn, self._drawn = self._drawn, set()
                    if message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                        self._drop_stale(drawn, fragments)
                        self._answered.set()

    def _drop_stale(self, drawn, fragments):
        for path, delta in list(self.deltas.items()):
            if path not in drawn and (not fragments or delta.fragment_id in fragments):
                del self.deltas[path]
        widgets = {getattr(part, "id", "") for _, part in map(part_of, self.deltas.values())}
        self.values = {widget: state for widget, state in self.values.items() if widget in widgets}

    def _draw(self, path, delta):
        self.deltas[path] = delta
        self._drawn.add(path)
        kind, part = part_of(delta)
        if getattr(part, "set_value", False):
            self.values.pop(part.id, None)
        if kind == "toast":
            self.toasts.append(part.body)
        elif kind == "exception":
            self.crashes.append(part.message)
            self.errors.append(part.message)
        elif kind == "alert" and part.format == Alert.ERROR:
            self.errors.append(part.body)
