"""Reading and writing the files that the user names."""

import os
from pathlib import Path

from tspdash.errors import InputError

File = str | os.PathLike[str]


def read_file(path: File) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None


def write_file(path: File, content: bytes | str) -> None:
    try:
        Path(path).write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}.") from None


def check_writable(path: File, *keep: File) -> None:
    """Refuse, before any work is done, a path that can't be written or that would overwrite one of `keep`."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"Can't write {path}: it is a folder.")
    if not path.parent.is_dir():
        raise InputError(f"Can't write {path}: there is no folder {path.parent}.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"Can't write {path}: permission denied.")
    for other in map(Path, keep):
        if path.resolve() == other.resolve() or (path.exists() and os.path.exists(other) and path.samefile(other)):  # noqa: PTH110
            raise InputError(f"Writing {path} would overwrite {other}. Choose another name.")
