"""How soon proofs come, and how close the bounds: `TSPLIB_DIR=... python benchmarks/bounds.py [--quick]`.

Instances that the folder lacks are left out. Times are CPU seconds of `lower_bound`, which is given no tour.
"""

import argparse
import csv
import os
import sys
import time
from itertools import pairwise
from pathlib import Path

from race import instance_of

from tspdash.inputs import load
from tspdash.runs.budget import Budget
from tspdash.runs.loop import run_solver
from tspdash.runs.lower import lower_bound
from tspdash.solvers import parse_spec


def timed(instance, seconds):
    """The bound, its CPU seconds, and the longest wait between two looks at Stop."""
    looks = [time.thread_time()]
    bound = lower_bound(instance, seconds=seconds, stop=lambda: looks.append(time.thread_time()))
    looks.append(time.thread_time())
    return bound, looks[-1] - looks[0], max(after - before for before, after in pairwise(looks))


class Table:
    def __init__(self, optima, quick):
        self.optima, self.quick, self.longest_wait = optima, quick, 0.0

    def gaps(self, title, instances, seconds):
        """Prints and returns each gap to the optimum or, if that is unknown, to a good tour; None for a proof."""
        print(f"{title}, {seconds} s")
        gaps = []
        for instance in instances[:2] if self.quick else instances:
            bound, taken, wait = timed(instance, seconds)
            self.longest_wait = max(self.longest_wait, wait)
            optimum = None if instance.shape.open else instance.optimum or self.optima.get(instance.name)
            gap, outcome = None, f"proven: {bound.value:,.10g}" + f" (published: {optimum or 0:,.10g})" * bool(optimum)
            if not bound.proven:
                best = optimum or run_solver(instance, parse_spec("lk"), 0, Budget(seconds=3)).length
                gap = 100 * (1 - bound.value / best)
                outcome = f"{gap:.2f}% below {'the optimum' if optimum else 'a good tour'}"
            name = (instance.source or instance.name) + ", open" * instance.shape.open
            print(f"  {name:28}{instance.n:>8,}{taken:7.2f} s  {outcome}", flush=True)
            gaps.append(gap)
        return gaps

    def proofs(self, title, instances, seconds, target):
        gaps = self.gaps(title, instances, seconds)
        print(f"  proven: {gaps.count(None)} of {len(gaps)}; target: {target}")


def published_optima(folder):
    if not (folder / "optima.csv").exists():
        return {}
    with (folder / "optima.csv").open() as file:
        return {Path(row["file"]).stem: float(row["optimum"]) for row in csv.DictReader(file)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="two instances of each kind")
    quick = parser.parse_args().quick
    if not os.environ.get("TSPLIB_DIR"):
        sys.exit("Set TSPLIB_DIR to a folder of TSPLIB instances.")
    folder = Path(os.environ["TSPLIB_DIR"])
    files = [load(file) for file in sorted(folder.glob("*tsp")) if file.stem != "linhp318"]
    table = Table(published_optima(folder), quick)
    for source in ("pcb442", "pr1002", "world-1000"):  # compile and import
        lower_bound(load(source), seconds=1)

    def sized(least, most):
        return [instance for instance in files if least <= instance.n <= most and not instance.directed]

    table.proofs("TSPLIB, 300 to 600 cities", sized(300, 600), 10, "two in three")
    table.proofs("Uniform, 500 cities", [load(f"uniform:500:{seed}") for seed in range(11, 21)], 10, "all")
    table.proofs("rat783 and pr1002", [each for each in files if each.name in ("rat783", "pr1002")], 60, "both")
    generated = [load("uniform:2400:11"), load("clustered:2400:11"), load("uniform:2000:11").routed(open=True)]
    generated += [instance_of("drilling:1500:1"), instance_of("drilling:2400:2")]
    gaps = table.gaps("1,000 to 2,400 cities", [*sized(1_000, 2_400), *generated, load("world-1000")], 10)
    print(f"  within 0.3%: {sum((gap or 0) <= 0.3 for gap in gaps)} of {len(gaps)}; target: all")
    table.gaps("Directed", [instance for instance in files if instance.directed], 10)
    print(f"Longest wait for Stop so far: {table.longest_wait:.2f} s; target: 0.3 s")
    if not quick:
        table.gaps("Larger", [*sized(2_401, 10**6), load("uniform:200000")], 10)


if __name__ == "__main__":
    main()
