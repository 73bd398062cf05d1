"""Distance matrices: full or triangular, with or without labels on either side."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from tspdash.errors import InputError
from tspdash.inputs.distances import UNREADABLE, distances, matrix_instance
from tspdash.inputs.headers import is_total
from tspdash.inputs.numbers import Notation, is_number, text_of
from tspdash.inputs.options import Question, ReadOptions
from tspdash.inputs.outline import BLANK, NO_LEG
from tspdash.inputs.rows import is_aside
from tspdash.inputs.table import Row, Table
from tspdash.inputs.triangles import has_plain_diagonal, mirrored, squared
from tspdash.instance import MAX_MATRIX, Instance, check_city_count, check_matrix_size


@dataclass
class _Block:
    """The matrix with its labels, as numbers. Only the first row and column can be labels, so they are kept as text."""

    values: np.ndarray
    across: list[str]
    down: list[str]
    rows: list[int]  # their numbers in the file
    widths: list[int]
    margin: int  # empty columns to the left

    def place(self, row: int, column: int) -> str:
        return f"Row {self.rows[min(row, len(self.rows) - 1)]}, column {self.margin + column + 1}"


def read_matrix(table: Table, name: str, options: ReadOptions, notes: list[str]) -> Instance:
    block = _block(table, options)
    top, left, matrix = _square(block, options)
    check_matrix_size(len(matrix))
    names = _names(block, top, left, matrix, notes)
    if top and all(map(is_number, block.across[left:])):
        notes.append("The first row was read as labels, not distances. The header option changes this.")
    if mirrored(matrix):
        notes.append("One triangle is given, so each distance holds in both directions.")
    return matrix_instance(matrix, names, name, options, notes, lambda a, b: block.place(a + top, b + left))


def _is_word(text: str) -> bool:
    return not (is_number(text) or text.lower() in BLANK or text.lower() in NO_LEG)


def _first_row(head: list[Row]) -> int:
    """Past the titles and a count, to the header or the first row of distances."""
    rows = [row.filled for row in head[:30]]
    first = next((index for index, row in enumerate(rows) if any(map(is_number, row[1:]))), None)
    if first is None:
        return 0
    # A title may hold a number too, but among words.
    while rows[first + 2 :] and len(rows[first]) < 0.7 * len(rows[first + 1]) and sum(map(_is_word, rows[first])) > 1:
        first += 1
    while first and _starts_triangle(rows[first - 1], rows[first]):
        first -= 1
    above, widest = rows[first - 1], max(map(len, rows[first:]))
    starts = [row[0] for row in rows[first + 1 :]]
    is_header = len(starts) > 2 and rows[first][-widest + 1 :][: len(starts)] == starts and _counts_up(starts)
    return first - bool(
        first and len(above) >= max(2, widest - 1) and not any(map(is_number, above[1:])) and not is_header
    )


def _starts_triangle(row: list[str], below: list[str]) -> bool:
    """A lower triangle may start with a lone distance, with a lone label, or with rows of dashes."""
    if len(row) == 1 and len(below) == 2:
        if is_number(below[0]):
            return not _is_word(row[0])
        return _is_word(row[0]) and bool(below[1].strip("0.,"))
    return len(row) == len(below) > 2 and len(set(row[1:])) == 1 and row[1] in NO_LEG


def _block(table: Table, options: ReadOptions) -> _Block:
    head = [row for row in table.head if not row.remark and row.filled]
    if not head:
        check_city_count(0)
    head = head[_first_row(head) :]
    starts = [next(filter(None, map(text_of, row.cells))) for row in head[1:]]
    check_matrix_size(
        len(head[0].filled) - (_counts_up(starts) or not all(map(is_number, starts))) - is_total(head[0].cells[-1])
    )
    margin = min(next(column for column, cell in enumerate(row.cells) if text_of(cell)) for row in head)
    sample = chain.from_iterable(row.cells[margin + 1 : margin + 40] for row in head)
    notation = Notation.of(sample, table.separator, options.decimal)
    lines, down, rows, widths = [], [], [], []
    for row in _rows(table, head[0].number):
        cells = row.cells[margin:] or [""]
        if len(rows) > MAX_MATRIX + 1 or any(map(text_of, cells[MAX_MATRIX + 2 :])):
            raise InputError(f"The matrix is over the limit of {MAX_MATRIX:,} x {MAX_MATRIX:,}.")

        def place(column: int, row: Row = row) -> str:
            return f"Row {row.number}, column {margin + column + 2}"

        # A label must neither slow the row down nor be questioned as a number.
        line = np.append(
            distances(cells[:1], Notation() if _is_word(text_of(cells[0])) else notation, lambda _: place(-1)),
            distances(cells[1 : MAX_MATRIX + 2], notation, place),
        )
        if rows and (bad := np.flatnonzero(line[1:] == UNREADABLE)).size:
            raise InputError(f"{place(bad[0])}: {text_of(cells[bad[0] + 1])[:40]!r} is not a distance.")
        lines.append(line)
        down.append(text_of(cells[0]))
        rows.append(row.number)
        widths.append(len(cells))
    across = [text_of(cell) for cell in head[0].cells[margin:]]
    while not across[-1]:
        across.pop()
    if len(down) > 2 and is_total(down[-1]) and (down[-1] not in across or lines[-1][len(across) - 1 :][:1].any()):
        del lines[-1], down[-1], rows[-1], widths[-1]
    width = max(len(across), *(np.flatnonzero(~np.isnan(line)).max(initial=0) + 1 for line in lines))
    if len(across) > 2 and is_total(across[-1]) and across[-1] not in down:
        across.pop()
        width -= 1
    values = np.full((len(lines), width), np.nan)
    for target, line in zip(values, lines, strict=True):
        target[: len(line)] = line[:width]
    return _Block(values, across, down, rows, widths, margin)


def _rows(table: Table, first: int) -> Iterator[Row]:
    """The rows from the first one on, without comments and footers."""
    last = first
    for row in table.below(first - 1):
        short = (
            row.number > first
            and len(row.cells[:99]) - row.cells[:99].count("") < 20
            and not any(map(is_number, row.cells[1:]))
        )
        footer = (
            short and not is_number(row.cells[0]) and is_aside(row, None, last=True, after_gap=row.number > last + 1)
        )
        if not (row.remark or footer):
            last = row.number
            yield row


def _counts_up(labels: list[str]) -> bool:
    numbers = [int(label) for label in labels if label.isdecimal() and len(label) < 20]
    return 1 < len(numbers) == len(labels) and sorted(numbers) == list(range(min(numbers), min(numbers) + len(numbers)))


def _readings(block: _Block, options: ReadOptions) -> list[tuple[int, int]]:
    """Whether the first row and the first column are labels: the possible answers, the likeliest first."""
    across, down, values = block.across, block.down, block.values
    same_labels = len(set(across[1:])) == len(across) - 1 > 1 and set(across[1:]) == set(down[1:])
    # One word among numbers is a damaged distance, unless both sides have it.
    worded_top, worded_left = (
        sum(map(_is_word, labels)) > (0 if same_labels else 0.7 * sum(map(is_number, labels)))
        for labels in (across[1:], down[1:])
    )
    # Evenly spaced points on a line have 0, 1, 2, … along their edges too.
    corner = values[:3, :3]
    on_a_line = corner.shape == (3, 3) and (np.isnan(corner) | (corner == [[0, 1, 2], [1, 0, 1], [2, 1, 0]])).all()
    corner_differs = min(values.shape) > 1 and not np.array_equal(values[0, 0], values[1, 1], equal_nan=True)
    numbered_top, numbered_left = (
        _counts_up(labels) and len(labels) > 2 and not on_a_line for labels in (across, down)
    )
    numbered = _counts_up(across[1:]) and _counts_up(down[1:]) and not on_a_line
    readings = [(1, 1)] * (numbered or (same_labels and corner_differs))
    readings += [(1, 0)] * (worded_top or numbered_top or bool(options.header))
    readings += [(0, 1)] * (worded_left or numbered_left)
    readings += [(0, 0)]
    readings += [(1, 1)] * (worded_top or bool(options.header) or set(across) == set(down[1:]) or _is_word(across[0]))
    if options.header is not None:
        readings = [(top, left) for top, left in readings if top == options.header]
    return [(top, left) for top, left in readings if top >= worded_top and left >= worded_left]


def _square(block: _Block, options: ReadOptions) -> tuple[int, int, np.ndarray]:
    """How many rows and columns of labels there are, and the square of distances."""
    readings, doubtful = _readings(block, options), None
    if not readings:
        raise Question(f"Row {block.rows[0]} holds labels, so the matrix has a header. Change the header option.")
    for top, left in readings:
        values = block.values[top:, left:]
        if not values.size or (values == UNREADABLE).any():
            continue
        matrix = squared(values)
        if matrix is None:
            continue
        if has_plain_diagonal(matrix) or options.layout or _is_word(block.down[-1]):
            doubtful = (top, left, matrix)
            if has_plain_diagonal(matrix):
                break
        doubtful = doubtful or (top, left, matrix)
    top, left = doubtful[:2] if doubtful else readings[0]
    widths = block.widths[top:]
    usual = max(set(widths), key=widths.count, default=0)
    for row, width in enumerate(widths, top):
        if (
            width != usual
            and widths.count(usual) > len(widths) / 2 > 1
            and ((width < usual and width < block.values.shape[1]) or not doubtful)
        ):
            raise InputError(f"Row {block.rows[row]} has {width} cells, but the other rows of the matrix have {usual}.")
    if not doubtful:
        for row, column in np.add(np.argwhere(block.values[top:, left:] == UNREADABLE)[:1], (top, left)):
            word = block.down[row] if row else block.across[column]
            raise InputError(f"{block.place(row, column)}: {word[:40]!r} is not a distance.")
        height, width = block.values[top:, left:].shape
        raise InputError(f"A distance matrix must be square or a triangle; this has {height} rows and {width} columns.")
    matrix = doubtful[2]
    if not (has_plain_diagonal(matrix) or options.layout or (top and left) or np.array_equal(matrix, matrix.T)):
        raise Question(
            "The numbers form a square, but its diagonal is not that of a distance matrix. Set the layout option "
            "(--layout matrix), or name the coordinates with the columns option (--columns x=COLUMN,y=COLUMN).",
            {"It is a matrix; ignore the diagonal": {"layout": "matrix"}, "Each row is a city": {"layout": "cities"}},
        )
    return doubtful


def _names(block: _Block, top: int, left: int, matrix: np.ndarray, notes: list[str]) -> list[str] | None:
    """The cities' names. If the columns list them in another order than the rows, puts the columns in the rows'."""
    n = len(matrix)
    down = block.down[top:] if left else []
    across = block.across[-n:] if top and len(block.across) - left >= n - 1 else []
    if top and left and len(block.across) == n and block.across[0] not in down:
        across = block.across[1:]
    if len(down) == n - 1 == len(across):
        # A triangle without its diagonal may leave out the first row and the last column, or the other way round.
        return [across[0], *down] if across[1:] == down[:-1] else [*down, across[-1]]
    if len(down) != n or len(across) != n:
        return next((labels for labels in (down, across) if len(labels) == n), None)
    rows, columns = ([label.casefold() for label in labels] for labels in (down, across))
    if rows != columns and len(set(rows)) == n and set(rows) == set(columns):
        position = {label: column for column, label in enumerate(columns)}
        matrix[:] = matrix[:, [position[label] for label in rows]]
    elif rows != columns:
        known = set(rows)
        odd = [column for column, label in enumerate(columns) if label != rows[column]]
        if any(columns[column] in known for column in odd):
            column = next((column for column in odd if columns[column] not in known), odd[0])
            raise InputError(f"{block.place(0, column + 1)}: no one row matches the label {across[column][:40]!r}.")
        notes.append("The columns' labels differ from the rows', so both were taken to be in the same order.")
    return [label or str(city) for city, label in enumerate(down, 1)]
