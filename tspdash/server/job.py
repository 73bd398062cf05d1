"""A job: one workflow, driven by a thread of its own, which goes on whether or not anyone is looking."""

import logging
import math
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from tspdash.analysis.result import Result
from tspdash.analysis.text import counted
from tspdash.bounds.bound import Bound
from tspdash.clock import work_seconds
from tspdash.errors import InputError
from tspdash.limits import LOCAL, MB, Limits, applying
from tspdash.room import room
from tspdash.runs.dispatch import Dispatcher
from tspdash.runs.executors import Stop, Watch, WorkersLost, in_thread
from tspdash.runs.origin import machine, now
from tspdash.runs.plan import Stage, Task
from tspdash.runs.run import Run, error_text
from tspdash.server.saver import Saver
from tspdash.server.scheduler import Order, Priority, Scheduler
from tspdash.server.work import CITY_BYTES, TASK_BYTES, run_order, working
from tspdash.solvers.outside.entry import needs_own_process
from tspdash.workflows.steps import Bounding, Race, Step, Workflow

SLACK = 1.1  # for set-up, and since a timed run ends a little after its budget
BOUND_BYTES = 60 * MB  # within a host's caps
STOP_SECONDS = 0.1  # how long Stop waits for the solvers' last tours
TICK_SECONDS = 0.05  # between two looks at the scheduler


