"""How long the work on a bound may go on."""

from collections.abc import Callable

from tspdash.bounds.bound import Bound
from tspdash.clock import Stopwatch

WATCH_SECONDS = 1.0  # the first bounds are too weak to show


class TimeLimit:
    """CPU seconds of the calling thread, without compiling, as for a run."""

    def __init__(
        self, seconds: float, stop: Callable[[], bool] | None, watch: Callable[[Bound], None] | None = None
    ) -> None:
        self._seconds, self._stop, self._stopwatch = seconds, stop, Stopwatch()
        self._watch, self._next_watch, self._best = watch, WATCH_SECONDS, 0.0

    def report(self, value: float) -> None:
        """Take note of a valid bound. Every second, `watch` is handed the best so far."""
        self._best = max(self._best, value)
        if self._watch and self._best and self.spent >= self._next_watch:
            self._next_watch = self.spent + WATCH_SECONDS
            self._watch(Bound(self._best))

    @property
    def spent(self) -> float:
        return self._stopwatch.read()

    @property
    def left(self) -> float:
        return self._seconds - self.spent

    @property
    def stopped(self) -> bool:
        return bool(self._stop and self._stop())

    @property
    def over(self) -> bool:
        return self.stopped or self.left <= 0
