"""Downloads. A file is made only when its button is pressed."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from tspdash.limits import MB
from tspdash.outputs.routes import ROUTE_FORMATS, formats_for, route_file
from tspdash.problem.instance import Instance
from tspdash.server.work import working
from tspdash.ui import session

DOWNLOAD_BYTES = 60 * MB  # for making a file within a host's caps; a maker that needs more claims it


def download_button(label: str, make: Callable[[], Any], name: str, cities: Sequence[Instance], **style: Any) -> None:
    """The file is made apart from the page, so it asks whether a share link still holds. The page then says why not."""
    service, owner = session.service(), session.owner()

    def checked() -> Any:
        service.check_links(cities)
        with service.allowances.spent(owner), working(service.limits, DOWNLOAD_BYTES):
            return make()

    shared = any(each.share_token for each in cities)
    st.download_button(label, checked, name, on_click="rerun" if shared else "ignore", **style)


def file_name(title: str, ending: str) -> str:
    return (re.sub(r"\W+", "-", title).strip("-")[:60] or "tspdash") + ending


def route_downloads(instance: Instance, tour: Any, key: str) -> None:
    """A small menu with every format that suits the cities."""
    with st.popover("Download route", icon=":material/download:", type="tertiary", key=f"{key}-routes"):
        download_buttons(instance, tour, key, width="stretch")


def download_buttons(instance: Instance, tour: Any, key: str, **style: Any) -> None:
    for suffix in formats_for(instance):
        form, data = ROUTE_FORMATS[suffix], partial(route_file, instance, tour, suffix)
        name = file_name(instance.name, f"-route.{suffix}")
        download_button(form.title, data, name, [instance], mime=form.mime, key=f"{key}-{suffix}", **style)
