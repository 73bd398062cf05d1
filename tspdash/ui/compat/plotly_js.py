"""Serving the plotly.js that came with Plotly."""

import re
from pathlib import Path
from typing import Any

import plotly
import streamlit as st
from streamlit.components.v1 import declare_component
from streamlit.web.server.starlette import starlette_routes

from tspdash.paths import PACKAGE

# The last thing in the bundle. If a release spells it otherwise, all kinds of trace are set up at once, as usual.
TRACE_LIST = re.compile(rb"\.register\(\[((?:[\w$]+\(\),){20,}[\w$]+\(\))\]\)")

_set_headers = starlette_routes._set_cors_headers


@st.cache_resource(show_spinner=False)
def loader() -> str:
    """JavaScript that defines `plotlyFor(traces)`. Declaring a component makes Streamlit serve its folder."""
    served = declare_component("plotly", path=Path(plotly.__file__).parent / "package_data")
    starlette_routes._set_cors_headers = _finish_response
    address = f"component/{served.name}/plotly.min.js?deferred={plotly.__version__}"
    return f'const PLOTLY = "{address}";\n{(PACKAGE / "ui/web/plotly.js").read_text("utf-8")}'


async def _finish_response(request: Any, response: Any) -> None:
    """Streamlit gives a component's files no lifetime, so every visit would fetch and compile these megabytes again."""
    await _set_headers(request, response)
    if request.url.path.endswith("/plotly.min.js") and response.body:
        response.body = _with_traces_deferred(response.body)
        response.headers["Content-Length"] = str(len(response.body))
        response.headers["Expires"] = "Fri, 01 Jan 2100 00:00:00 GMT"  # its address changes with its version
        if request.url.hostname == "localhost":  # compressing it would take longer than sending it
            response.headers["Content-Encoding"] = "identity"


def _with_traces_deferred(source: bytes) -> bytes:
    """Most of its start goes on setting up some fifty kinds of trace, so each is left until a figure needs it.

    The browser could edit it too, but keeps compiled code only for a script that it runs as it was served.
    """
    deferred = b".register((window.plotlyParts=[%b],[]))"
    return TRACE_LIST.sub(lambda found: deferred % found[1].replace(b"()", b""), source)
