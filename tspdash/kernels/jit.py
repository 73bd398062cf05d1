"""The decorators that compile kernels: cached on disk, free of the GIL, and booked as set-up while they compile."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import event

from tspdash import clock
from tspdash.paths import PACKAGE

# numba compiles a routine again for each constant or narrower integer that it is passed, so kernels widen them first.
int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]
_config: Any = numba.config  # its settings exist only at run time


def digest_of(*files: Path) -> str:
    """A short hash of source files, whatever their line ends."""
    return hashlib.sha256("".join(file.read_text("utf-8") for file in files).encode()).hexdigest()[:16]


KERNELS_DIGEST = digest_of(*sorted((PACKAGE / "kernels").glob("*.py")))


@cache
def _cache_folder() -> str:
    # numba notices neither an edit to a callee in another file nor a change of flags, so both name the folder.
    name = f"{KERNELS_DIGEST}-{numba.__version__}-{int(bool(_config.BOUNDSCHECK))}"
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("tspdash", appauthor=False), name)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        return str(folder)
    # The cache holds machine code, so a shared, guessable folder would not be safe.
    _scratch.append(tempfile.TemporaryDirectory(prefix="tspdash-"))
    return _scratch[-1].name


_scratch: list[tempfile.TemporaryDirectory[str]] = []


def _compile(function: Callable[..., Any], **options: Any) -> Any:
    options["no_cfunc_wrapper"] = True
    previous, _config.CACHE_DIR = _config.CACHE_DIR, _cache_folder()
    try:
        return numba.njit(function, nogil=True, error_model="numpy", **options)
    finally:
        _config.CACHE_DIR = previous


# Reference counting costs local search a third of its speed. Raising an IndexError needs it, though.
_UNCOUNTED = {"_nrt": bool(_config.BOUNDSCHECK)}


def kernel(function: Callable[..., Any]) -> Any:
    """A kernel, called from Python, that works only in the arrays that it is given."""
    return _compile(function, cache=True, **_UNCOUNTED)


def routine(function: Callable[..., Any]) -> Any:
    """Part of a kernel. Only other kernels can call it, which saves compiling an entry from Python."""
    return _compile(function, no_cpython_wrapper=True, **_UNCOUNTED)


def inline(function: Callable[..., Any]) -> Any:
    """A routine that is merged into its callers."""
    return _compile(function, no_cpython_wrapper=True, forceinline=True, **_UNCOUNTED)


class _CompileTimer(event.Listener):
    def on_start(self, event: Any) -> None:
        clock.begin_setup()

    def on_end(self, event: Any) -> None:
        clock.end_setup()


# numba holds this lock both to compile and to load from its cache, for users' own kernels too.
event.register("numba:compiler_lock", _CompileTimer())
