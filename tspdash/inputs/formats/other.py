"""Files that are neither rows of text nor workbooks: gzip, .npy, records, and programs for machines."""

import gzip
import io
import re
import zlib
from collections.abc import Callable
from typing import TextIO

import numpy as np

from tspdash.errors import InputError
from tspdash.inputs.formats.records import edge_list, json_tables, xml_tables
from tspdash.inputs.options import MAX_BYTES
from tspdash.inputs.table import Table
from tspdash.limits import Limits

_MACHINE_CODE = {
    "an Excellon drill file": r"^M48\s*$|^T\d+(C[\d.]+)?\s*\n(X[-+\d.]+Y[-+\d.]+\s*\n)",
    "a Gerber file": r"^%FS[LT]",
    "G-code": r"(?i)^(N\d+ *)?G0?[01] *(F[\d.]+ *)?X[-+\d.]+ *Y[-+\d.]",
}


def unpacked(data: bytes, limits: Limits) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        most = int(min(MAX_BYTES, limits.file_bytes))
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(most + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"The gzip file is damaged ({error}).") from None
        if len(data) > most:
            raise InputError(limits.refusal(f"Unpacked, the file is over the limit of {most / 1e6:g} MB."))
    return data


def array_table(data: bytes) -> Table:
    from tspdash.inputs.formats.frames import frame_table  # pandas is slow to import

    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except Exception as error:  # its header is Python syntax, which can fail in many ways
        raise InputError(f"The .npy file can't be read ({error}). Save an array of numbers, without pickles.") from None
    return frame_table(array)


def record_tables(start: str, text: Callable[[], TextIO]) -> dict[str, Callable[[], Table]]:
    """The tables of text that is not made of rows and cells."""
    for kind, pattern in _MACHINE_CODE.items():
        if re.search(pattern, start, re.M):
            raise InputError(f"This is {kind}, which is not read. Save the holes as a table with the columns x and y.")
    if re.match(r'\{\s*"format":\s*"tspdash experiment"', start):
        raise InputError(
            "This is a saved experiment, not a file of cities. Open it on the History page, or with tspdash export."
        )
    if re.match(r"<(\?xml|!--|!DOCTYPE|html|gpx|kml)", start, re.I):
        tables = list(xml_tables(text().read()))
    elif re.match(r'\{\s*"|\[\s*[\[{]', start):
        try:
            tables = json_tables(text().read())
        except ValueError as error:
            if isinstance(error, InputError | UnicodeError):
                raise
            if re.match(r'\{\s*"|\[\s*\{\s*"', start):
                raise InputError(f"The file starts like JSON, but is not valid: {error}.") from None
            return {}  # an array in a program
    elif re.match(r"(#.*\n)*.+[ ,;\t]\{('\w+': .*)?\}$", start, re.M):
        tables = [("", edge_list(text()))]
    else:
        return {}
    if not tables:
        raise InputError("The file holds no list of points and no table of distances, in JSON, GPX or KML.")
    return {name if tables[1:] else "": (lambda table=table: table) for name, table in tables}  # type: ignore[misc]
