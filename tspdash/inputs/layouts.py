"""What kind of table this is: a row for each city, a matrix, or a row for each leg."""

import math
from itertools import pairwise, product

from tspdash.inputs.headers import columns_for, names_coordinates
from tspdash.inputs.numbers import Cell, is_number, text_of
from tspdash.inputs.options import ReadOptions
from tspdash.inputs.outline import Outline, find_outline, is_data, names_legs
from tspdash.inputs.table import HEAD_ROWS, Row, Table

# What people write in a matrix for "no way"; lower case.
NO_LEG = {"inf", "+inf", "infinity", "∞", "x", "×", "-", "--", "–", "—", "/", "\\", "*", "m", "no", "forbidden"}
NO_LEG |= {".", "xx", "xxx", "---", "**", "***"}
BLANK = {"", "nan", "na", "n/a", "#n/a", "none", "null"}


def find_layout(table: Table, options: ReadOptions) -> str:
    if options.layout:
        return options.layout
    if roles := options.roles.keys() - {"name"}:
        return "legs" if roles & {"from", "to", "distance"} else "cities"
    rows = [row for row in table.head if not row.remark]
    if _has_matching_labels(rows) or has_diagonal_names(table):
        return "matrix"
    if any(not is_data(row) and names_coordinates(row.cells) for row in rows[:40]):
        outline = find_outline(table, options)
        if _lists_legs(outline) and not _has_one_pair(outline):
            return "legs"
        return "matrix" if _diagonal_length(rows) > 6 else "cities"  # cities may be called X and Y
    if names_legs(find_outline(table, options).headers[:12]) and _diagonal_length(rows) <= 3:
        return "legs"
    if _diagonal_length(rows) or _is_square_or_triangle(rows):
        return "matrix"
    return "legs" if _lists_legs(find_outline(table, options)) else "cities"


def is_word(text: str) -> bool:
    return not (is_number(text) or text.lower() in BLANK or text.lower() in NO_LEG)


def has_diagonal_names(table: Table) -> bool:
    """Whether the only words stand along the diagonal, as in a road atlas."""

    def words(row: Row) -> list[int]:
        return [column for column, cell in enumerate(row.cells[:HEAD_ROWS]) if is_word(text_of(cell))]

    return len(table.head) > 2 and all(words(row) == [place] for place, row in enumerate(table.head))


def _has_one_pair(outline: Outline) -> bool:
    return len(columns_for("lat", outline.headers) or columns_for("x", outline.headers)) == 1


def _has_matching_labels(rows: list[Row]) -> bool:
    """Whether the rows below some row start with that row's own words."""
    firsts = [row.start.casefold() for row in rows]
    for index, header in enumerate(rows[:20]):
        labels, body = {text.casefold() for text in header.filled}, list(filter(None, firsts[index + 1 :]))
        if len(labels) < 2 or not 2 <= len(body) <= len(labels) + 5:
            continue
        starts = set(body)
        shared, cornered = starts & labels, not text_of(header.cells[0])
        if any(map(is_number, header.filled[:HEAD_ROWS])) or names_coordinates(header.cells):
            matches = shared == starts and len(labels - shared) <= 1 - cornered and len(shared) > 2
            matches &= cornered or not any(map(is_number, shared))
        else:
            matches = len(shared) >= (len(body) - 1 if cornered and len(body) < 3 else max(2, 0.6 * len(body)))
        if matches:
            return True
    return False


def _numeric(rows: list[Row]) -> tuple[list[Row], list[int]]:
    """The rows that have numbers, and how many each has."""
    counts = [sum(map(is_number, row.cells[: 2 * HEAD_ROWS])) for row in rows]
    return [row for row, count in zip(rows, counts, strict=True) if count], [count for count in counts if count]


def _is_square_or_triangle(rows: list[Row]) -> bool:
    """Whether the numbers are laid out like that, rather than in a few long columns."""
    rows, counts = _numeric(rows)
    steps = [b - a for a, b in pairwise(counts)]
    if any(len(part) > 1 and set(part) in ({1}, {-1}) for part in (steps, steps[1:], steps[2:] * (len(steps) > 5))):
        return True
    most = max(counts, default=0)
    return (most >= 5 and abs(len(rows) - most) <= 1) or most >= HEAD_ROWS - 20


def _diagonal_length(rows: list[Row]) -> int:
    """The length of a diagonal of zeros, or of another mark, that runs through the numbers; 0 if there is none."""
    width = max((len(row.cells) for row in rows), default=0)
    if len(rows) > width + 12:
        return 0
    rows = [row for row in rows if any(map(is_number, row.cells)) or NO_LEG.intersection(row.cells[1:9])]
    for top, left in product(range(3), range(min(width - 2, 8))):
        marks = [_mark(row.cells[place]) for place, row in enumerate(rows[top:], left) if place < len(row.cells)]
        # A small table must be square, since a few zeros may line up by chance.
        spare = len(rows) - top - len(marks)
        if len(marks) < 3 or spare > (len(marks) > 4) or len(set(marks)) > 1:
            continue
        beyond = sum(map(is_number, rows[top].cells[left + len(marks) :][:3]))
        is_mark = marks[0] in (0, -1) or marks[0] >= 999
        beside = sum(map(is_number, rows[top].cells[left:][:9] + rows[-1].cells[left:][:9]))
        if is_mark and beside > 1 and (beyond < 2 or len(rows) > HEAD_ROWS - 20):
            return len(marks)
    return 0


def _mark(cell: Cell) -> float:
    text = text_of(cell).lower()
    try:
        return math.inf if text in NO_LEG or text in BLANK else float(text.replace(",", "."))
    except ValueError:
        return math.nan


def _lists_legs(outline: Outline) -> bool:
    if names_legs(outline.headers):
        return True
    rows = [row.filled for row in outline.body if not row.remark and len(row.filled) == 3]
    if len(rows) < max(3, 0.8 * len(outline.body)) or not outline.holds(outline.width - 1):
        return False
    starts, ends = ({row[side] for row in rows} for side in (0, 1))
    if not any(map(is_number, starts | ends)):
        return len(starts & ends) > 0 or len(starts) == 1 < len(ends)  # a long list starts with one city's legs
    # Numbered cities look like coordinates, unless every pair of them is there.
    n, pairs = len(starts | ends), {frozenset(row[:2]) for row in rows if row[0] != row[1]}
    return all(map(str.isdecimal, starts | ends)) and n > 2 and len(pairs) == n * (n - 1) // 2
