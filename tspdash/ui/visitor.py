"""Who is looking: a random key that their browser keeps. No address, header or setting has a say in it."""

import hashlib
import re
import secrets
from pathlib import Path
from typing import NamedTuple

import streamlit as st

SCRIPT = (Path(__file__).parent / "web" / "visitor.js").read_text("utf-8")


class Visitor(NamedTuple):
    owner: str  # a hash of the key, so that a copy of the store gives nobody the key itself
    tab: str  # outlives a reload, but no other tab has it


def visitor() -> Visitor:
    """On a session's first run this asks the browser and ends the script; the answer runs it again."""
    if "visitor" not in st.session_state:
        # Only a browser reports a locale. Any other client has no storage to ask, and lasts for one session.
        key, tab = _ask_browser() if st.context.locale is not None else (secrets.token_hex(16), "")
        st.session_state.visitor = Visitor(hashlib.sha256(key.encode()).hexdigest(), tab)
    return st.session_state.visitor


def _ask_browser() -> list[str]:
    # Cookies would be shared with every other port of localhost, and Community Cloud doesn't pass them on.
    ask = st.components.v2.component("visitor", js=SCRIPT)
    place = st.empty()
    with place:
        keys = ask(key="visitor-keys", on_keys_change=lambda: None).get("keys")
    if not isinstance(keys, str) or not re.fullmatch(r"[0-9a-f]{32} [0-9a-f]{32}", keys):
        st.stop()
    place.empty()
    return keys.split()
