"""From a file's bytes to its tables. The kind of file is told from its content."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TextIO

import chardet

from tspdash.inputs.formats.other import array_table, record_tables, unpacked
from tspdash.inputs.formats.text import MAX_LINE, split_text
from tspdash.inputs.formats.tsplib import is_tsplib
from tspdash.inputs.formats.workbook import Workbook
from tspdash.inputs.options import Question, ReadOptions, check_matrix, check_size
from tspdash.inputs.table import Table
from tspdash.limits import LOCAL, Limits

ENCODING_SAMPLE = 32 * 10**6  # bytes; the one accented name may be in the last row
ENCODING = "Set the encoding option (--encoding), such as utf-8, cp1252, cp1251 or gb18030."


@dataclass
class Source:
    """A file, opened."""

    tables: dict[str, Callable[[], Table]] = field(default_factory=dict)  # by the sheet's name; "" if it has none
    hidden: list[str] = field(default_factory=list)
    encoding: str | None = None
    tsplib: Callable[[], TextIO] | None = None  # opens the text of a TSPLIB file, which is no table

    def open(self, data: bytes, options: ReadOptions, limits: Limits) -> None:
        check_size(len(data))
        data = unpacked(data, limits)
        limits.check_file(len(data))
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            workbook = Workbook(data, limits)
            self.tables, self.hidden = {**workbook.tables}, workbook.hidden
        elif data.startswith(b"\x93NUMPY"):
            self.tables = {"": lambda: array_table(data)}
        else:
            self._open_text(data, options)

    def _open_text(self, data: bytes, options: ReadOptions) -> None:
        sample = data.removesuffix(b"\x1a")  # DOS ends a text file with this, and chardet takes it for binary
        encoding = options.encoding or chardet.detect(sample, max_bytes=ENCODING_SAMPLE, compat_names=False)["encoding"]
        if encoding is None:
            raise Question(f"The file is neither text nor a workbook. If it is text after all: {ENCODING}")
        self.encoding = encoding

        def text() -> TextIO:
            """It is decoded as it is read, so that a file past a limit costs little."""
            try:
                file = io.TextIOWrapper(io.BytesIO(data), encoding)
            except (LookupError, ValueError):
                raise Question(f"There is no encoding called {encoding!r}. {ENCODING}") from None
            if file.read(1) != "\ufeff":
                file.seek(0)
            return file

        start = text().read(20_000).lstrip()
        if records := record_tables(start, text):
            self.tables = records
        elif is_tsplib(start):
            self.tsplib = text
        else:
            table = split_text(text, options.separator)
            # A lower triangle shows its size only at the end, and reading that far would take long.
            last = data[-MAX_LINE:].rstrip().rpartition(b"\n")[2].rpartition(b"\r")[2]
            if table.separator and b'"' not in last[200:]:
                check_matrix(sum(map(bool, last.split(table.separator.encode()))) - 2, LOCAL)
            self.tables = {"": lambda: table}
