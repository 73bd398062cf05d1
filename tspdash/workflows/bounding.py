"""Lower bounds for a result's instances, starting from its best tours."""

from functools import partial

import numpy as np

from tspdash.analysis.result import Result
from tspdash.analysis.runs import shortest_run
from tspdash.bounds.bound import Bound
from tspdash.problem.instance import Instance
from tspdash.runs.executors import Stop, Watch
from tspdash.workflows.steps import Bounding, Workflow


def unbounded_tours(result: Result, *, even_if_known: bool = False) -> dict[Instance, np.ndarray]:
    """The best tour of each instance that has one, but neither a bound nor a known optimum."""
    return {
        instance: run.tour
        for index, instance in enumerate(result.plan.instances)
        if instance.problem_hash not in result.bounds and (even_if_known or instance.optimum is None)
        if (run := shortest_run(result, index))
    }


def bounding(result: Result, seconds: float, *, even_if_known: bool = False) -> Workflow:
    if seconds and (tours := unbounded_tours(result, even_if_known=even_if_known)):
        yield Bounding({each.problem_hash: partial(_search, each, tour, seconds) for each, tour in tours.items()})


def _search(instance: Instance, tour: np.ndarray, seconds: float, stop: Stop, watch: Watch) -> Bound:
    from tspdash.runs.lower import lower_bound  # most requests never need its kernels

    return lower_bound(instance, seconds=seconds, tour=tour, stop=stop, watch=watch)
