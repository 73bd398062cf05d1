"""What becomes of the rows that hold no data: those that were never meant to, and those that are damaged."""

import re
from collections.abc import Mapping, Sequence

from tspdash.inputs.headers import is_total
from tspdash.inputs.numbers import is_number
from tspdash.inputs.options import Question, ReadOptions
from tspdash.inputs.table import Row

_FOOTER = re.compile(
    r"(EOF|END)$|\(?\d+ (rows?|records?)|\w[\w ]*: |(generated|exported|printed|page|end of) |[©*]", re.I
)


def is_aside(row: Row, header: Row | None, *, last: bool, after_gap: bool) -> bool:
    """Whether a row without usable data is a comment, a repeated header or, below the `last` data, a footer."""
    filled = row.filled
    numbers = any(map(is_number, filled[1:]))
    commented = row.commented and (not numbers or is_number(filled[0][1:]))
    if row.remark or commented or (header is not None and filled == header.filled):
        return True
    if not last or not filled:
        return False
    line = " ".join(filled)[:200]
    sentence = not numbers and len(line.split()) > 2 and not is_number(filled[0])
    return is_total(filled[0]) or bool(_FOOTER.match(line)) or row.cells == ["-1"] or (after_gap and sentence)


def listed(rows: Sequence[int]) -> str:
    more = f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
    return f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows[:5]))}{more}"


def reject_or_note(faults: Mapping[int, str], options: ReadOptions, notes: list[str]) -> None:
    """`faults` are messages by row number. Bad rows are skipped only if the user has asked for that."""
    if not faults:
        return
    rows = sorted(faults)
    if options.skip_bad_rows:
        notes.append(f"Skipped {len(rows):,} bad {listed(rows).replace(' ', ': ', 1)}. {faults[rows[0]]}.")
        return
    others = f" Also bad: {listed(rows[1:])}." if rows[1:] else ""
    raise Question(
        f"{faults[rows[0]]}.{others} Correct the file, or leave bad rows out (--skip-bad-rows).",
        {f"Skip {len(rows):,} bad row{'s' * (len(rows) > 1)}": {"skip_bad_rows": True}},
    )
