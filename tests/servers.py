"""Real servers of the dashboard."""

import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[1]
PATIENCE = int(os.environ.get("TSPDASH_TEST_PATIENCE", 90)) * 1000  # milliseconds; the first run may have to compile
TROUBLE = re.compile(r"Traceback|tspdash[/\\](?!\.venv)\S+\.py:\d+: \w*(Deprecation|Future)Warning")


@contextmanager
def running_app(folder, **environment):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    program = os.environ.get("TSPDASH_PROGRAM")  # an installed `tspdash`, to test in place of the checkout
    command = [program, "app"] if program else [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]
    command.append(f"--server.port={port}")
    environment = {**os.environ, "TSPDASH_HOME": str(folder / "home"), "TSPDASH_HOSTED": "", **environment}
    environment.setdefault("TSPDASH_PRECOMPILE", "0")  # a test waits only for the kernels that it uses
    environment["PYTHONWARNINGS"] = "default::DeprecationWarning"
    base = environment.get("STREAMLIT_SERVER_BASE_URL_PATH", "")
    address, log = f"http://localhost:{port}/{base}".rstrip("/"), folder / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [*command, "--server.headless=true"], cwd=folder, env=environment, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + 60
        while not answers(f"{address}/_stcore/health"):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield address
    finally:
        server.kill()
        server.wait()
    assert not TROUBLE.search(log.read_text()), log.read_text()


def answers(address):
    try:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address, timeout=2).close()
    except OSError:
        return False
    return True
