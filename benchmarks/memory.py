"""The heaviest things that a host's caps allow, one after another on one server: python benchmarks/memory.py [CASE...]

Prints each case's peak memory beside 690 MB, and how a bystander with small jobs was served meanwhile. The memory is
the server's resident set, plus what its children don't share with it. Exits 1 if a target is missed.
"""

import argparse
import asyncio
import gzip
import io
import itertools
import random
import re
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import psutil
import xlsxwriter
from load import MB, hosted_server, missed, report
from visitor import Visitor

TARGET = 690
CLASS = 30
SMALL = "solver=anneal&seconds=0.01&runs=2"
seeds = itertools.count(1)


def large(count=1, kind="uniform", n=2000):
    return "&".join(f"cities={kind}:{n}:{next(seeds)}" for _ in range(count))


def table(rows, header=""):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]).strip().encode()


def ring(n):
    """A list of legs that is tiny as a file, and a matrix of n x n in memory."""
    rng = np.random.default_rng(next(seeds))
    legs = ((f"N{a}", f"N{(a + step) % n}", rng.integers(1, 99)) for a in range(n) for step in (1, 2))
    return table(legs, "from,to,km")


def workbook(rows, columns, stray=False):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "y", *(f"note {column}" for column in range(columns - 2))])
        for row, cells in enumerate(np.random.default_rng(next(seeds)).random((rows, columns)).tolist(), 1):
            sheet.write_row(row, 0, cells)
        if stray:
            sheet.write(rows, 16_000, "stray")
    return file.getvalue()


class Host:
    def __init__(self, server):
        self.server, self.peak, self.visitors = server, 0, []
        threading.Thread(target=self._sample, daemon=True).start()

    def _sample(self):
        children = []
        with suppress(psutil.NoSuchProcess):
            for look in itertools.count():
                children = children if look % 20 else self.server.process.children(recursive=True)
                now = self.server.process.memory_info().rss
                for child in children:
                    with suppress(psutil.Error):
                        now += (memory := child.memory_info()).rss - getattr(memory, "shared", 0)
                self.now, self.peak = now / MB, max(self.peak, now / MB)
                time.sleep(0.01)

    @asynccontextmanager
    async def visitor(self, query="", page=""):
        async with Visitor.arriving(self.server.port, query, page) as visitor:
            self.visitors.append(visitor)
            yield visitor

    async def race(self, query, page="", then=None):
        async with self.visitor(query, page) as visitor:
            await run(visitor)
            return await then(visitor) if then and not dropped(visitor) else None


def dropped(visitor):
    return visitor.says("ran short of memory")


async def run(visitor):
    if not dropped(visitor):
        await visitor.press("Run")
    while visitor.running:
        await asyncio.sleep(0.1)
    if re.search(r"\bfailed\b", " ".join(each.body for each in visitor.find("markdown") + visitor.find("alert"))):
        visitor.errors.append(f"A run failed: {visitor.query}")


async def upload(visitor, name, data, refusal=""):
    await visitor.choose("Source of the cities", "Upload")
    if not dropped(visitor):
        await visitor.upload(name, data)
    if refusal:
        visitor.errors = [] if visitor.says(refusal) else [f"{name} was not refused with {refusal!r}", *visitor.errors]


async def files(host):
    """Those that must be refused before they take memory, and the largest that are read."""
    digits = np.random.default_rng(0).integers(10, 99, (1200, 1200))
    for name, data, refusal in [
        ("stray.xlsx", workbook(2000, 2, stray=True), "stray cells"),
        ("legs.csv", ring(5000), "2,000 cities"),
        ("packed.csv.gz", gzip.compress(b"1,2\n" * 10**7, 1), "Unpacked"),
        ("wide.csv", table(np.resize(digits % 10, (2000, 1200)).tolist(), "x,y" + ",note" * 1198), "cells"),
        ("matrix.csv", table((digits * (1 - np.eye(1200, dtype=int))).tolist()), ""),
        ("notes.xlsx", workbook(2000, 95), ""),
    ]:
        async with host.visitor(f"cities=eil51&{SMALL}") as visitor:
            await upload(visitor, name, data, refusal)
            if not refusal:
                await run(visitor)


