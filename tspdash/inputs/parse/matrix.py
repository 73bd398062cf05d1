"""Distance matrices: full or triangular, with or without labels on either side."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from tspdash.errors import InputError
from tspdash.inputs.distances import UNREADABLE, distances, has_plain_diagonal, mirrored, squared
from tspdash.inputs.headers import is_total
from tspdash.inputs.numbers import is_amount, is_word
from tspdash.inputs.options import AS_CITIES, AS_MATRIX, Question, ReadOptions, check_matrix
from tspdash.inputs.parse.ledger import Ledger
from tspdash.inputs.scheme import Scheme
from tspdash.inputs.table import Row
from tspdash.limits import Limits
from tspdash.problem.metrics import MATRIX_METRICS


def parse_matrix(scheme: Scheme, ledger: Ledger, options: ReadOptions, limits: Limits) -> dict[str, Any]:
    header, columns, named = scheme.outline.header, scheme.columns, "name" in scheme.roles
    across = header.texts(columns) if header else []
    rows, lines, below, count = _lines(scheme, across, ledger, options, limits)

    def place(row: int, column: int) -> str:
        return f"Row {rows[min(row, len(rows) - 1)].number}, column {columns[column] + 1}"

    width = max([len(across), *(np.flatnonzero(~np.isnan(line)).max(initial=-1) + 1 for line in lines)])
    check_matrix(width, limits)
    values = np.full((len(lines), width), np.nan)
    for target, line in zip(values, lines, strict=True):
        target[: len(line)] = line[:width]
    matrix = squared(values) if values.size else None
    listed = below[0].filled if len(below) == 1 else [" ".join(row.filled) for row in below]
    n = len(values if matrix is None else matrix)
    if below and (len(listed) != n or below[0].number < rows[-1].number):
        raise _no_distance(below[0], columns[0])
    ledger.close(count, len(lines) + len(below), [n])
    _check_widths(rows, [len(line) for line in lines], width, int(named))
    for index in np.flatnonzero(np.isnan(values[1:-1]).all(axis=1)) + 1:
        raise InputError(f"Row {rows[index].number}: {rows[index].start[:40]!r} has no distances.")
    if matrix is None:
        shape = f"A distance matrix must be square or a triangle; this has {len(rows)} rows and {width} columns"
        raise Question(f"{shape}. If each row is a city, set the layout option (--layout cities).", AS_CITIES)
    down = [row.text(0) for row in rows] if named else []
    if named and header and len(across) == len(matrix) - 1 and header.text(scheme.roles["name"]) in down:
        across.insert(0, header.text(scheme.roles["name"]))  # the header has no cell above the names
    names = _names(across, down, matrix, ledger.notes, scheme) or listed or None
    if not (has_plain_diagonal(matrix) or options.layout or (header and named) or np.array_equal(matrix, matrix.T)):
        raise Question(
            "The numbers form a square, but its diagonal is not that of a distance matrix. Set the layout option "
            "(--layout matrix), or name the coordinates with the columns option (--columns x=COLUMN,y=COLUMN).",
            AS_MATRIX | AS_CITIES,
        )
    check_matrix(len(matrix), limits)
    if mirrored(matrix):
        ledger.notes.append("One triangle is given, so each distance holds in both directions.")
    return checked_distances(matrix, names, options, ledger.notes, place)


def _lines(
    scheme: Scheme, across: list[str], ledger: Ledger, options: ReadOptions, limits: Limits
) -> tuple[list[Row], list[np.ndarray], list[Row], int]:
    """The rows, cut down to their labels; their distances; rows that may list the names; and how many there were."""
    columns, name = scheme.columns, scheme.roles.get("name")
    adjoining = columns[-1] - columns[0] + 1 == len(columns)
    rows: list[Row] = []
    lines: list[np.ndarray] = []
    below, count, last = [], 0, scheme.outline.top
    for count, row in enumerate(scheme.table.below(last), 1):  # noqa: B007
        cells = row.cells[columns[0] :] if adjoining else [row.cells[c] for c in columns if c < len(row.cells)]
        label = "" if name is None else row.text(name)
        gap, last = row.number > last + 1, row.number
        # A city called Total has a zero on the diagonal; totals have none.
        totals = is_total(label) and label not in across and row.filled[-1] not in ("0", "0.0")
        unlabelled = name is None and lines and is_word(row.text(columns[0]))
        wordy = unlabelled or not any(map(is_amount, cells))
        footer = wordy and label not in across and not is_total(label) and ledger.is_aside(row, gap)
        if totals or footer or row.remark:
            ledger.asides.append(row.number)
        elif unlabelled and sum(map(is_amount, row.cells)) <= sum(map(is_word, row.cells)):
            below.append(row)
        else:
            line = distances(cells, scheme.notation)
            # The diagonal is ignored, so its first cell may hold a caption such as km.
            if options.header is False and not lines and len(line) > 2 and line[0] == UNREADABLE:
                line[0] = np.nan
            if len(bad := np.flatnonzero(line == UNREADABLE)):
                raise _no_distance(row, columns[bad[0]])
            rows.append(Row(row.number, [label]))
            lines.append(line)
        check_matrix(max(len(lines), len(below)), limits)
    return rows, lines, below, count


def _no_distance(row: Row, column: int) -> InputError:
    return InputError(f"Row {row.number}, column {column + 1}: {row.text(column)[:40]!r} is not a distance.")


def _check_widths(rows: list[Row], widths: list[int], widest: int, labels: int) -> None:
    """Rows are equally long, or each is one cell longer or shorter. A cell left out would shift the others."""
    step = max((0, 1, -1), key=Counter(b - a for a, b in pairwise(widths)).__getitem__)
    bases = [width - step * row for row, width in enumerate(widths)]
    usual, count = Counter(bases).most_common(1)[0] if bases else (0, 0)
    for row, base in enumerate(bases if count > max(2, len(bases) / 2) else []):
        expected = usual + step * row
        if widths[row] < min(expected, widest) or (step and base > usual):
            counts = f"{widths[row] + labels} cells; the others suggest {expected + labels}"
            raise InputError(f"Row {rows[row].number} has {counts}.")


def _names(across: list[str], down: list[str], matrix: np.ndarray, notes: list[str], scheme: Scheme) -> list[str]:
    """The cities' names. If the columns list them in another order than the rows, puts the columns in the rows'."""
    n = len(matrix)
    if down and len(down) == n - 1 == len(across):
        # A triangle without its diagonal may leave out the first row and the last column, or the other way round.
        return [across[0], *down] if across[1:] == down[:-1] else [*down, across[-1]]
    if len(down) != n or len(across) != n:
        return next((labels for labels in (down, across) if len(labels) == n), [])
    rows, columns = ([label.casefold() for label in labels] for labels in (down, across))
    if rows != columns and len(set(rows)) == n and set(rows) == set(columns):
        position = {label: column for column, label in enumerate(columns)}
        matrix[:] = matrix[:, [position[label] for label in rows]]
    elif rows != columns:
        known = set(rows)
        odd = [column for column, label in enumerate(columns) if label != rows[column]]
        if any(columns[column] in known for column in odd):
            column = next((column for column in odd if columns[column] not in known), odd[0])
            place = f"Row {scheme.outline.header and scheme.outline.header.number}, column {scheme.columns[column] + 1}"
            raise InputError(f"{place}: no one row matches the label {across[column][:40]!r}.")
        notes.append("The columns' labels differ from the rows', so both were taken to be in the same order.")
    return [label or str(city) for city, label in enumerate(down, 1)]


def checked_distances(
    matrix: np.ndarray,
    names: list[str] | None,
    options: ReadOptions,
    notes: list[str],
    where: Callable[[int, int], str],
) -> dict[str, Any]:
    """Blanks become forbidden legs, and negative distances are refused. `where` gives a leg's place in the file."""
    if options.metric not in (None, *MATRIX_METRICS):
        raise InputError(f"The table gives its own distances, so the metric {options.metric} does not apply.")
    labels = names or [str(city + 1) for city in range(len(matrix))]
    matrix[np.isnan(matrix)] = np.inf
    if options.forbidden is not None:
        matrix[matrix == options.forbidden] = np.inf
    np.fill_diagonal(matrix, 0)

    def legs(marked: np.ndarray) -> str:
        once = marked & ~np.tril(marked.T)
        count, first = int(once.sum()), np.flatnonzero(once)[:4].tolist()
        named = ", ".join(f"{labels[leg // len(matrix)][:40]}-{labels[leg % len(matrix)][:40]}" for leg in first)
        return named + (f" and {count - 4:,} more" if count > 4 else "")

    if (negative := matrix < 0).any():
        a, b = divmod(int(negative.argmax()), len(matrix))
        raise Question(
            f"{where(a, b)}: a distance is negative ({legs(negative)}). If {matrix[a, b]:g} marks a missing road, "
            f"set the forbidden option (--forbidden={matrix[a, b]:g}).",
            {f"{matrix[a, b]:g} marks a forbidden leg": {"forbidden": float(matrix[a, b])}},
        )
    if (forbidden := matrix == np.inf).any():
        notes.append(f"These legs have no direct road: {legs(forbidden)}.")
    if np.count_nonzero(matrix) < matrix.size - len(matrix):
        zeros = legs((matrix == 0) & ~np.eye(len(matrix), dtype=bool))
        notes.append(f"Legs of length 0: {zeros}. If 0 marks a missing road, set the forbidden option to 0.")
    if 0 < np.count_nonzero(uneven := matrix != matrix.T) < 0.1 * matrix.size:
        notes.append(f"The distances are the same both ways except for {legs(uneven)}.")
    return {"metric": options.metric or "matrix", "matrix": matrix, "names": names}
