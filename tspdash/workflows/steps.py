"""What a workflow can ask for. It is handed the result so far after each step, and knows nothing of who does it."""

from collections.abc import Callable, Generator, Mapping
from typing import NamedTuple

from tspdash.analysis.result import Result
from tspdash.bounds.bound import Bound
from tspdash.runs.executors import Stop, Watch
from tspdash.runs.plan import Plan


class Race(NamedTuple):
    """The runs of a plan, which become the stage of this name."""

    plan: Plan
    title: str  # what is going on, for a progress bar
    name: str = ""
    span: tuple[float, float] = (0.0, 1.0)  # the part of that bar which it fills
    detail: str = ""  # beside the bar, in place of the count of its runs


class Bounding(NamedTuple):
    """Lower bounds, by `Instance.problem_hash`. They give way to anyone's runs."""

    searches: Mapping[str, Callable[[Stop, Watch], Bound]]
    title: str = "Lower bounds"


Step = Race | Bounding
Workflow = Generator[Step, Result, None]
