"""When, where and with which code an experiment was computed."""

import platform
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from importlib import metadata

from tspdash.experiments.limits import usable_cores
from tspdash.solvers import Solver


@cache
def version_of(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:  # run from a checkout that was never installed
        return "unknown"


@dataclass(frozen=True)
class Origin:
    created: str  # ISO 8601, UTC
    versions: Mapping[str, str]
    machine: str
    code: tuple[str, ...]  # each solver's `code_version`, in the plan's order

    @classmethod
    def here(cls, solvers: Iterable[Solver] = ()) -> "Origin":
        libraries = {package: version_of(package) for package in ("numpy", "numba", "scipy")}
        return cls(
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            versions={"tspdash": version_of("tspdash"), "python": platform.python_version(), **libraries},
            machine=f"{platform.system()} on {platform.machine()}, {usable_cores()} usable cores",
            code=tuple(solver.code_version() for solver in solvers),
        )
