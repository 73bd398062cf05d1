"""A host's memory. Work under the caps claims what it will need, and waits while that would not fit.

What is in use is measured and not added up, so it covers the libraries, compiled kernels and child processes too.
"""

import ctypes
import gc
import math
import threading
import time
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil
from cachetools.func import ttl_cache

from tspdash.clock import setup
from tspdash.limits import MB, limits

SPARE = 60 * MB  # for what nobody claims: pages being drawn, and messages on their way
SMALL = 10 * MB  # such a claim neither waits for other work nor makes it wait
LEAST_ROOM = 100 * MB  # for work, even where a local user or the platform's libraries have taken the rest
PATIENCE = 70.0  # seconds to wait for other work; no run is longer
STALLED_SECONDS = 3.0
LOOK_SECONDS = 0.05
LASTING_SECONDS = 60.0  # after which a lack of room is no longer a passing one
M_MMAP_THRESHOLD, M_ARENA_MAX, MADV_DONTNEED = -3, -8, 4

Relief = Callable[[], object]  # frees some memory, and returns true if another call may free more


class Room:
    def __init__(self, used: Callable[[], float]) -> None:
        self.used = used
        self.reliefs: list[Relief] = []  # the least harmful first
        self._claims: dict[int, float] = {}  # by thread, of those that are not waiting
        self._own = threading.local()
        self._line: list[object] = []  # of the large claims that are waiting
        self._relieving = threading.Lock()
        self._floor = 0.0, -math.inf  # what was in use when nothing more could be freed, and until when that holds
        self._had_room = -math.inf  # when the least room was last there

    @contextmanager
    def claimed(self, nbytes: float) -> Iterator[None]:
        """Keep room for `nbytes` more throughout the block."""
        before = getattr(self._own, "claims", ())
        try:
            self._claim((*before, nbytes))
            yield
        finally:
            self._hold(before)

    def raise_claim(self, nbytes: float) -> None:
        """Make this thread's innermost claim, if it has one, at least this large."""
        if (claims := getattr(self._own, "claims", ())) and nbytes > claims[-1]:
            self._claim((*claims[:-1], nbytes))

    @contextmanager
    def released(self) -> Iterator[None]:
        """While this thread waits for work that may itself be waiting for room."""
        claims = getattr(self._own, "claims", ())
        self._hold(())
        yield
        if claims:
            self._claim(claims)

    def make_room(self, nbytes: float = 0) -> None:
        """For what will be allocated at once."""
        with self.claimed(nbytes):
            pass

    def _hold(self, claims: tuple[float, ...]) -> None:
        self._own.claims = claims
        if claims:
            self._claims[threading.get_native_id()] = sum(claims)
        else:
            self._claims.pop(threading.get_native_id(), None)

    @setup()  # or a run would pay for its wait with its budget
    def _claim(self, claims: tuple[float, ...]) -> None:
        if limits().memory_bytes == math.inf:
            return
        self._hold(())  # or two threads could wait for each other
        if (used := self.used()) <= limits().memory_bytes - LEAST_ROOM:
            self._had_room = time.monotonic()
        if sum(claims) > SMALL:
            self._wait_in_line(claims)
        elif used + sum(claims) > self._ceiling():
            self._relieve(sum(claims))
        self._hold(claims)

    def _wait_in_line(self, claims: tuple[float, ...]) -> None:
        """What can't be given room goes ahead alone, since a host that refused everything would serve nobody."""
        need, ticket, began = sum(claims), object(), time.monotonic()
        progress, moved, relieved = 0.0, began, -math.inf
        self._line.append(ticket)
        try:
            while (now := time.monotonic()) < began + PATIENCE:
                ceiling = self._ceiling()
                if self._line[0] is ticket:
                    if self.used() + self._others() + need <= ceiling:
                        break
                    if (latest := _cpu_seconds(self._large())) != progress:
                        progress, moved = latest, now
                    # The others may be waiting for something that this thread has locked.
                    alone = not self._others() or now > moved + STALLED_SECONDS
                    if alone or now > relieved + STALLED_SECONDS:
                        self._relieve(need, beside_others=alone)
                        relieved = time.monotonic()
                    if alone:
                        break
                time.sleep(LOOK_SECONDS)
            self._hold(claims)
        finally:
            self._line.remove(ticket)

    def _others(self) -> float:
        return sum(self._large().values())

    def _large(self) -> dict[int, float]:
        return {thread: claim for thread, claim in self._claims.copy().items() if claim > SMALL}

    def _ceiling(self) -> float:
        (floor, until), most = self._floor, limits().memory_bytes
        return floor + LEAST_ROOM if floor > most - LEAST_ROOM and time.monotonic() < until else most - SPARE

    def _relieve(self, need: float, beside_others: bool = False) -> None:
        """Until there will be room once the other work has ended, and given back what it has used of its claim.

        What goes ahead beside that work needs room for both, since the other may not have allocated yet.
        """

        def short() -> bool:
            return self.used() + (self._others() if beside_others else -self._others()) + need > self._ceiling()

        def still_short() -> bool:
            for free in (_return_freed_memory, gc.collect, _return_freed_memory):
                if not short():
                    return False
                free()
            return short()

        while not self._relieving.acquire(timeout=LOOK_SECONDS):
            limits()  # a page that has been told to start again is interrupted here
        try:
            for relief in self.reliefs:
                while True:
                    if not still_short():
                        return
                    if not relief():
                        break
            # What is only slow to go, such as a closed tab's upload, must not raise the ceiling.
            if still_short() and (now := time.monotonic()) > self._had_room + LASTING_SECONDS:
                self._floor = self.used() - self._others(), now + LASTING_SECONDS
        finally:
            self._relieving.release()


def in_use() -> int:
    """By this process, and by its children apart from the libraries that they share with it."""
    total = psutil.Process().memory_info().rss
    for child in _children():
        with suppress(psutil.Error):
            memory = child.memory_info()
            total += memory.rss - getattr(memory, "shared", 0)
    return total


def _cpu_seconds(threads: Container[int]) -> float:
    """Of these threads, and of the children that they may be waiting for."""
    total = 0.0
    with suppress(psutil.Error):
        total += sum(each.user_time + each.system_time for each in psutil.Process().threads() if each.id in threads)
        total += sum(child.cpu_times().user for child in _children())
    return total


@ttl_cache(ttl=0.25)  # finding them means looking at every process of the machine
def _children() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def keep_heap_small() -> None:
    """glibc keeps freed blocks of up to 32 MB, in a heap for each thread. Have it give large ones back at once."""
    _glibc("mallopt", M_MMAP_THRESHOLD, 2 * MB)
    _glibc("mallopt", M_ARENA_MAX, 2)


def drop_library_pages() -> None:
    """Much of a library, LLVM above all, is read only while it loads. Linux reads a page again if it is needed."""
    for part in psutil.Process().memory_maps(grouped=False) if psutil.LINUX else ():
        # A part that is still being mapped has no pages yet, and one that the loader has changed has anonymous ones.
        if ".so" in part.path and "w" not in part.perms and part.rss > MB and not (part.anonymous or part.swap):
            start, end = (int(address, 16) for address in part.addr.split("-"))
            _glibc("madvise", ctypes.c_void_p(start), ctypes.c_size_t(end - start), MADV_DONTNEED)


def _return_freed_memory() -> None:
    _glibc("malloc_trim", 0)


def _glibc(function: str, *arguments: Any) -> None:
    with suppress(OSError, AttributeError):  # other C libraries need no telling
        getattr(ctypes.CDLL("libc.so.6"), function)(*arguments)


room = Room(in_use)