async def instances(host):
    """Eight matrices of 2,000 cities, and the mix whose matrices were once built for every run."""
    await host.race(f"{large(8)}&open=1&all=1&solver=lk&seconds=0.001&runs=10")
    await host.race(f"{large()}&open=1&cities=world-1000&{large(6, n=500)}&solver=lk&seconds=0.001&runs=250")


async def solvers(host):
    """Several visitors at once, each with the largest tables that a run may have."""
    await asyncio.gather(
        host.race(f"{large()}&open=1&solver=genetic:textbook,population=3900&seconds=1&runs=2"),
        host.race(f"{large()}&open=1&solver=ants:textbook,neighbours=0&seconds=1&runs=2"),
        host.race(f"{large(n=19)}&solver=exact,method=dynamic&seconds=2&runs=2"),
        host.race(f"{large(n=700)}&solver=exact&seconds=3&runs=2"),
        host.race(f"{large()}&open=1&solver=tabu&solver=genetic&solver=construct,method=christofides&seconds=1&runs=1"),
    )


async def studies(host):
    await asyncio.gather(
        host.race(f"{large(4)}&open=1&all=1&solver=genetic&tune=5&seconds=0.02&runs=6", "study"),
        host.race(f"{large(4)}&solver=ants&solver=tabu&vary=seconds=0.005,0.02&seconds=auto&runs=6", "study"),
        host.race(f"{large()}&solver=anneal:textbook&solver=anneal&ablate=1&seconds=0.01&runs=6", "study"),
        host.race(f"{large()}&solver=lk&vary=reach={','.join(map(str, range(1, 21)))}&seconds=0.005&runs=20", "study"),
    )


async def replays(host):
    async def watch(visitor):
        await visitor.open_tab("Replay")
        for button in visitor.find("button"):
            if button.label.startswith("Prepare"):
                await visitor.press(button.label)
        while not (visitor.find("download_button", "Download as a GIF") or visitor.errors or dropped(visitor)):
            await asyncio.sleep(0.2)
        await asyncio.gather(*map(visitor.download, ("Download as a GIF", "Download as a page", "Download history")))

    specs = "anneal", "climb", "ants", "lk", "tabu", "genetic", "ants:textbook,neighbours=0", "anneal:textbook"
    entries = "&".join(f"solver={spec}" for spec in specs)
    await asyncio.gather(*(host.race(f"{large()}&{entries}&seconds=0.2&runs=1", then=watch) for _ in range(2)))


async def reopen(host, data):
    async with host.visitor("", "history") as visitor:
        await visitor.upload("experiment.json", data or b"")
        report(
            f"An export of {len(data or b'') / MB:.1f} MB opens",
            *["yes", "yes", True] if visitor.leaderboard else ["no", "yes", False],
        )


async def exports(host):
    """Every download of 2,000 runs on 2,000 cities, and the experiment opened again."""

    async def export(visitor):
        await visitor.open_tab("Export")
        for label in ("Download report", "Download folder", "CSV", "LaTeX"):
            await visitor.download(label)
        return await visitor.download("Download experiment")

    for runs in (200, 1000):
        await reopen(
            host, await host.race(f"{large()}&solver=anneal&solver=climb&seconds=0.002&runs={runs}", then=export)
        )


async def matrix(host):
    """A matrix of 2,000 cities: run, exported and opened again."""
    async with host.visitor(f"cities=eil51&{SMALL}") as visitor:
        await upload(visitor, "ring.csv", ring(2000))
        await run(visitor)
        if dropped(visitor):
            return visitor.errors.append("The one visitor with a matrix had their work closed.")
        await visitor.open_tab("Export")
        data = await visitor.download("Download experiment")
    await reopen(host, data)


async def peers(host):
    """Other people's solvers, each in a process of its own."""
    known = {"lkh": ("elkai", 1400), "ortools": ("ortools", 1000), "fast-tsp": ("fast_tsp", 2000)}
    installed = [(name, n) for name, (module, n) in known.items() if find_spec(module)]
    await asyncio.gather(*(host.race(f"{large(n=n)}&open=1&solver={name}&seconds=2&runs=2") for name, n in installed))


