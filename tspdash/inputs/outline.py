"""Where a table's header and its body are."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from tspdash.inputs.headers import columns_for, names_coordinates, pair_roles
from tspdash.inputs.numbers import Cell, coordinates_in, is_number, text_of
from tspdash.inputs.options import Question, ReadOptions
from tspdash.inputs.table import Row, Table


@dataclass(frozen=True)
class Outline:
    """A table that has a row for each city, or for each leg."""

    above: list[Row]  # titles, comments and counts
    header: Row | None
    body: list[Row]  # as much of it as is in the table's head

    @property
    def headers(self) -> list[Cell]:
        return self.header.cells if self.header else []

    @property
    def top(self) -> int:
        """The number of the last row before the body."""
        return self.body[0].number - 1 if self.body else 2**62

    def column(self, column: int) -> list[Cell]:
        """The column's filled cells in the head of the body."""
        cells = (row.cells[column] for row in self.body if column < len(row.cells) and not row.remark)
        return [cell for cell in cells if text_of(cell)]

    def holds(self, column: int) -> int:
        """How many coordinates most of the column's cells hold."""
        counts = Counter(map(coordinates_in, self.column(column)))
        return max((1, 2, 0), key=lambda count: counts[count]) if counts else 0

    @property
    def width(self) -> int:
        return min(300, max(len(cells) for cells in [self.headers, *(row.cells for row in self.body)]))

    def title(self, column: int) -> str:
        """How a message names the column."""
        header = text_of(self.headers[column])[:40] if column < len(self.headers) else ""
        return f"column {column + 1} ({header})" if header else f"column {column + 1}"

    def find(self, column: str | int) -> int:
        """The column with this header, or with this number from 1."""
        wanted = str(column).strip()
        for same in (str, str.casefold) if isinstance(column, str) else ():
            found = [place for place, header in enumerate(self.headers) if same(text_of(header)) == same(wanted)]
            # A number always counts columns, since programs write 0, 1, 2 as headers.
            if found and not wanted.isdecimal():
                return found[0]
        if wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= self.width:
            return int(wanted) - 1
        known = ", ".join(map(self.title, range(min(self.width, 12))))
        raise Question(f"The table has no column {wanted!r}. It has {known}.")


def find_outline(table: Table, options: ReadOptions) -> Outline:
    head = table.head
    if table.bare:
        return Outline([], head[0], head[1:]) if options.header else Outline([], None, head)
    first = next((index for index, row in enumerate(head) if is_data(row)), len(head))
    if options.header is not False:
        for index in reversed(range(min(len(head), 40))):
            header = _uncommented(head[index], table.separator)
            below = head[index + 1 : index + 6]
            if index <= first + 10 and _is_header(header, below) and not _repeats(head[index], head[:index]):
                return Outline(head[:index], header, head[index + 1 :])
    if first == len(head):
        first = next((index for index, row in enumerate(head) if _is_leg(row)), min(1, len(head)))
    # A damaged first city must not pass for a title or a header.
    while 0 < first < len(head) and _resembles(head[first - 1], head[first]):
        first -= 1
    before = [index for index in range(first) if not head[index].remark and len(head[index].filled) > 1]
    if options.header is not False and before and (options.header or _fits(head[before[-1]], head[first:])):
        return Outline(head[: before[-1]], head[before[-1]], head[before[-1] + 1 :])
    if first < len(head) and (options.header or (options.header is None and _numbers_columns(head[first:]))):
        return Outline(head[:first], head[first], head[first + 1 :])
    return Outline(head[:first], None, head[first:])


def is_data(row: Row) -> bool:
    counts = filter(None, map(coordinates_in, row.cells[:300]))
    return not row.remark and sum(islice(counts, 2)) >= 2


def _is_leg(row: Row) -> bool:
    return not row.remark and len(row.filled) >= 3 and any(map(is_number, row.cells[:300]))


def _uncommented(row: Row, separator: str | None) -> Row:
    """numpy and gnuplot write the header as a comment."""
    first = re.sub(r"^\s*(#|//|%)+\s*", "", str(row.cells[0]))
    if not row.commented or (not first and separator != " "):
        return row
    return Row(row.number, [first, *row.cells[1:]] if first else row.cells[1:] or [""])


def _is_header(row: Row, below: list[Row]) -> bool:
    cells = row.cells[:300]
    if sum(map(is_number, cells)) > max(0, len(cells) - 4):
        return False
    if names_coordinates(cells) or names_legs(cells):
        # A title such as "x and y of the holes" splits into more cells than its table has.
        return not below or len(row.filled) <= max(len(other.cells) for other in below) or not row.commented
    return not any(map(coordinates_in, cells)) and any(
        pair_roles(cell) is not None and coordinates_in(other.cells[column]) == 2
        for other in below
        for column, cell in enumerate(cells[: len(other.cells)])
    )


def _repeats(row: Row, earlier: list[Row]) -> bool:
    return any(row.filled == other.filled for other in earlier)


def names_legs(headers: list[Cell]) -> bool:
    return len(headers) > 2 and any(a != b for a in columns_for("from", headers) for b in columns_for("to", headers))


def _resembles(row: Row, data: Row) -> bool:
    """Whether the row has a number where the data has one, and is more than a count."""
    both = any(coordinates_in(a) and coordinates_in(b) for a, b in zip(row.cells[:300], data.cells, strict=False))
    is_count = len(row.filled) == 1 and row.filled[0].isdecimal()
    labelled = str(row.cells[0]).rstrip().endswith((":", "=")) or abs(len(row.cells) - len(data.cells)) > 1
    return both and not (row.commented or is_count or labelled)


def _fits(header: Row, body: list[Row]) -> bool:
    return not any(map(is_number, header.filled)) and (not body or abs(len(header.cells) - len(body[0].cells)) <= 1)


def _numbers_columns(rows: list[Row]) -> bool:
    """pandas writes 0, 1 as the header of an array."""
    first = rows[0]
    if len(rows) < 3 or first.filled != ["0", "1"]:
        return False
    if len(first.filled) < len(rows[1].filled):
        return True
    if not any(text.isdecimal() for row in rows[1:] for text in row.filled):
        raise header_question(first)
    return False


def header_question(row: Row) -> Question:
    return Question(
        f"Row {row.number} ({', '.join(row.filled)}) could be a header or a city. "
        "Set the header option (--header or --no-header).",
        {"It is a header": {"header": True}, "It is a city": {"header": False}},
    )
