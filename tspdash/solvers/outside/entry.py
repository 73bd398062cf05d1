"""What all entries from outside share: they hand over tours, count no evaluations, and can't be replayed."""

import inspect
import re
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Literal, Self, cast
from uuid import uuid4

import numpy as np
from pydantic import Field

from tspdash.clock import setup
from tspdash.errors import InputError
from tspdash.problem.instance import Instance
from tspdash.problem.measuring import measured_tour
from tspdash.solvers.base import MAX_LABEL, Rng, Solver, Spent, Step
from tspdash.solvers.missing import MissingSolver
from tspdash.solvers.spec import solver_classes

OutsideKind = Literal["", "function", "program", "tours", "peer"]


class Outside(Solver, listed=False):
    kind: ClassVar[OutsideKind]

    def tours(self, instance: Instance, seconds: float, seed: int) -> Iterator[Any]:
        """Yield each tour of the `instance` as soon as it is found, within `seconds` and from this `seed`."""
        raise NotImplementedError

    def search(self, instance: Instance, rng: Rng, spent: Spent) -> Iterator[Step]:
        best = None
        for found in self.tours(instance, spent.seconds or 0.0, spent.seed):
            if found is None:
                raise ValueError("it gave no tour")
            with setup():
                tour, length = measured_tour(instance, np.array(found))
            if best is None or length < best.length:
                best = Step(tour, length, 0)
            yield best

    @classmethod
    def is_built_in(cls) -> bool:
        return False

    @classmethod
    def reusable(cls) -> bool:
        return False

    @classmethod
    def code_version(cls) -> str:
        return ""


class Given(Outside, listed=False):
    """An entry that only a script or a command line can give. No spec names it, so no page, link or file can."""

    given_name: str
    given_spec: str
    token: str = Field(default_factory=lambda: uuid4().hex)  # tells apart entries of the same name

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        del cls.name, cls.title  # each entry has its own, from the properties below

    def __init__(self, name: str, **fields: Any) -> None:
        if not isinstance(name, str) or not 0 < len(name.strip()) <= MAX_LABEL or not name.isprintable():
            raise InputError(f"An entry's name is text of 1 to {MAX_LABEL} characters, not {name!r:.80}.")
        spec = re.sub("[:,]", " ", name).strip()
        if not spec or spec in solver_classes():  # it must never be taken for that solver
            spec = f"{spec} ({self.kind})".strip()
        super().__init__(**{"given_name": name.strip(), "given_spec": spec, **fields})

    def __hash__(self) -> int:
        return hash(self.token)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Given) and (self.token, self.entry_name) == (other.token, other.entry_name)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.given_name!r})"

    @property
    def spec(self) -> str:
        return self.given_spec

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.given_spec

    @property
    def title(self) -> str:  # type: ignore[override]
        return self.given_name

    @classmethod
    def model_json_schema(cls, *arguments: Any, **options: Any) -> dict[str, Any]:
        """No parameters to show, vary or tune, whatever pydantic's `arguments` and `options` are."""
        return {"properties": {}}

    def differences(self, other: Solver) -> dict[str, Any]:
        return {}

    def preset(self, preset: str = "tuned", /, **changes: Any) -> Self:  # type: ignore[override]
        if set(changes) - {"label"}:
            raise InputError(f"{self.title} has no parameters.")
        return self


class Function(Given, listed=False):
    """`function(instance, seconds, seed)` returns a tour, or yields better and better ones."""

    kind = "function"
    function: Callable[..., Any]

    def __init__(self, function: Callable[..., Any]) -> None:
        named = getattr(function, "func", function)  # that of a partial
        name = getattr(named, "__name__", type(named).__name__).strip("<>")[:MAX_LABEL]
        try:
            inspect.signature(function).bind("instance", "seconds", "seed")
        except (TypeError, ValueError):
            raise InputError(f"As an entry, {name} must take three arguments: instance, seconds and seed.") from None
        super().__init__(name, function=function)

    def tours(self, instance: Instance, seconds: float, seed: int) -> Iterator[Any]:
        found = self.function(instance, seconds, seed)
        yield from found if inspect.isgenerator(found) else [found]


def outside_kind(solver: Solver) -> OutsideKind:
    """Empty for a solver whose runs can be replayed."""
    if isinstance(solver, MissingSolver):
        return cast(OutsideKind, solver.saved_outside)
    return solver.kind if isinstance(solver, Outside) else ""


def needs_seconds(solver: Solver) -> bool:
    return isinstance(solver, Outside) and solver.kind != "tours"


def needs_own_process(solver: Solver) -> bool:
    """Only there can all of somebody else's CPU time be counted, and their code be ended."""
    return not solver.is_built_in() and getattr(type(solver), "own_process", True)
