"""One bounded cache, shared by all solvers, runs and visitors, for what is costly to derive from an instance."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar
from weakref import WeakValueDictionary

from tspdash.clock import setup


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


T = TypeVar("T", bound=Sized)


class Cache:
    """Drops the least recently used values beyond `capacity` bytes, but always keeps the newest."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._values: OrderedDict[Hashable, Any] = OrderedDict()
        self._building: WeakValueDictionary[Hashable, threading.RLock] = WeakValueDictionary()
        self._lock = threading.Lock()

    @property
    def nbytes(self) -> int:
        return sum(value.nbytes for value in self._values.values())

    def get(self, key: Hashable, build: Callable[[], T]) -> T:
        """The value for `key`. Threads that ask at the same time wait for one build."""
        with self._lock:
            building = self._building.setdefault(key, threading.RLock())
        with building:
            with self._lock:
                if key in self._values:
                    self._values.move_to_end(key)
                    return self._values[key]
            with setup():
                value = build()
            with self._lock:
                self._values[key] = value
                while len(self._values) > 1 and self.nbytes > self.capacity:
                    self._values.popitem(last=False)
            return value


shared = Cache(capacity=256 * 2**20)
