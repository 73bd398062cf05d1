"""What the tabs of a result share."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from typing import TypeVar

import plotly.graph_objects as go
import streamlit as st

from tspdash.analysis.result import Result
from tspdash.outputs.figures.palette import colours
from tspdash.server.job import Job
from tspdash.ui import session
from tspdash.ui.memo import kept
from tspdash.ui.widgets.chart import chart, to_json
from tspdash.ui.widgets.progress import poll
from tspdash.workflows.bounding import unbounded_tours

T = TypeVar("T")

SIDE_BY_SIDE = 8  # the most entries that get a map each


@dataclass(frozen=True)
class View:
    """A job's result at one moment, on one page."""

    result: Result
    page: str
    key: str  # of its widgets
    live: bool = False  # runs are still to come
    bounding: bool = False  # they have ended, and bounds are still to come
    earlier: Result | None = None
    whole: Result | None = None  # where `result` is only one stage of the job's

    @classmethod
    def of(cls, page: str, job: Job, key: str = "") -> "View":
        live, active = job.racing, job.active  # asked first, or the last live runs could pass for the end
        result = session.service().audiences.shown(job.result, live)
        return cls(result, page, key or page, live, active and not live, session.earlier(page))

    @property
    def several(self) -> bool:
        return len(self.result.plan.instances) > 1

    @property
    def labels(self) -> list[str]:
        return self.result.labels

    @property
    def colours(self) -> list[str]:
        return colours(len(self.result.plan.solvers))

    def kept(self, name: str, build: Callable[[], T], *settings: Hashable) -> T:
        return kept(self.result, name, settings, build)

    def chart(self, name: str, build: Callable[[], go.Figure], *settings: Hashable, height: int = 320) -> None:
        chart(self.kept(name, lambda: to_json(build()), *settings), f"{self.key}-{name}", height)

    def await_bounds(self, message: str = "") -> None:
        """Draw the page again once the bounds are in, or offer to find those that the result lacks."""
        job = session.current(self.page)
        with st.container():
            if job and self.bounding:
                # Most of a guarantee comes in the first seconds, so a route is drawn again whenever it has halved.
                shown = _unproven(self.result) if self.result.request.workflow == "route" else 0
                tightening = "Tightening the guarantee…" * bool(shown and self.result.bounds)
                poll(partial(_has_news, job, shown), message or tightening)
            elif job and unbounded_tours(self.result):
                label, icon = "Work out how far from optimal", ":material/straighten:"
                st.button(label, on_click=session.find_bounds, args=[self.page], icon=icon, type="tertiary")

    def choose_instance(self, label: str) -> "View":
        """The same view of one instance, which the user picks if there are several."""
        if not self.several:
            return self
        names = self.result.instance_labels
        place = names.index(st.selectbox(label, names, key=f"{self.key}-{label}", width=320))
        part = kept(self.result, "instance", place, lambda: self.result.on_instance(place))
        return replace(self, result=part, earlier=None)

    def choose_entries(self, label: str) -> list[int]:
        """The positions of the entries to show side by side, which the user picks if there are many."""
        names = self.labels
        if len(names) <= SIDE_BY_SIDE:
            return list(range(len(names)))
        chosen = st.multiselect(label, names, names[:3], key=f"{self.key}-{label}", max_selections=SIDE_BY_SIDE)
        return [names.index(name) for name in chosen]


def _has_news(job: Job, unproven: float) -> bool:
    job.seen = time.monotonic()  # or a host would stop looking for the bounds
    return not job.active or bool(unproven and _unproven(job.result) < unproven / 2)


def columns_for(maps: int) -> int:
    """Four maps look better as two rows of two than as three and one."""
    return 2 if maps == 4 else max(min(maps, 3), 1)


def _unproven(route: Result) -> float:
    """By how much its length may exceed the optimum."""
    return min((max(run.length - each.value, 0) for each in route.bounds.values() for run in route.runs), default=inf)
