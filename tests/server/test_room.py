"""A host's memory, and the work that goes on beside its queue."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from tests.toys import Shuffle, until
from tspdash.analysis.request import Request
from tspdash.analysis.result import Result
from tspdash.clock import add_work
from tspdash.errors import InputError
from tspdash.limits import HOSTED, MB, applying
from tspdash.problem.instance import Instance
from tspdash.room import SPARE, Room
from tspdash.runs.estimate import Estimate
from tspdash.runs.plan import Plan
from tspdash.server.job import Job
from tspdash.server.weight import weight
from tspdash.server.work import Allowances, overrun_warning

CEILING = HOSTED.memory_bytes - SPARE


class Memory:
    """With things that can be dropped, each by a relief of its own."""

    def __init__(self, base, *droppable):
        self.base, self.held, self.looks = base, dict(enumerate(droppable)), 0
        self.room = Room(self.used)
        self.room.reliefs = [lambda key=key: self.held.pop(key, 0) for key in self.held]

    def used(self):
        self.looks += 1
        return self.base + sum(self.held.values())

    def claim(self, nbytes):
        with applying(HOSTED):
            self.room.make_room(nbytes)


def test_no_more_is_dropped_than_a_claim_needs():
    memory = Memory(CEILING - 200 * MB, 60 * MB, 60 * MB, 60 * MB)
    memory.room.make_room(1000 * MB)  # by a local user
    memory.claim(20 * MB)
    assert list(memory.held) == [0, 1, 2]
    memory.claim(100 * MB)
    assert list(memory.held) == [2]


def test_a_large_claim_waits_for_other_work_and_a_small_one_does_not():
    memory = Memory(CEILING - 110 * MB, 10 * MB)
    with ThreadPoolExecutor(2) as pool:
        with applying(HOSTED), memory.room.claimed(MB):
            memory.room.raise_claim(64 * MB)
            large = pool.submit(memory.claim, 64 * MB)
            pool.submit(memory.claim, MB).result(30)
            until(lambda: memory.looks > 6 or large.done())
            assert not large.done()
        large.result(30)
    assert memory.held


def test_a_claim_does_not_wait_for_work_that_is_waiting_for_it(monkeypatch):
    monkeypatch.setattr("tspdash.room.STALLED_SECONDS", 0.1)
    memory = Memory(CEILING - 130 * MB, 30 * MB)
    with ThreadPoolExecutor(1) as pool, applying(HOSTED), memory.room.claimed(64 * MB):
        assert pool.submit(memory.claim, 64 * MB).exception(30) is None
    assert not memory.held  # both now allocate


def test_a_server_that_is_large_for_other_reasons_goes_on_serving():
    memory = Memory(2000 * MB, MB)
    memory.claim(64 * MB)
    assert not memory.held
    memory.held[0] = MB
    memory.claim(64 * MB)
    assert memory.held  # it is not emptied again for every run


def test_memory_that_is_slow_to_go_does_not_raise_the_ceiling():
    memory = Memory(CEILING - 200 * MB, MB)
    memory.claim(MB)
    memory.base = CEILING + 20 * MB
    memory.claim(MB)
    memory.held[0] = MB
    memory.claim(MB)
    assert not memory.held


def test_a_weight_counts_what_is_kept_once():
    cities = Instance("a", "matrix", matrix=np.ones((500, 500)))
    job, data = Job(Result.of(Request(Plan.of(cities, Shuffle(), runs=1, seconds=1)))), bytes(MB)
    assert 3 * MB < weight([{"job": job, "rows": lambda: data}, cities.numbers[1:]]) < 3.1 * MB


def test_a_visitors_files_have_an_allowance():
    allowances = Allowances(HOSTED)
    for _ in range(2):
        with allowances.spent("a"):
            add_work(40)
    with pytest.raises(InputError, match=r"60 CPU seconds in 5 minutes.*Try again in \d\d\d? s"), allowances.spent("a"):
        pass
    with allowances.spent("b"):
        pass


def test_an_estimate_over_the_cap_is_warned_of():
    trials = [Estimate(0.1), Estimate(0.3)]
    assert (
        overrun_warning(trials, 290, HOSTED) == overrun_warning(trials, 999, replace(HOSTED, cpu_seconds=np.inf)) == ""
    )
    assert "after 60 CPU seconds" in overrun_warning(trials, 310, HOSTED)
