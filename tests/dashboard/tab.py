"""A tab without a browser. It sends a real server what a browser would, and reads the page that comes back.

Drawing that page is most of what a browser test costs, so only tests of the drawing, or of the page's scripts,
need one. As in a browser, each step waits for its widget, and what is folded away can be neither read nor used.
"""

import json
import re
import secrets
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial
from html import unescape
from time import monotonic, sleep
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from anyio.from_thread import start_blocking_portal
from markdown_it import MarkdownIt

from benchmarks.visitor import Visitor, part_of
from tests.servers import PATIENCE

DECORATION = re.compile(r":material/\w+:|\u2060|<(style|script)>.*?</\1>|<[^>]*>", re.S)


def from_html(html):
    return " ".join(unescape(DECORATION.sub("", re.sub("<br>|</t[dh]>|</p>", " ", html))).split())


@lru_cache(10_000)
def from_markdown(text, render=MarkdownIt().render):  # noqa: B008
    return from_html(render(text))


def matches(wanted, text):
    return bool(wanted.search(text)) if isinstance(wanted, re.Pattern) else wanted in text


class Node(NamedTuple):
    path: tuple[int, ...]
    kind: str
    part: Any
    key: str  # Streamlit's name for it, which ends in the page's own key
    fragment: str

    @property
    def label(self):
        return from_markdown(getattr(self.part, "label", ""))

    @property
    def text(self):
        body = getattr(self.part, "body", "")
        if self.kind == "html":
            return from_html(body)
        if self.kind == "code":
            return self.part.code_text
        return " ".join(filter(None, [self.label, from_markdown(self.part.text if self.kind == "progress" else body)]))


