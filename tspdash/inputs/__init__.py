"""Tables, matrices, TSPLIB files, samples and generators, each turned into an Instance."""

import os
from pathlib import Path
from typing import Any

from tspdash.errors import InputError
from tspdash.inputs.catalogue import Sample, sample, samples, template
from tspdash.inputs.generators import KINDS, generate, parse_generator
from tspdash.inputs.options import Question, ReadOptions
from tspdash.inputs.reader import read
from tspdash.instance import Instance

__all__ = ["KINDS", "Question", "ReadOptions", "Sample", "builtin", "generate", "load", "read", "samples", "template"]


def builtin(source: str) -> Instance:
    """A sample by name, or the cities for `kind:n[:seed]`. It never opens a file of the caller's choosing."""
    if source in samples():
        return sample(source)
    if ":" in source:
        return parse_generator(source)
    raise InputError(f"There is no sample called {source!r}. Choose from {', '.join(samples())}.")


def load(source: Any, options: ReadOptions | None = None) -> Instance:
    if isinstance(source, Instance):
        return source
    if os.path.isfile(source):
        return read(Path(source).read_bytes(), str(source), options)
    return builtin(source)
