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


class Visitor:
    def __init__(self, socket, port, query, page=""):
        self.socket, self.query, self._page_name = socket, query, page
        self._root, self._http = f"http://127.0.0.1:{port}", requests.Session()
        self._http.trust_env = False
        self._session, self._replies, self._tabs = "", {}, {}
        self._values = {}  # of the widgets that it has set, which a browser sends with every request
        self.elements = {}  # on the page, by their path
        self.errors = []
        self.clicks, self.ticks = [], []  # seconds until each interaction, and each refresh, was answered
        self._cache, self._timers, self._page = {}, {}, ""
        self._drawn = set()
        self._answered = asyncio.Event()
        self._turn = asyncio.Lock()

    @classmethod
    @asynccontextmanager
    async def arriving(cls, port, query, page=""):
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
                keys = json.dumps({"keys": " ".join(secrets.token_hex(16) for _ in range(3))})
                await visitor._ask(WidgetState(id=asker.id, json_value=keys))
                visitor.clicks.append(time.perf_counter() - began)
                yield visitor
            finally:
                for task in (listening, *visitor._timers.values()):
                    task.cancel()

    def find(self, kind, label=None):
        found = [getattr(element, kind) for element, _ in self.elements.values() if element.HasField(kind)]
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
        await self._interact(WidgetState(id=self.find("button", label)[0].id, trigger_value=True))

    def says(self, words):
        return any(words in each.body.replace("\\", "") for kind in ("alert", "markdown") for each in self.find(kind))

    async def set(self, widget, **value):
        self._values[widget] = WidgetState(id=widget, **value)
        await self._interact()

    async def choose(self, label, option):
        await self.set(self.find("button_group", label)[0].id, string_array_value={"data": [option]})

    async def open_tab(self, label):
        await self.set(self._tabs[label], string_value=label)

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
        file = {"file_id": self.find("download_button", label)[0].deferred_file_id}
        reply = await self._request("backend_operation_request", deferred_file=file)
        await asyncio.sleep(delay)
        got = None if reply.error_msg else await asyncio.to_thread(self._http.get, self._root + reply.deferred_file.url)
        if not got:
            self.errors.append(f"{label}: {reply.error_msg or got.status_code}")
        return got.content if got else None

    async def _request(self, kind, **fields):
        reply = self._replies[name := secrets.token_hex(8)] = asyncio.get_running_loop().create_future()
        message = BackMsg(**{kind: {"request_id": name, "session_id": self._session, **fields}})
        await self.socket.send(message.SerializeToString())
        return await reply

    async def touch(self):
        """Run the whole page again, as any change of a widget does."""
        await self._interact()

    async def _interact(self, *widgets):
        began = time.perf_counter()
        await self._ask(*widgets)
        self.clicks.append(time.perf_counter() - began)

    async def _ask(self, *widgets, fragment=""):
        async with self._turn:
            if fragment and fragment not in self._timers:
                return
            message = BackMsg()
            state = message.rerun_script
            state.query_string, state.page_script_hash = self.query, self._page
            state.page_name = self._page_name
            state.fragment_id, state.is_auto_rerun = fragment, bool(fragment)
            state.context_info.locale, state.context_info.url = "en", "http://localhost/"
            state.widget_states.widgets.extend([*self._values.values(), *widgets])
            state.cached_message_hashes.extend(self._cache)
            self._answered.clear()
            await self.socket.send(message.SerializeToString())
            await self._answered.wait()

    async def _tick(self, fragment, interval):
        while self._timers.get(fragment) is asyncio.current_task():
            await asyncio.sleep(interval)
            began = time.perf_counter()
            with suppress(ConnectionClosed):  # the visitor has left
                await self._ask(fragment=fragment)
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
                case "file_urls_response":
                    self._replies.pop(message.file_urls_response.response_id).set_result(message.file_urls_response)
                case "backend_operation_response":
                    reply = message.backend_operation_response
                    self._replies.pop(reply.request_id).set_result(reply)
                case "delta" if message.delta.add_block.HasField("tab_container"):
                    self._tabs[path] = message.delta.add_block.tab_container.id
                case "delta" if message.delta.add_block.HasField("tab"):
                    self._tabs[message.delta.add_block.tab.label] = self._tabs[path[:-1]]
                case "delta" if message.delta.HasField("new_element"):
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
                        for path, (_, fragment) in list(self.elements.items()):
                            if path not in drawn and (not fragments or fragment in fragments):
                                del self.elements[path]
                        self._answered.set()

    def _draw(self, path, delta):
        element = delta.new_element
        self.elements[path] = element, delta.fragment_id
        self._drawn.add(path)
        if element.HasField("exception") or element.alert.format == Alert.ERROR:
            self.errors.append(element.exception.message or element.alert.body)