class Tab:
    def __init__(self, portal, browser):
        self._portal, self.browser, self._name = portal, browser, secrets.token_hex(16)
        self._connection, self._visitor = ExitStack(), None

    def goto(self, address):
        self.close()
        self._address, self._unfolded = urlsplit(address), set()
        place = self._address.port, self._address.query, self._address.path.strip("/")
        arrival = Visitor.arriving(*place, keys=(self.browser, self._name))
        self._visitor = self._connection.enter_context(self._portal.wrap_async_context_manager(arrival))
        return self

    def reload(self):
        self.goto(self._address._replace(path=f"/{self._visitor.page_name}", query=self._visitor.query).geturl())

    def close(self):
        self._connection.close()
        assert not (self._visitor and self._visitor.crashes), self._visitor.crashes

    def go(self, title):
        self._unfolded.clear()
        self._do(self._visitor.go, title)

    def press(self, label, within="", first=False):
        node = self._widget(label, "button", within=within, first=first)
        self._do(self._visitor.trigger, node.part.id, node.fragment, trigger_value=True)

    def fill(self, label, value):
        self._set(self._widget(label, "text_input"), string_value=str(value))

    def tick(self, label):
        node = self._widget(label, "checkbox")
        known = self._visitor.values.get(node.part.id)
        now = known.bool_value if known else node.part.value if node.part.set_value else node.part.default
        self._set(node, bool_value=not now)

    def choose(self, label, option):
        """In a menu or a row of choices. The option's words may go on after a colon or in brackets."""
        node = self._widget(label, "selectbox", "radio", "button_group", "menu_button")
        options = [getattr(each, "content", each) for each in node.part.options]
        (chosen,) = (each for each in options if re.match(rf"{re.escape(option)}($|:| \()", from_markdown(each)))
        if node.kind == "menu_button":
            self._do(self._visitor.trigger, node.part.id, string_trigger_value={"data": chosen})
        elif node.kind == "button_group":
            self._set(node, string_array_value={"data": [chosen]})
        else:
            self._set(node, string_value=chosen)

    def unfold(self, label):
        """A panel or a popover, unless it is open."""
        node = self._widget(re.compile(re.escape(label)), "expandable", "popover")
        self._unfolded.add(node.label)
        if node.part.id:
            self._set(node, bool_value=True)

    def tab(self, label):
        self._widget(label, "tab")
        self._do(self._visitor.open_tab, label)

    def upload(self, name, data):
        self._widget(re.compile(""), "file_uploader")
        self._do(self._visitor.upload, name, data)

    def download(self, label, first=False):
        """None if the server refuses."""
        button = self._widget(label, "download_button", first=first).part
        data = self._do(self._visitor.fetch, button, delay=0)
        if not button.ignore_rerun:
            self._do(self._visitor.trigger, button.id, trigger_value=True)
        return data

    def run(self):
        self.press("Run")
        return self.rows()

    def sees(self, wanted, within=""):
        """The text of the first thing on the page that has these words."""
        return self.until(lambda: next((text for text in self.texts(within) if matches(wanted, text)), None), wanted)

    def lacks(self, unwanted):
        self.until(lambda: not any(matches(unwanted, text) for text in self.texts()), f"no {unwanted}")

    def is_at(self, wanted):
        self.until(lambda: re.search(wanted, self.url), f"the address {wanted}")

    def has(self, label, count=1, enabled=True):
        def buttons():
            return [not each.part.disabled for each in self.nodes("button") if each.label == label]

        self.until(lambda: buttons() == [enabled] * count, f"{count} of the button {label}, with {enabled=}")

    def value(self, label):
        """Of a field that has not been filled."""
        field = self._widget(label, "text_input").part
        return field.value if field.set_value else field.default

    def chosen(self, label):
        """Of radio buttons that have not been touched."""
        radio = self._widget(label, "radio").part
        return radio.raw_value if radio.set_value else radio.options[radio.default]

    def rows(self, name="Leaderboard"):
        head, *body = self.until(lambda: self.table(name), f"the table {name}")
        return [dict(zip(head, row, strict=True)) for row in body]

    def table(self, name="Leaderboard"):
        html = "".join(node.part.body for node in self.nodes("html"))
        found = re.search(f'<table aria-label="{name}">.*?</table>', html, re.S)
        rows = re.findall("<tr>.*?</tr>", found[0], re.S) if found else []
        return [list(map(from_html, re.findall("<t[dh] .*?</t[dh]>", row, re.S))) for row in rows]

    def verdict(self):
        def find():
            found = (re.search('<p class="verdict">.*?</p>', node.part.body) for node in self.nodes("html"))
            return next((from_html(each[0]) for each in found if each), None)

        return self.until(find, "a verdict")

    def figures(self):
        """What each chart is given to draw, by its key."""
        charts = (json.loads(node.part.json) for node in self.nodes("bidi_component"))
        return {chart["name"]: json.loads(chart["figure"]) for chart in charts}

    def texts(self, within=""):
        texts = [node.text for node in self.nodes(within=within)]
        return [*filter(None, texts), *map(from_markdown, self._visitor.toasts * (not within))]

    @property
    def url(self):
        return f"http://{self._address.netloc}/{self._visitor.page_name}?{unquote(self._visitor.query)}".rstrip("?")

    def nodes(self, *kinds, within=""):
        """What is on show, or that of it in the container whose key is `within`."""

        async def between_runs():
            async with self._visitor.turn:
                return sorted(self._visitor.deltas.items())

        nodes, folded = [], set()
        for path, delta in self._do(between_runs):
            if any(path[:length] in folded for length in range(len(path))):
                continue
            kind, part = part_of(delta)
            nodes.append(node := Node(path, kind, part, delta.add_block.id, delta.fragment_id))
            is_open = getattr(part, "expanded", False) or getattr(part, "open", False)
            if kind in ("expandable", "popover") and not (is_open or node.label in self._unfolded):
                folded.add(path)
        places = [node.path for node in nodes if node.key.endswith(within)] if within else [()]
        inside = [node for node in nodes if any(node.path[: len(place)] == place for place in places)]
        return [node for node in inside if not kinds or node.kind in kinds]

    def until(self, find, what):
        deadline = monotonic() + PATIENCE / 1000
        while not (found := find()):
            assert monotonic() < deadline, "\n".join([f"Expected {what} at {self.url}, which shows:", *self.texts()])
            sleep(0.03)
        return found

    def _widget(self, label, *kinds, within="", first=False):
        def find():
            usable = [node for node in self.nodes(*kinds, within=within) if not getattr(node.part, "disabled", False)]
            return [
                node for node in usable if (node.label == label if isinstance(label, str) else label.search(node.label))
            ]

        found = self.until(find, f"the widget {label}")
        assert first or len(found) == 1, f"{label} could be any of {[node.label for node in found]}"
        return found[0]

    def _set(self, node, **value):
        self._do(self._visitor.set, node.part.id, node.fragment, **value)

    def _do(self, action, *arguments, **options):
        return self._portal.start_task_soon(partial(action, *arguments, **options)).result(PATIENCE / 1000)


@contextmanager
def tabs():
    """Their connections live on another thread, so that they go on ticking, and can be used beside Playwright."""
    with start_blocking_portal() as portal, ExitStack() as opened:

        def new_tab(address, browser=None):
            tab = Tab(portal, browser or secrets.token_hex(16))
            opened.callback(tab.close)
            return tab.goto(address)

        yield new_tab
