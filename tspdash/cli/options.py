"""What the commands share: options, exit statuses and printing."""

import inspect
import json
import math
import os
import re
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from functools import wraps
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Annotated, Any, TextIO

from typer import BadParameter, Option

import tspdash
from tspdash.errors import InputError

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
CITIES_HELP = "A file, - for standard input, a sample's name such as eil51, or kind:n[:seed] such as clustered:500:7."


def _count(text: str) -> int:
    with suppress(ValueError):
        if float(text).is_integer():
            return int(float(text))
    raise BadParameter(f"{text!r} is not a whole number.")


Evaluations = Annotated[
    int | None, Option(metavar="N", parser=_count, help="Evaluations for a run, such as 5000 or 1e6.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object, and nothing else, on stdout.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress.")]


def _import_plugins(files: list[Path] | None) -> None:
    for file in files or ():
        spec = spec_from_file_location(file.stem, file)
        if not spec or not spec.loader or not os.access(file, os.R_OK):
            raise InputError(f"The plug-in {file} is not a Python file that can be read.")
        if file.stem in sys.modules:
            raise InputError(f"A module called {file.stem} is loaded already; give the plug-in {file} another name.")
        module = sys.modules[file.stem] = module_from_spec(spec)
        try:
            with redirect_stdout(sys.stderr):
                spec.loader.exec_module(module)
        except Exception as error:
            raise InputError(f"The plug-in {file} failed to load: {type(error).__name__}: {error}") from None


Plugins = Annotated[
    list[Path] | None, Option(metavar="FILE.py", callback=_import_plugins, help="Run this file to add its solvers.")
]
Loader = Callable[[str], "tspdash.Instance"]
Command = Callable[..., None]


def _loader(
    start: Annotated[
        str | None, Option(metavar="NAME", help="Start at this city: its name, or its number if it has none.")
    ] = None,
    end: Annotated[str | None, Option(metavar="NAME", help="End at this city, without returning.")] = None,
    open: Annotated[bool, Option("--open", help="Don't return to the start.")] = False,
    detours: Annotated[
        bool, Option("--detours", help="Go by way of other stops where there is no direct road, or a longer one.")
    ] = False,
    initial: Annotated[
        str | None, Option(metavar="FILE|file", help="Start from this .tour or route table, or the file's own order.")
    ] = None,
    metric: Annotated[str | None, Option(metavar="NAME", help="euclidean, haversine, manhattan, chebyshev...")] = None,
    columns: Annotated[str | None, Option(metavar="ROLE=COLUMN,...", help="Such as lat=Breite,lon=3,name=1.")] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet, by name or number.")] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="The file's encoding, such as cp1252.")] = None,
    separator: Annotated[str | None, Option(metavar="CHAR", help="One character, tab or space.")] = None,
    decimal: Annotated[str | None, Option(metavar=".|,", help="The decimal mark.")] = None,
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")
    ] = None,
    layout: Annotated[str | None, Option(metavar="KIND", help="cities, matrix, legs, one-way or two-way.")] = None,
    forbidden: Annotated[
        float | None, Option(metavar="NUMBER", help="The distance that marks a forbidden leg.")
    ] = None,
    longitudes: Annotated[int | None, Option(metavar="180|360", help="360 if longitudes count from 0 to 360.")] = None,
    optimum: Annotated[
        float | None, Option(metavar="LENGTH", help="The known optimum, to measure gaps against.")
    ] = None,
    skip_bad_rows: Annotated[bool, Option("--skip-bad-rows", help="Leave out rows that can't be read.")] = False,
) -> Loader:
    options = dict(locals())

    def load(source: str) -> "tspdash.Instance":
        instance = tspdash.load(source, **options)
        say(*(f"{instance.name}: {note}" for note in instance.notes))
        return instance

    return load


def shared_options(name: str, make: Callable[..., Any]) -> Callable[[Command], Command]:
    """Give a command the parameters of `make` as options. Its own parameter `name` gets what that makes."""
    shared = inspect.signature(make).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_options(**options: Any) -> None:
            made = make(**{each: options.pop(each) for each in shared})
            command(**{name: made}, **options)

        own = [parameter for each, parameter in inspect.signature(command).parameters.items() if each != name]
        with_options.__signature__ = inspect.Signature([*own, *shared.values()])  # type: ignore[attr-defined]
        return with_options

    return decorate


reading_cities = shared_options("load", _loader)


def say(*lines: str, file: TextIO | None = None) -> None:
    """Print lines, on stderr by default. A name from a file can't carry control codes to the terminal."""
    for line in lines:
        print(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", line), file=file or sys.stderr)


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False))


def finite(record: dict[Any, Any]) -> dict[str, Any]:
    """A record with null in place of inf and NaN, which JSON lacks."""
    return {
        key: None if isinstance(value, float) and not math.isfinite(value) else value for key, value in record.items()
    }
