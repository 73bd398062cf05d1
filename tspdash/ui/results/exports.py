"""The Export tab. A file is made only when its button is pressed."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from tspdash.errors import InputError
from tspdash.limits import limits
from tspdash.outputs.figures.images import image_formats
from tspdash.outputs.paper.folder import paper_files, zipped
from tspdash.outputs.report import report, report_histories
from tspdash.outputs.tables import TABLE_FORMATS, TABLES, export
from tspdash.storage.file import exported, size_of, suffix_for
from tspdash.ui.results import paper
from tspdash.ui.results.replaying import on_demand
from tspdash.ui.results.statistics import target_gap
from tspdash.ui.results.view import View
from tspdash.ui.widgets import text
from tspdash.ui.widgets.downloads import download_button


def show(view: View) -> None:
    result, control, at = view.result, paper.control(view), paper.chosen(view, "checkpoints")

    def button(label: str, make: Callable[[], Any], name: str, **style: Any) -> None:
        style = {"key": f"{view.key}-{name}", "icon": ":material/download:", **style}
        download_button(label, make, name, result.plan.instances, **style)

    grid = st.grid(2, min_column_width=260)
    with grid.card("Report"):
        st.caption("One HTML page that prints well: the verdict, tables, figures and a paragraph on the methods.")
        page = partial(report, view.whole or result, view.earlier, target_gap(view))
        found = on_demand(partial(report_histories, view.whole or result))
        button("Download report", lambda: page(found()), "tspdash-report.html", type="primary")
    with grid.card("Experiment"):
        st.caption("The cities and every run as JSON, to open on the History page or to check with `tspdash verify`.")
        private = any(each.columns and not each.source for each in (view.whole or result).plan.instances)
        columns = private and st.checkbox("Include my table's other columns", key=f"{view.key}-columns")
        if columns:
            st.caption("Anyone who has the file can read them.")
        suffix = suffix_for(size_of(view.whole or result) if limits().hosted else 0, limits())
        file = partial(exported, view.whole or result, suffix, limits(), columns)
        button("Download experiment", file, f"tspdash-experiment{suffix}")
    with grid.cell(column_span="all"), st.card("Tables"):
        titles = {name: title for name, title in TABLES.items() if view.several or name != "instances"}
        with st.container(horizontal=True):
            table = st.selectbox("Table", list(titles), 0, titles.__getitem__, width=220, label_visibility="collapsed")
            for suffix, title in TABLE_FORMATS.items():
                make = partial(export, result, table, suffix, target_gap(view), control=control, at=at)
                button(title, make, f"{table}.{suffix}")
    with grid.cell(column_span="all"), st.card("For a paper"):
        formats, figures = _figures()
        text.caption(
            f"Every table, and the runs in IOHprofiler's format. {view.labels[control]} is tested against the others; "
            f"choose another under Statistics. {figures}"
        )
        files = partial(paper_files, result, control, formats, at, paper.chosen(view, "gaps"), target_gap(view))
        button("Download folder", lambda: zipped(files()), "tspdash-paper.zip")
    st.caption("To save a figure as PNG or SVG, point at it and use the buttons in its corner.")


def _figures() -> tuple[list[str], str]:
    """The formats that can be offered, and a sentence on them."""
    if limits().hosted:  # a browser's CPU time and memory are outside the host's caps
        return [], "This host makes no figures for print; tspdash on your own computer does."
    try:
        return image_formats(), "Every figure comes as PDF, SVG and PNG, which takes about 15 seconds."
    except InputError as error:
        return [], str(error)
