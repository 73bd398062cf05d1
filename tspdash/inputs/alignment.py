"""Lining a header up with its columns, where it has fewer or more cells than the rows below it."""

from dataclasses import replace

from tspdash.inputs.headers import columns_for
from tspdash.inputs.numbers import Cell, text_of
from tspdash.inputs.options import Question, ReadOptions
from tspdash.inputs.outline import Outline
from tspdash.inputs.table import Row


def aligned(outline: Outline, separator: str | None, options: ReadOptions) -> Outline:
    rows = [row for row in outline.body if not row.remark]
    if not (outline.header and rows):
        return outline
    headers, widths = outline.headers, {len(row.cells) for row in rows}
    if widths == {len(headers) + 1} and _has_row_names(outline, rows):
        headers = ["", *headers]
    elif separator == " " and len(headers) > max(widths):
        headers = _whole_headers(headers, max(widths))
        first = min(_axes(headers), default=0)
        if len(headers) > max(widths) and first > 1 and outline.holds(first - 1) and not options.columns:
            raise Question(
                f"Row {outline.header.number} has more words than the table has columns, so the coordinates' place is "
                "unclear. Set the columns option by number (--columns x=2,y=3 or lat=2,lon=3)."
            )
    return replace(outline, header=Row(outline.header.number, headers))


def _axes(headers: list[Cell]) -> list[int]:
    return [column for role in ("x", "y", "lat", "lon") for column in columns_for(role, headers)]


def _has_row_names(outline: Outline, rows: list[Row]) -> bool:
    """R and pandas leave the column of row names out of the header."""
    starts = [text_of(row.cells[0]) for row in rows]
    counted = any(starts == [str(number) for number in range(first, first + len(rows))] for first in (0, 1))
    counted &= 0 not in columns_for("id", outline.headers)
    shifted = 0 in _axes(outline.headers) and not outline.holds(0)
    return bool(outline.column(len(outline.headers))) and (counted or shifted)


def _whole_headers(words: list[Cell], width: int) -> list[Cell]:
    """Where spaces separate the cells, `City Name`, `CUST NO.`, `Mid X` and `x (mm)` are each one header."""
    axes, endings = _axes(words), columns_for("name", words) + columns_for("id", words)
    headers = words[:1]
    for column, word in enumerate(words[1:], 1):
        prefixed = column in axes and sum(words[axis - 1] == words[column - 1] for axis in axes if axis) > 1
        belongs = prefixed or str(word).startswith(("(", "[")) or (column in endings and column - 1 not in axes)
        if belongs and len(headers) + len(words) - column > width:
            headers[-1] = f"{headers[-1]} {word}"
        else:
            headers.append(word)
    return headers
