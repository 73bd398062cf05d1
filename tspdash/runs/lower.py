"""A lower bound in a given time. A short run supplies the tour from which `bounds` starts."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tspdash.bounds.bound import TRY_ALL, Bound
from tspdash.bounds.lower import bound_from, suits_programs
from tspdash.bounds.time_limit import TimeLimit
from tspdash.errors import InputError
from tspdash.problem.instance import Instance
from tspdash.problem.sites import Sites, sites_of
from tspdash.runs.budget import Budget
from tspdash.runs.loop import run_solver
from tspdash.solvers import parse_spec


def lower_bound(
    instance: Instance,
    *,
    seconds: float = 10.0,
    tour: Any = None,
    stop: Callable[[], bool] | None = None,
    watch: Callable[[Bound], None] | None = None,
) -> Bound:
    """The best bound that about `seconds` of CPU time give, or less if `stop()` turns true. A good `tour` helps.

    `watch` is handed the bound so far, about once a second.
    """
    time_limit = TimeLimit(seconds, stop, watch)
    if tour is not None and not np.array_equal(np.sort(tour), np.arange(instance.n)):
        raise InputError(f"The tour must list each of the positions 0 to {instance.n - 1:,} once.")
    if (sites := sites_of(instance)) and sites.relaxed:
        return _over_sites(instance, sites, sites.relaxed, tour, time_limit)
    return bound_from(instance, _good_tour(instance, tour, time_limit), time_limit)


def _over_sites(instance: Instance, sites: Sites, relaxed: Instance, given: Any, time_limit: TimeLimit) -> Bound:
    """A bound for the sites holds for the stops. A proof does only if a tour of the stops is just as short."""
    merged = None if given is None else sites.merged(np.asarray(given, np.int32))
    bound = bound_from(relaxed, _good_tour(relaxed, merged, time_limit), time_limit)
    if bound.tour is None:
        return bound
    tour = sites.expanded(bound.tour)
    if not bound.proven:
        return bound._replace(tour=tour)
    if (length := instance.length(tour)) <= bound.value * (1 + 1e-12):
        return Bound(length, True, tour)
    of_stops = bound_from(instance, tour, time_limit)
    return of_stops if of_stops.proven else of_stops._replace(value=max(of_stops.value, bound.value))


def _good_tour(instance: Instance, given: Any, time_limit: TimeLimit) -> np.ndarray:
    """The shorter the tour, the more edges a proof can rule out. The ascent alone needs only a fair one."""
    tours = [instance.own_order()]
    if given is not None:
        tours.insert(0, instance.arrange(np.asarray(given, np.int32)))
    if instance.n > TRY_ALL and (given is None or suits_programs(instance, time_limit.left)):
        budget = Budget(seconds=min(0.05 * time_limit.left, instance.n**2 / 500_000) if time_limit.left > 0 else 1e-3)
        run = run_solver(instance, parse_spec("lk"), 0, budget, stop=lambda: time_limit.stopped)
        tours += [run.tour] * (run.status != "failed")
    return min(tours, key=instance.length)
