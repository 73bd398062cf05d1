"""Angles that are spread over several columns: degrees, minutes, seconds and the hemisphere."""

import re
from collections.abc import Sequence

from tspdash.inputs.numbers import Cell, angle, is_number, text_of
from tspdash.inputs.outline import Outline

SIDES = {"lat": {"N", "S"}, "lon": {"E", "W", "O"}}
# The headers of minutes and of seconds. Under a merged cell they are blank.
_PARTS = [
    re.compile(rf"(?i)(.*[\W_]|lat|long?|lng)?\W?({words})\W?|")
    for words in ("m|mm|mins?|minut\\w+|мин\\w*|分|['′]", 's|ss|se[ck]s?|se[ckg][ou]nd\\w*|сек\\w*|秒|["″]')
]


def side_columns(outline: Outline, role: str) -> list[int]:
    """The columns that hold nothing but a latitude's, or a longitude's, hemisphere."""

    def is_side(cell: Cell) -> bool:
        return angle(f"1 {cell}").side in SIDES[role] and not any(map(str.isdigit, str(cell)))

    return [column for column in range(outline.width) if (cells := outline.column(column)) and all(map(is_side, cells))]


def finer_columns(outline: Outline, column: int) -> list[int]:
    """The columns of minutes and seconds that follow a column of whole degrees."""

    def numbers(column: int) -> list[float]:
        return [angle(cell).degrees for cell in outline.column(column) if is_number(cell)]

    found = []
    for part, header in zip(_PARTS, outline.headers[column + 1 :], strict=False):
        coarse, fine = numbers(column), numbers(column + 1)
        whole = coarse and not any(value % 1 for value in coarse)
        if not (whole and fine and part.fullmatch(text_of(header)[:80]) and all(0 <= value <= 60 for value in fine)):
            break
        column += 1
        found.append(column)
    return found


def spread_columns(outline: Outline, roles: dict[str, int]) -> dict[str, list[int]]:
    """For a latitude or a longitude that takes up several columns, those columns in the order spoken."""
    if "lat" not in roles or roles["lat"] == roles["lon"]:
        return {}
    sides, spread = {role: side_columns(outline, role) for role in SIDES}, {}
    finer = {
        role: [each for each in finer_columns(outline, roles[role]) if each not in roles.values()] for role in SIDES
    }
    for role in SIDES:
        columns = [roles[role], *finer[role] * all(finer.values())]  # minutes after only one are those of a visit
        # Alone and elsewhere in the table, S and N may stand for sí and no.
        anywhere = all(len(found) == 1 for found in sides.values()) and "-" not in str(outline.column(roles[role]))
        columns += [column for column in sides[role] if column == columns[-1] + 1 or anywhere]
        if len(columns) > 1:
            spread[role] = columns
    return spread


def joined(columns: Sequence[Sequence[Cell]]) -> list[str]:
    """Each row's parts as one angle. A part that is missing makes it unreadable."""
    rows = zip(*(map(text_of, cells) for cells in columns), strict=True)
    return [" ".join(part or "?" for part in parts) if any(parts) else "" for parts in rows]
