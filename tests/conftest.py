import gc
import os
from contextlib import ExitStack, closing
from pathlib import Path
from uuid import uuid4

import pytest
from hypothesis import settings

from tests.servers import running_app
from tests.toys import TOYS, WATCH, Watch
from tspdash.room import room
from tspdash.runs.origin import usable_cores
from tspdash.solvers import Solver
from tspdash.storage.store import Store

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    return usable_cores()  # each further worker would start servers and browsers of its own


def pytest_collection_modifyitems(items):
    """Browser tests go first: they are the longest, and a worker that takes some must start servers of its own."""
    items.sort(key=lambda item: {"browser": 0, "dashboard": 1}.get(item.path.parent.name, 2))


def pytest_collection_finish():
    gc.freeze()  # or else every full collection, of which numba sets off many, sweeps all the libraries again
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test reads or writes the developer's own saved results. Few need the folder, so it is not made here."""
    folder = tmp_path_factory.getbasetemp() / "homes" / uuid4().hex
    monkeypatch.setenv("TSPDASH_HOME", str(folder))
    monkeypatch.delenv("TSPDASH_HOSTED", raising=False)
    return folder


@pytest.fixture(autouse=True)
def empty_host(monkeypatch):
    """What earlier tests have loaded into this process would fill a host's memory, and make capped work wait."""
    monkeypatch.setattr(room, "used", lambda: 0)


@pytest.fixture(scope="session")
def tsplib():
    if not os.environ.get("TSPLIB_DIR"):
        pytest.skip("TSPLIB_DIR is unset; point it at a folder of TSPLIB instances")
    return Path(os.environ["TSPLIB_DIR"])


@pytest.fixture
def toys(monkeypatch):
    for name, toy in TOYS.items():
        monkeypatch.setitem(Solver.known, name, toy)


@pytest.fixture
def watch():
    WATCH.append(Watch())
    yield WATCH[-1]
    WATCH[-1].gate.set()


@pytest.fixture
def store():
    with closing(Store()) as opened:
        yield opened


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    """The address of the shared server."""
    with running_app(tmp_path_factory.mktemp("app")) as address:
        yield address


@pytest.fixture(scope="session")
def hosted_home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="session")
def hosted_app(hosted_home, tmp_path_factory):
    """The address of the shared server that has a public host's caps."""
    with running_app(tmp_path_factory.mktemp("app"), TSPDASH_HOSTED="1", TSPDASH_HOME=str(hosted_home)) as address:
        yield address


@pytest.fixture
def serve(tmp_path_factory):
    """Starts a server of the test's own with these environment variables, and returns its address."""
    with ExitStack() as servers:
        yield lambda **environment: servers.enter_context(running_app(tmp_path_factory.mktemp("app"), **environment))


@pytest.fixture
def new_tab():
    """Opens an address in a tab without a browser. The visitor is new, unless the key of a `browser` is given."""
    from tests.dashboard.tab import tabs

    with tabs() as opener:
        yield opener
