"""Which encoding a text file has. chardet decides; where it calls the choice close, the user does."""

import re
from itertools import islice

import chardet

from tspdash.inputs.options import Question

ENCODING = "Set the encoding option (--encoding), such as utf-8, cp1252, cp1251 or gb18030."
SAMPLE = 32 * 10**6  # bytes; the one accented name may be in the last row
CLOSE = 0.7  # of the first choice's confidence
# Hardly any program writes these, and they would tie with the common ones that they resemble.
RARE = "iso8859-3 iso8859-10 iso8859-14 iso8859-16 mac-cyrillic mac-greek mac-iceland mac-latin2 mac-turkish hp-roman8"
WORD = re.compile(rb"[A-Za-z]{0,30}[\x80-\xff][A-Za-z\x80-\xff]{0,30}")


def likely_encodings(data: bytes) -> list[str]:
    """The likeliest, and then those that come close."""
    sample = data.removesuffix(b"\x1a")  # DOS ends a text file with this, and chardet takes it for binary
    found = chardet.detect_all(sample, True, max_bytes=SAMPLE, compat_names=False, exclude_encodings=RARE.split())
    close = (each["encoding"] for each in found if each["confidence"] >= CLOSE * found[0]["confidence"])
    if not (encodings := [encoding for encoding in close if encoding]):
        raise Question(f"The file is neither text nor a workbook. If it is text after all: {ENCODING}")
    return encodings


def require_one_reading(data: bytes, encodings: list[str]) -> None:
    """Ask which is right, if these encodings disagree about the letters."""
    words = list(islice(WORD.finditer(data), 1000)) if encodings[1:] else []
    readings: dict[tuple[str, ...], str] = {}
    for encoding in encodings:
        readings.setdefault(tuple(word[0].decode(encoding, "replace") for word in words), encoding)
    # One that turns letters into signs, as in K÷ln, is no rival.
    letters = [sum(map(str.isalpha, "".join(reading))) for reading in readings]
    rivals = [reading for reading, count in zip(readings, letters, strict=True) if count >= letters[0]][:4]
    if disputed := [place for place, texts in enumerate(zip(*rivals, strict=True)) if len(set(texts)) > 1]:
        shown = {readings[each]: ", ".join(list(dict.fromkeys(each[at] for at in disputed))[:3]) for each in rivals}
        row = len(data[: words[disputed[0]].end()].splitlines())
        choices = " or ".join(f"“{text}” in {encoding}" for encoding, text in shown.items())
        raise Question(
            f"The file is not UTF-8, and has too little text to tell its encoding. From row {row} on it has {choices}. "
            "Set the encoding option (--encoding).",
            {f"{text} ({encoding})": {"encoding": encoding} for encoding, text in shown.items()},
        )
