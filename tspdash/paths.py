"""Where tspdash finds its own files and keeps the user's."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).parent
# A wheel carries data/ inside the package; a checkout has it beside the package.
DATA = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parent / "data"


def home() -> Path:
    """The folder for saved results."""
    return Path(os.environ.get("TSPDASH_HOME") or platformdirs.user_data_dir("tspdash", appauthor=False))
