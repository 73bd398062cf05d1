"""How much a machine can do, and how much of it a public host gives each visitor."""

from __future__ import annotations

import math
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from tspdash.errors import InputError

if TYPE_CHECKING:
    from tspdash.experiments.experiment import Plan

MB = 10**6
RUN_LOCALLY = 'For more, get tspdash\'s source and type "make run" to start it on your own computer.'


@dataclass(frozen=True)
class Limits:
    """What the dashboard allows. The defaults are for one's own computer."""

    hosted: bool = False
    cities: float = math.inf  # in one instance
    instances: float = math.inf  # in one job
    file_bytes: float = math.inf
    cpu_seconds: float = math.inf  # of one job
    runs: float = math.inf  # in one job
    bound_seconds: float = 10.0
    replay_seconds: float = math.inf
    jobs_a_visitor: int = 16  # waiting or running
    jobs: int = 100  # in the queue
    unwatched_seconds: float = math.inf
    experiments_a_visitor: float = math.inf
    store_bytes: float = math.inf
    expiry_days: float = math.inf
    cache_bytes: int | None = None  # for distances and neighbours, if not the cache's own default
    tick_seconds: float = 0.25

    def refusal(self, reason: str) -> str:
        return f"{reason} {RUN_LOCALLY}" if self.hosted else reason

    @property
    def upload_note(self) -> str:
        """To stand beside an uploader, which turns a larger file away before we can say why. Empty unless hosted."""
        limit = f"This host takes up to {self.file_bytes / MB:g} MB and {self.cities:,} cities."
        return self.refusal(limit) if self.hosted else ""

    def check_cities(self, n: int) -> None:
        self._check(n, self.cities, "cities")

    def check_instances(self, count: int) -> None:
        self._check(count, self.instances, "instances a job")

    def check_file(self, nbytes: int) -> None:
        self._check(math.ceil(100 * nbytes / MB) / 100, self.file_bytes / MB, "MB a file")

    def check_runs(self, runs: int, cpu_seconds: float | None = None) -> None:
        self._check(runs, self.runs, "runs a job")
        self._check(round(cpu_seconds or 0, 2), self.cpu_seconds, "CPU seconds a job")

    def check_plan(self, plan: Plan) -> None:
        """Refuse what is sure to be too much. A job whose time can't be foreseen is metered while it runs."""
        self.check_instances(len(plan.instances))
        self.check_cities(max(instance.n for instance in plan.instances))
        self.check_runs(len(plan), plan.cpu_seconds)

    def _check(self, asked: float, limit: float, what: str) -> None:
        if asked > limit:
            raise InputError(self.refusal(f"This host allows up to {limit:,.10g} {what}, and this has {asked:,.10g}."))


LOCAL = Limits()
HOSTED = Limits(
    hosted=True,
    cities=2_000,
    instances=8,
    file_bytes=5 * MB,
    cpu_seconds=60,
    runs=2_000,
    bound_seconds=3,
    replay_seconds=10,
    jobs_a_visitor=2,
    jobs=60,
    unwatched_seconds=120,  # browsers let a hidden tab ask only once a minute
    experiments_a_visitor=200,
    store_bytes=500 * MB,
    expiry_days=7,
    cache_bytes=48 * MB,
    tick_seconds=1.0,
)


def limits() -> Limits:
    """Any value of TSPDASH_HOSTED but a plain "no" turns the caps on, so that a typo errs on the safe side."""
    return LOCAL if os.environ.get("TSPDASH_HOSTED", "").lower() in ("", "0", "false", "no") else HOSTED


@cache
def usable_cores() -> int:
    """The cores that this process may use, given its affinity and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, int(min(cores, cpu_quota())))


def cpu_quota(root: Path = Path("/sys/fs/cgroup"), membership: Path = Path("/proc/self/cgroup")) -> float:
    """The tightest quota, in cores, of this process's control group and those above it."""
    groups = {Path()}
    with suppress(OSError):
        for line in membership.read_text().splitlines():
            group = Path(line.split(":", 2)[-1].lstrip("/"))
            groups |= {group, *group.parents}
    cores = math.inf
    for group in groups:
        version_2 = [root / group / "cpu.max"]
        version_1 = [root / "cpu" / group / f"cpu.cfs_{name}_us" for name in ("quota", "period")]
        for files in (version_2, version_1):
            with suppress(OSError, ValueError):  # no quota is spelled "max" or -1
                quota, period = (int(word) for file in files for word in file.read_text().split())
                if quota > 0:
                    cores = min(cores, quota / period)
    return cores
