"""What the dashboard allows each visitor, locally and on a public host."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from tspdash.errors import InputError

MB = 10**6
RUN_LOCALLY = 'For more, get tspdash\'s source and type "make run" to start it on your own computer.'


@dataclass(frozen=True)
class Limits:
    """The defaults are for one's own computer."""

    hosted: bool = False
    cities: float = math.inf  # in one instance
    instances: float = math.inf  # in one job
    entries: float = math.inf  # in one job; the tests between them grow with the square of this
    matrix_cells: float = math.inf  # in all the distance tables of one job
    road_steps: float = math.inf  # stops times roads, which is the work of finding all shortest ways
    file_bytes: float = math.inf
    experiment_bytes: float = math.inf  # of an experiment's file, which holds its runs too
    file_seconds: float = math.inf  # of CPU in five minutes, for reading a visitor's files and making their downloads
    memory_bytes: float = math.inf  # of the whole server
    run_bytes: int = 2_000 * MB  # for one run's own tables
    cpu_seconds: float = math.inf  # of one job
    runs: float = math.inf  # in one job
    bound_seconds: float = 10.0
    replay_seconds: float = math.inf
    jobs_a_visitor: int = 16  # waiting or running
    jobs: int = 100  # in the queue
    unwatched_seconds: float = math.inf
    unwatched_bound_seconds: float = math.inf
    experiments_a_visitor: float = math.inf
    store_bytes: float = math.inf
    expiry_days: float = math.inf
    all_expire: bool = False  # even experiments that were saved without caps
    cache_bytes: int = 256 * 2**20  # of distances and neighbours, that a job can count on finding again
    tick_seconds: float = 0.25

    def refusal(self, reason: str) -> str:
        return f"{reason} {RUN_LOCALLY}" if self.hosted else reason

    def upload_note(self, nbytes: float) -> str:
        """To stand beside an uploader, which turns a larger file away before we can say why. Empty unless hosted."""
        limit = f"This host takes up to {nbytes / MB:g} MB and {self.cities:,} cities."
        return self.refusal(limit) if self.hosted else ""

    def check_cities(self, n: int) -> None:
        self._check(n, self.cities, "cities")

    def check_instances(self, count: int) -> None:
        self._check(count, self.instances, "instances a job")

    def check_file(self, nbytes: int) -> None:
        self._check(math.ceil(100 * nbytes / MB) / 100, self.file_bytes / MB, "MB a file")

    def check_experiment_file(self, nbytes: int) -> None:
        self._check(math.ceil(100 * nbytes / MB) / 100, self.experiment_bytes / MB, "MB an experiment file")

    def check_matrices(self, cells: int) -> None:
        self._check(cells, self.matrix_cells, "distances in the tables of a job")

    def check_roads(self, roads: int, stops: int) -> None:
        if roads * stops > self.road_steps:
            self._check(roads, self.road_steps // stops, f"one-way roads among {stops:,} stops with detours")

    def check_runs(self, runs: int, cpu_seconds: float | None = None) -> None:
        self._check(runs, self.runs, "runs a job")
        self._check(round(cpu_seconds or 0, 2), self.cpu_seconds, "CPU seconds a job")

    def check_entries(self, count: int) -> None:
        self._check(count, self.entries, "solver settings a job")

    def _check(self, asked: float, limit: float, what: str) -> None:
        if asked > limit:
            raise InputError(self.refusal(f"This host allows up to {limit:,.10g} {what}, and this has {asked:,.10g}."))


LOCAL = Limits()
HOSTED = Limits(
    hosted=True,
    cities=2_000,
    instances=8,
    entries=400,
    matrix_cells=2_000**2,
    road_steps=2 * 10**8,
    file_bytes=5 * MB,
    experiment_bytes=25 * MB,
    file_seconds=60,
    memory_bytes=690 * MB,
    run_bytes=64 * MB,
    cpu_seconds=60,
    runs=2_000,
    bound_seconds=3,
    replay_seconds=10,
    jobs_a_visitor=2,
    jobs=60,
    unwatched_seconds=120,  # browsers let a hidden tab ask only once a minute
    unwatched_bound_seconds=5,  # they would pile up on a busy host, and a page offers to find those that it lacks
    experiments_a_visitor=200,
    store_bytes=500 * MB,
    expiry_days=7,
    cache_bytes=64 * MB,
    tick_seconds=1.0,
)


_applied: ContextVar[Limits | None] = ContextVar("limits", default=None)
_askers: list[Callable[[], Limits]] = [lambda: LOCAL]


def limits() -> Limits:
    """Of the visitor whom this thread works for. Commands and scripts have no caps."""
    return _applied.get() or _askers[0]()


@contextmanager
def applying(caps: Limits) -> Iterator[None]:
    token = _applied.set(caps)
    try:
        yield
    finally:
        _applied.reset(token)


def ask_with(ask: Callable[[], Limits]) -> None:
    """How to find the caps of a thread that has had none applied: Streamlit starts those of the pages."""
    _askers[0] = ask
