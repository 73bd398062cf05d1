"""Bytes to an instance."""

import io
from pathlib import PurePath

from tspdash.inputs.catalogue import with_known_optimum
from tspdash.inputs.options import ReadOptions
from tspdash.inputs.tsplib import read_tsplib
from tspdash.instance import Instance


def read(data: bytes, name: str, options: ReadOptions | None = None) -> Instance:
    options = options or ReadOptions()
    return with_known_optimum(read_tsplib(io.StringIO(data.decode(), None), PurePath(name).stem, options.metric))
