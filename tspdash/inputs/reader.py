"""The one reader: it opens a file, guesses once how to read its table, and then parses strictly."""

import gc
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from tspdash.errors import InputError
from tspdash.inputs.catalogue import with_known_optimum
from tspdash.inputs.formats import ENCODING, Source
from tspdash.inputs.formats.tsplib import read_tsplib
from tspdash.inputs.guess import guess, promise
from tspdash.inputs.options import Question, ReadOptions
from tspdash.inputs.parse import parse
from tspdash.inputs.scheme import Scheme
from tspdash.inputs.table import Table
from tspdash.limits import LOCAL, Limits
from tspdash.problem.graph import least_no_road
from tspdash.problem.instance import Instance


@dataclass
class Reading:
    """What the reader understood, as far as it got. It ends with an instance or with an error."""

    name: str
    source: Source = field(default_factory=Source)
    sheet: str = ""
    table: Table | None = None
    scheme: Scheme | None = None
    instance: Instance | None = None
    error: InputError | None = None

    def result(self) -> Instance:
        if self.instance is None:
            raise self.error or InputError("Nothing was read.")
        return self.instance


def examine(source: Any, name: str, options: ReadOptions | None = None, limits: Limits = LOCAL) -> Reading:
    """Read a file's content, a `Table`, a DataFrame or an array, and keep any error in the reading."""
    reading = Reading(PureWindowsPath(name.removesuffix(".gz")).stem or "cities")
    # Rows hold no cycles, and scanning them again and again as they pile up would double the time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        reading.instance = with_known_optimum(_one_no_road(_read(source, reading, options or ReadOptions(), limits)))
    except UnicodeError as error:
        reading.error = Question(f"The file is not {reading.source.encoding} text ({error}). {ENCODING}")
    except InputError as error:
        error.args = (f"{error} {_about_sheets(reading)}".strip(),)
        reading.error = error.with_traceback(None)
    finally:
        if reading.scheme:
            reading.scheme.rows = []
        if collecting:
            gc.enable()
    return reading


def _read(content: Any, reading: Reading, options: ReadOptions, limits: Limits) -> Instance:
    source, notes = reading.source, []
    if isinstance(content, bytes):
        source.open(content, options, limits)
        if source.encoding and not (options.encoding or source.encoding.startswith(("utf", "ascii"))):
            notes.append(f"The text was read as {source.encoding}. If names look wrong, set the encoding option.")
        if source.tsplib:
            return read_tsplib(source.tsplib(), reading.name, options.metric, notes, limits)
        reading.sheet, content = _sheet(source, options)
        notes += [_about_sheets(reading)] * (options.sheet is None and len(source.tables) - len(source.hidden) > 1)
    elif not isinstance(content, Table):
        from tspdash.inputs.formats.frames import frame_table  # pandas is slow to import

        content = frame_table(content)
    reading.table, reading.scheme, options = content, Scheme(content, notes), content.settled(options)
    guess(reading.scheme, options, limits)
    return parse(reading.scheme, reading.name, options, limits)


def _sheet(source: Source, options: ReadOptions) -> tuple[str, Table]:
    """The chosen sheet, or else the first that plainly holds cities, or else the most promising."""
    names = [name for name in source.tables if name not in source.hidden]
    if options.sheet is not None and "" not in source.tables:
        known = {str(number): name for number, name in enumerate(source.tables, 1)}
        known |= {name.casefold(): name for name in source.tables if isinstance(options.sheet, str)}
        if not (names := [known[key] for key in known.keys() & {str(options.sheet).casefold()}]):
            raise InputError(f"The file has no sheet {options.sheet!r}. It has: {', '.join(source.tables)}.")
    if not names:
        raise InputError("The workbook has no visible sheet. Name one with the sheet option (--sheet).")
    best = None
    for name in names[:100]:
        table, rank = source.tables[name](), 0
        with suppress(InputError):
            rank = promise(table, table.settled(options)) if names[1:] else 0
        if best is None or (rank, len(table.head)) > best[0]:
            best = (rank, len(table.head)), name, table
        if rank == 3:
            break
    assert best
    return best[1:]


def _about_sheets(reading: Reading) -> str:
    others = [name for name in reading.source.tables if name != reading.sheet]
    choice = f" The sheet option chooses another: {', '.join(others[:20])}." * bool(others)
    return f"Read the sheet {reading.sheet}.{choice}" if reading.sheet else ""


def _one_no_road(instance: Instance) -> Instance:
    """Solvers know one length for "no road". Several, such as 1e99 beside a forbidden leg, all become forbidden."""
    matrix = instance.matrix
    if matrix is None or (least := least_no_road(matrix)) >= matrix.max():
        return instance
    note = f"Distances of {least:g} or more dwarf the others, and were read as forbidden legs."
    return replace(instance, matrix=np.where(matrix < least, matrix, np.inf), notes=(*instance.notes, note))