async def hoarders(host):
    """Visitors who keep their tabs open, each on a matrix of 2,000 cities or on large results."""

    async def hoard(tabs, number):
        query = f"{large()}&solver=climb&seconds=0.001&runs=1000" if number % 4 == 3 else f"cities=eil51&{SMALL}"
        visitor = await tabs.enter_async_context(host.visitor(query))
        if number % 4 < 3:
            await upload(visitor, "ring.csv", ring(2000))
        await run(visitor)

    for together in (False, True):
        async with AsyncExitStack() as tabs:
            for number in range(0 if together else 8):
                await hoard(tabs, number)
            if together:
                visitors = [await tabs.enter_async_context(host.visitor(f"cities=eil51&{SMALL}")) for _ in range(8)]
                await asyncio.gather(*(upload(visitor, "ring.csv", ring(2000)) for visitor in visitors))
                await asyncio.gather(*map(run, visitors))


async def uploads(host):
    """A class that sends the largest files allowed, all in the same moment. They are no experiments, so they stay."""
    data = b"x" * 24 * 10**6
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(CLASS))
    async with AsyncExitStack() as tabs:
        visitors = [await tabs.enter_async_context(host.visitor("", "history")) for _ in range(CLASS)]
        await asyncio.gather(*(visitor.upload("experiment.json", data) for visitor in visitors))
    for visitor in visitors:
        visitor.errors = [error for error in visitor.errors if "not a JSON file" not in error]


CASES = {
    case.__name__: case
    for case in (files, instances, solvers, studies, replays, exports, matrix, peers, hoarders, uploads)
}
QUICK = "files", "instances", "solvers", "matrix"


async def bystand(host, waits):
    """Small jobs in a row, from one who must never be turned away."""
    while True:
        began = time.monotonic()
        async with host.visitor(f"{large(n=50)}&{SMALL}") as visitor:
            await run(visitor)
            if not visitor.leaderboard:
                visitor.errors.append("The bystander got no leaderboard.")
        waits.append(time.monotonic() - began)
        await asyncio.sleep(3)


async def measure(host, names, timeout):
    for name in names:
        print(name, flush=True)
        host.peak, host.visitors, waits, began = 0, [], [], time.monotonic()
        async with asyncio.TaskGroup() as tasks:
            bystander = tasks.create_task(bystand(host, waits))
            try:
                await asyncio.wait_for(CASES[name](host), timeout)
            except TimeoutError:
                report("Ended in time", "no", f"{timeout:g} s", met=False)
            bystander.cancel()
        report("Peak memory, MB", f"{host.peak:.0f}", f"under {TARGET}", host.peak < TARGET)
        report("Memory at the end, MB; seconds", f"{host.now:.0f}; {time.monotonic() - began:.0f}")
        report(f"The slowest of the bystander's {len(waits)} visits, s", f"{max(waits, default=0):.1f}")
        report("Visitors whose work was closed for memory", sum(map(dropped, host.visitors)))
        errors = {error for visitor in host.visitors for error in visitor.errors}
        report("Errors", len(errors), "none", not errors)
        print(*(f"    {error}\n" for error in errors), sep="", end="")
    if (status := Path(f"/proc/{host.server.process.pid}/status")).exists():  # samples can miss a short peak
        peak = int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) * 1024 / MB
        report("The server's own peak by the kernel's count, MB", f"{peak:.0f}", f"under {TARGET}", peak < TARGET)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}; by default all")
    parser.add_argument("--quick", action="store_true", help=f"only {', '.join(QUICK)}")
    parser.add_argument("--shuffle", type=int, metavar="SEED", help="take the cases in another order")
    parser.add_argument("--cold", action="store_true", help="start with no kernel compiled")
    parser.add_argument("--timeout", type=float, default=400, help="seconds for each case")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no case called {unknown.pop()}")
    names = list(options.cases or (QUICK if options.quick else CASES))
    if options.shuffle is not None:
        random.Random(options.shuffle).shuffle(names)
    with (
        tempfile.TemporaryDirectory() as empty,
        hosted_server(**{"NUMBA_CACHE_DIR": empty} if options.cold else {}) as server,
    ):
        asyncio.run(measure(Host(server), names, options.timeout))
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
