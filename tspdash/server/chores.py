"""Work that a page wants beside its job: compiling, estimates of time, and replays."""

import time
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from tspdash.errors import InputError
from tspdash.limits import Limits
from tspdash.runs.estimate import Estimate, estimate, trials
from tspdash.runs.executors import Stop, Watch
from tspdash.runs.loop import warm_up
from tspdash.runs.plan import Plan, Task
from tspdash.runs.rehearsal import rehearse_for
from tspdash.server.scheduler import Order, Priority, Scheduler

Play = Callable[[Callable[[float], None]], Any]  # replays some runs, and keeps telling the share that is done


def preparation(plan: Plan, owner: str) -> Order:
    """Compile a plan's solvers, build its distances, and time some runs unless its budget says how long they take."""
    first, solvers = plan.instances[0], plan.solvers[:8]
    calls: dict[Hashable, Any] = {}
    calls["rehearsal", first.problem_hash, solvers] = lambda stop, _: rehearse_for(first, solvers, stop)
    for solver in solvers:
        calls["warm-up", first.problem_hash, solver] = lambda *_, solver=solver: warm_up(first, [solver])
    return Order.of(calls if plan.cpu_seconds else {**calls, **_trial_calls(plan)}, Priority.IDLE, owner)


def trial(plan: Plan, owner: str) -> Order:
    """The timing alone, to go just ahead of the plan's job. A preparation would give way to the job until its end."""
    return Order.of(_trial_calls(plan), Priority.RUN, owner)


def _trial_calls(plan: Plan) -> dict[Hashable, Any]:
    return {_key(task): lambda stop, _, task=task: estimate(task, stop) for task in trials(plan)}


def estimates(plan: Plan, scheduler: Scheduler, order: Order | None = None) -> list[Estimate] | None:
    """Of a plan's trials, once the scheduler or that order knows them all."""
    values = dict(scheduler.news(order, 0)[0]) if order else {}
    known = [values.get(key) or scheduler.remembered(key) for key in map(_key, trials(plan))]
    return known if all(isinstance(each, Estimate) for each in known) else None


def _key(task: Task) -> Hashable:
    return "estimate", task.instance.problem_hash, task.solver, task.budget


def replaying(play: Play, limits: Limits, owner: str) -> Order:
    """Its one value is what `play` returns, and until then it reports the share that is done."""
    return Order.of({object(): partial(_replay, play, limits)}, Priority.REPLAY, owner)


def _replay(play: Play, limits: Limits, stop: Stop, watch: Watch) -> Any:
    began, told = time.thread_time(), 0.0

    def tell(share: float) -> None:
        nonlocal told
        if time.monotonic() > told + 0.1:
            told = time.monotonic()
            if stop() or time.thread_time() - began > limits.replay_seconds:
                raise InputError(limits.refusal(f"This host allows {limits.replay_seconds:g} CPU seconds a replay."))
            watch(share)

    return play(tell)