class Job:
    """Any thread may read it. Only its own thread changes the result; one that is never started just holds it."""

    def __init__(self, result: Result, saver: Saver | None = None, limits: Limits = LOCAL, fresh: bool = False) -> None:
        self.saver, self.limits, self.fresh = saver or Saver(), limits, fresh
        self.request, self.title = result.request, result.title
        self.step: Step | None = None  # what the workflow is waiting for
        self.error = ""  # why it failed
        self.copy_of: str | None = None  # the saved experiment that it shows in another form, and never writes to
        self.deleted = False
        self.seen = time.monotonic()  # when somebody last looked
        self.settled = threading.Event()  # it has ended, and what could be saved is saved
        self.settled.set()
        self._lock = threading.Lock()
        self._base = result  # without the runs of the present step, which are these, by position:
        self._runs: dict[int, Run] = {}
        self._live: dict[int, Run] = {}
        self._snapshot: Result | None = None
        self._notices = list(result.notices)
        self._seconds = 0.0  # of CPU, in the tasks that were computed for it and have ended
        self._costs: dict[Hashable, float] = {}  # of such tasks, until their runs are collected
        self._order: Order | None = None
        self._deadline = math.inf  # once it has been stopped: for the last tours

    def start(self, workflow: Workflow, scheduler: Scheduler) -> "Job":
        self._scheduler, self.step = scheduler, next(workflow, None)
        if self.step:
            self.settled.clear()
            threading.Thread(target=self._drive, args=[workflow], name="tspdash-job", daemon=True).start()
        return self

    def stop(self, notice: str = "", patience: float = STOP_SECONDS) -> None:
        """End it, keeping the best tours that come within `patience`. A run that another job wants goes on."""
        if notice and self.racing and not self.stopped:
            self._notices.append(notice)
        self._deadline = min(self._deadline, time.monotonic() + min(patience, 1e9))
        if order := self._order:
            self._scheduler.stop(order)

    @property
    def stopped(self) -> bool:
        return self._deadline < math.inf

    @property
    def active(self) -> bool:
        return not self.settled.is_set()

    @property
    def racing(self) -> bool:
        """Whether runs are still to come. Bounds may follow."""
        return isinstance(self.step, Race)

    @property
    def place(self) -> int:
        """In the queue, from 1; 0 while it is being served."""
        return self._scheduler.place(order) if (order := self._order) else 0

    @property
    def progress(self) -> tuple[int, int, float]:
        """The present stage's runs that are done, all its runs, and how far its bar is filled."""
        with self._lock:
            step, done, live = self.step, len(self._runs), self._live.values()
            total = len(step.plan) if isinstance(step, Race) else 1
            under_way = sum(run.budget.applied_to(run.solver).share(run.seconds, run.evaluations) for run in live)
        low, high = step.span if isinstance(step, Race) else (0.0, 1.0)
        return done, total, low + (high - low) * min(1.0, (done + under_way) / total)

    @property
    def status(self) -> str:
        """To stand beside that bar."""
        (done, total, _), step = self.progress, self.step
        return (isinstance(step, Race) and step.detail) or f"{done:,} of {counted(total, 'run')} done"

    @property
    def result(self) -> Result:
        """So far, live runs included. The same object until something changes."""
        with self._lock:
            notices = tuple(filter(None, [*self._notices, self.saver.notice]))
            if self._snapshot is None or (self._snapshot.notices, self._snapshot.title) != (notices, self.title):
                result, runs = self._base, self._live | self._runs
                if runs and isinstance(step := self.step, Race):
                    result = result.with_stage(Stage(step.plan, tuple(map(runs.__getitem__, sorted(runs))), step.name))
                self._snapshot = replace(result, notices=notices, title=self.title)
            return self._snapshot

    def _drive(self, workflow: Workflow) -> None:
        try:
            with applying(self.limits), closing(workflow), suppress(StopIteration):
                while (step := self.step) and not self.stopped:
                    self._race(step) if isinstance(step, Race) else self._bound(step)
                    self.saver.save(self._base, self.fresh, head=True)
                    if not self.stopped:
                        self._set(self._base, workflow.send(self.result))
        except Exception as error:
            if not isinstance(error, InputError | WorkersLost):
                logging.getLogger(__name__).exception("A job failed")
            self.error = str(error) if isinstance(error, WorkersLost) else error_text(error)
            self._notices.append(f"The job failed, and these are its runs so far. {self.error}")
        finally:
            self._set(self._base, None)
            self.settled.set()

    def _race(self, step: Race) -> None:
        plan, workers = step.plan, self._scheduler.workers
        # Runs that must not be reused are not shared with other jobs either.
        own = None if not self.fresh and all(solver.reusable() for solver in plan.solvers) else object()
        positions: dict[Hashable, list[int]] = {}
        for position in run_order(plan, self.limits.cache_bytes):
            positions.setdefault((plan.key(position), own), []).append(position)
        before = self._base.stage(step.name) or Stage(plan, name=step.name)
        if before.plan is not plan and before.plan.hash != plan.hash:
            raise InputError("The saved experiment took another course, so it can't be carried on. Delete it first.")
        self._set(self._base.with_stage(before), step)
        self.saver.save(self._base, self.fresh, head=True)

        def take(values: Any, live: dict[Hashable, Run], **changes: Any) -> None:
            wanted = [(at, value) for key, value in values for at in positions[key] if at not in self._runs]
            ended = [(at, placed(at, value, changes)) for at, value in wanted]
            with self._lock:
                self._runs.update(ended)
                self._live = {at: plan.placed(at, run) for key, run in live.items() for at in positions[key]}
                self._snapshot = None
            self.saver.queue(step.name, ended)

        def placed(position: int, value: Run | BaseException, changes: dict[str, Any]) -> Run:
            if not isinstance(value, Run):
                value = Run(*plan.task(position), "failed", error=error_text(value), computed=now(), machine=machine())
            return plan.placed(position, value, **changes)

        def look_up(others: dict[Any, Any]) -> Iterator[Hashable]:
            found = {key: run for (key, _), run in others.items() if getattr(run, "status", "") == "finished"}
            found |= {} if self.fresh or before.complete else self.saver.reusable(plan, workers)
            found |= {plan.key(position): run for position, run in before.positioned() if run.status == "finished"}
            take((((key, own), run) for key, run in found.items()), {}, reused=True)
            return ((key, own) for key in found)

        def collect(values: Any, live: dict[Hashable, Run]) -> None:
            take(values, live)
            self._seconds += sum(self._costs.pop(key, 0.0) for key, _ in values)
            self.saver.save(self._base, self.fresh)
            self._meter(step, sum(run.seconds for run in live.values()))

        def start(key: Hashable, stop: Stop, watch: Watch) -> Any:
            task = plan.task(positions[key][0])
            if self.limits.hosted:
                return in_thread(self._capped_run, dispatcher, key, task, stop, watch)
            return workers.start(task, stop, watch, plan.all_cores)

        dispatcher = Dispatcher()
        self._meter(step, 0.0)
        order = Order(positions, start, Priority.RUN, self.saver.owner, plan.budgets[0].seconds or 0.0)
        try:
            self._follow(order, collect, look_up)
        finally:
            take([(key, run) for key, run in order.live.items() if run.status != "running"], {})
            take(order.live.items(), {}, status="stopped")
            take([((plan.key(position), own), run) for position, run in before.positioned()], {})  # stopped last time
            self._base = replace(self.result, notices=())
            self.saver.save(self._base, self.fresh)

    def _capped_run(self, dispatcher: Dispatcher, key: Hashable, task: Task, stop: Stop, watch: Watch) -> Run:
        """All of its thread's work is counted, not only the search."""
        began = work_seconds()
        try:
            with working(self.limits, TASK_BYTES + CITY_BYTES * task.instance.n):
                if needs_own_process(task.solver):  # which has no caps, so its memory is claimed here
                    task.solver.check(task.instance)
                return dispatcher.run(task, stop, watch)
        finally:
            self._costs[key] = work_seconds() - began

    def _bound(self, step: Bounding) -> None:
        def collect(values: Any, live: dict[Any, Bound]) -> None:
            bounds = dict(self._base.bounds)
            for (_, problem), bound in (*live.items(), *values):
                if isinstance(bound, BaseException):
                    raise RuntimeError(f"the lower bound ended with {error_text(bound)}") from bound
                if problem not in bounds or bound.proven or bound.value > bounds[problem].value:
                    bounds[problem] = bound
            self._set(replace(self._base, bounds=bounds), step)

        def searched(search: Callable[[Stop, Watch], Bound], stop: Stop, watch: Watch) -> Bound:
            room.raise_claim(BOUND_BYTES)
            return search(stop, watch)

        calls = {bound_key(key): partial(searched, search) for key, search in step.searches.items()}
        self._follow(Order.of(calls, Priority.IDLE, self.saver.owner), collect)

    def _follow(self, order: Order, collect: Callable[[Any, Any], None], *look_up: Any) -> None:
        """Pass on an order's news until it is closed."""
        scheduler, taken, over = self._scheduler, 0, False
        shown: dict[Any, Any] = {}
        self._order = scheduler.submit(order, *look_up)
        try:
            while not over:
                patience = self.limits.unwatched_seconds if self.racing else self.limits.unwatched_bound_seconds
                if time.monotonic() > self.seen + patience:
                    reason = f"The job was stopped after nobody had watched it for {patience:g} s."
                    self.stop(self.limits.refusal(reason))
                if self.stopped:
                    scheduler.stop(order)
                if time.monotonic() > self._deadline:
                    scheduler.withdraw(order)
                over = order.closed.wait(TICK_SECONDS)
                values, live = scheduler.news(order, taken)
                if values or live.keys() != shown.keys() or any(live[key] is not shown[key] for key in live):
                    taken, shown = taken + len(values), live
                    collect(values, live)
        finally:
            scheduler.withdraw(order)
            self._order = None
        if order.error:
            raise order.error

    def _meter(self, step: Race, live_seconds: float) -> None:
        # A study's checks get as much again as its sweep, which `Request.cost` doesn't count.
        cap, checking = self.limits.cpu_seconds, step.name and self.request.studies
        allowed = cap * (SLACK if step.plan.budget.timed else 1) * (2 if checking else 1)
        # This thread's own work is such as a tuning's choice of settings, and saving.
        if self._seconds + live_seconds + work_seconds() > allowed and len(self._runs) < len(step.plan):
            self.stop(self.limits.refusal(f"The job was stopped at this host's limit of {cap:g} CPU seconds."))

    def _set(self, base: Result, step: Step | None) -> None:
        with self._lock:
            self._base, self.step, self._runs, self._live, self._snapshot = base, step, {}, {}, None


def bound_key(problem_hash: str) -> tuple[str, str]:
    return "bound", problem_hash
