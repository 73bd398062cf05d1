"""Checking a saved experiment: every tour is measured again, and every run is replayed."""

import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from tspdash.experiments.absent import Absent
from tspdash.experiments.archive import fault, named, read_unchecked
from tspdash.experiments.experiment import Experiment
from tspdash.experiments.limits import usable_cores
from tspdash.experiments.loop import checked_tour, replay
from tspdash.experiments.origin import Origin
from tspdash.experiments.run import Run


@dataclass(frozen=True)
class Verification:
    problems: list[str]  # one for each run whose tour or length differs
    notes: list[str]
    summary: str

    @property
    def ok(self) -> bool:
        return not self.problems


def verify(data: bytes | str, on_run: Callable[[Run], None] | None = None) -> Verification:
    """Raises InputError only if the file is no experiment at all."""
    experiment = read_unchecked(data)
    changes = _changes(experiment)
    problems, outcomes = [], Counter[str]()
    interrupted = threading.Event()

    def judge(run: Run) -> tuple[str, str | None]:
        if problem := fault(run):
            return "wrong", problem
        if run.status == "failed" or isinstance(run.solver, Absent):
            return "failed" if run.status == "failed" else "measured", None
        difference = _replayed(run, interrupted)
        if difference and id(run.solver) in changes:
            return "changed", f"its tour and length agree, but under the version installed here {difference}"
        return "wrong" if difference else "same", difference

    pool = ThreadPoolExecutor(usable_cores())
    try:
        for run, (outcome, problem) in zip(experiment.runs, pool.map(judge, experiment.runs), strict=True):
            outcomes[outcome] += 1
            if problem:
                problems.append(f"{named(run)}: {problem}.")
            if on_run:
                on_run(run)
    finally:
        interrupted.set()
        pool.shutdown(cancel_futures=True)
    return Verification(problems, _notes(experiment, changes, outcomes), _summary(outcomes))


def _replayed(run: Run, interrupted: threading.Event) -> str | None:
    """How the replay differs from the run, if it does."""
    try:
        run.solver.check(run.instance)
        rounds, last = 0, None
        for last in replay(run):  # noqa: B007
            rounds += 1
            if interrupted.is_set():
                break
        if last is None or rounds != run.rounds:
            return f"the replay ends after {rounds:,} rounds, not {run.rounds:,}"
        tour, length = checked_tour(run.instance, last)
    except Exception as error:
        return f"the replay fails with {type(error).__name__}: {error}"
    if not np.array_equal(tour, run.tour):
        return f"the replay gives another tour, of length {length:.10g} against the file's {run.length:.10g}"
    if last.evaluations != run.evaluations:
        return f"the replay takes {last.evaluations:,} evaluations, not {run.evaluations:,}"
    return None


def _changes(experiment: Experiment) -> dict[int, str]:
    """For each solver, by its id, what has changed since the file was written that could change its tours."""
    then, now = experiment.origin, Origin.here(experiment.plan.solvers)
    libraries = [
        f"{name} {then.versions.get(name, 'of an unknown version')} (here {version})"
        for name, version in now.versions.items()
        if name != "python" and then.versions.get(name) != version
    ]
    if then.machine.partition(",")[0] != now.machine.partition(",")[0]:
        libraries.append(f"another kind of machine ({then.machine})")
    changes = {}
    for solver, old, new in zip(experiment.plan.solvers, then.code, now.code, strict=True):
        code = [f"another version of {solver.name}'s code"] if old != new and not isinstance(solver, Absent) else []
        if code or libraries:
            changes[id(solver)] = ", ".join(code + libraries)
    return changes


def _notes(experiment: Experiment, changes: dict[int, str], outcomes: Counter[str]) -> list[str]:
    notes = [f"The file was made with {change}." for change in changes.values()]
    if outcomes["changed"]:
        notes.append("A change of version can change the tour that a seed gives. Verify with the file's own versions.")
    for solver in experiment.plan.solvers:
        if isinstance(solver, Absent):
            notes.append(f"{solver.spec} was not replayed. {solver.reason} Install the version that made the file.")
    if missing := len(experiment.plan) - len(experiment.runs):
        notes.append(f"The file lacks {missing:,} of its plan's {len(experiment.plan):,} runs.")
    return list(dict.fromkeys(notes))


def _summary(outcomes: Counter[str]) -> str:
    phrases = {
        "same": "replayed to the same tour and length",
        "measured": "measured again but not replayed",
        "failed": "recorded as failed",
        "changed": "different under this version",
        "wrong": "different from what the file says",
    }
    parts = [f"{outcomes[outcome]:,} {phrase}" for outcome, phrase in phrases.items() if outcomes[outcome]]
    return f"Runs checked: {'; '.join(parts) or 'none'}."
