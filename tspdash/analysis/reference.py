"""What a gap is measured against, and what may honestly be said of a length."""

import math
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np

from tspdash.instance import Instance

# Equal tours, added up in another order, differ by about 1e-15 of their length.
NOISE = 1e-12

NAMES = {"optimum": "known optimum", "proven": "proven optimum", "bound": "lower bound", "best": "best tour found"}


class LowerBound(Protocol):
    @property
    def value(self) -> float: ...

    @property
    def proven(self) -> bool: ...


@dataclass(frozen=True)
class Reference:
    value: float
    kind: Literal["optimum", "proven", "bound", "best"]

    @property
    def name(self) -> str:
        return NAMES[self.kind]

    @property
    def optimal(self) -> bool:
        """Whether the value is known to be the optimum."""
        return self.kind in ("optimum", "proven")

    def gap(self, length: Any) -> Any:
        """How far a length, or each of an array, lies above the reference, in percent. Inf for a forbidden route."""
        length = np.asarray(length, float)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            gap = np.where(length <= self.value * (1 + NOISE), 0.0, (length - self.value) / self.value * 100)
        return np.where(length == math.inf, math.inf, gap)[()]

    def describe(self, length: float) -> str:
        gap = self.gap(length)
        if length == math.inf:
            return "uses a forbidden leg"
        if self.kind == "best":
            return f"{percent(gap)} above the best tour found" if gap else "the best tour found"
        if gap == 0:
            return "optimal" if self.kind == "optimum" else "proven optimal"
        return f"{percent(gap)} above optimal" if self.optimal else f"at most {percent(gap, up=True)} above optimal"


def reference(instance: Instance, best: float, bound: LowerBound | None = None) -> Reference:
    """The firmest ground for gaps, given the best length found. A figure that a tour has beaten is not used."""
    if instance.optimum is not None and instance.optimum <= best * (1 + NOISE):
        return Reference(float(instance.optimum), "optimum")
    if best == 0:
        return Reference(0.0, "proven")
    if bound is not None and 0 < bound.value < math.inf and bound.value <= best * (1 + NOISE):
        reached = best <= bound.value * (1 + NOISE)
        return Reference(float(bound.value), "proven" if bound.proven or reached else "bound")
    return Reference(best, "best")


def percent(gap: float, *, up: bool = False) -> str:
    """A gap as text. Only a true zero reads as 0%, and `up` keeps an "at most" true after rounding."""
    if gap == 0 or not math.isfinite(gap):
        return "0%" if gap == 0 else "∞" if gap > 0 else "–"
    decimals = 1 if gap >= 10 else max(2, -math.floor(math.log10(abs(gap))))
    return f"{math.ceil(gap * 10**decimals - 1e-9) / 10**decimals if up else gap:,.{decimals}f}%"


def length_text(length: float) -> str:
    """A whole length in full, and any other to two decimals or, if it is small, to seven digits."""
    if not math.isfinite(length):
        return "forbidden leg" if length > 0 else "–"
    return f"{length:,.{2 if length % 1 else 0}f}" if 1e3 <= length < 1e15 else f"{length:.7g}"
