"""Tuning against its targets, with plain Optuna side by side: python benchmarks/tuning.py [PART...] [--quick]

Each repeat has instances and seeds of its own. Both sides' time is the CPU time of this whole process.
"""

import argparse
import math
import time
from collections.abc import Iterator, Sequence
from statistics import fmean, stdev

import numpy as np
import optuna

import tspdash
from tspdash.analysis.ranges import ranges_of
from tspdash.analysis.sampler import encoded, suggested
from tspdash.runs.budget import Budget
from tspdash.runs.loop import run_solver
from tspdash.runs.origin import usable_cores
from tspdash.solvers import Solver, Step, parse_spec

SOLVERS = ["ants", "anneal", "genetic"]
PARTS = [*SOLVERS, "poor", "idle"]
SIZES = 200, 300, 400
RUN_SECONDS = 0.01
PLAIN_SEEDS = 5
FAR_SEED = 5 * 10**9  # for measuring what was found; no tuning gets there
QUIETLY = {"store": False, "progress": False}


class Idle(Solver, listed=False):
    """No parameter matters, but each setting has luck of its own."""

    a: float = tspdash.parameter(0.5, "Has no effect.", ge=0, le=1)
    b: int = tspdash.parameter(10, "Has no effect.", ge=1, le=100)
    ends = property(lambda _: True)

    def search(self, instance: tspdash.Instance, rng: np.random.Generator, spent: object) -> Iterator[Step]:
        tour = np.random.default_rng([rng.integers(2**32), int(self.a * 1e6), self.b]).permutation(instance.n)
        yield Step(tour, instance.length(tour), 1)


def report(what: str, figures: str, target: str, met: bool) -> None:
    print(f"{what:<44}{figures:<52}target {target}: {'met' if met else 'MISSED'}", flush=True)


def plain_optuna(instances: Sequence[tspdash.Instance], start: Solver, seconds: float, seed: int) -> Solver:
    """TPE over the same ranges and from the same first settings, with every trial on all instances and seeds."""
    ranges, budget, end = ranges_of(start, {}), Budget(RUN_SECONDS), time.process_time() + seconds
    study, tried = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed)), {}
    for known in (start, *map(start.preset, start.presets)):
        drawn = {name: value for name, (value, _) in (encoded(known, ranges) or {}).items()}
        study.enqueue_trial(drawn, skip_if_exists=True)
    while time.process_time() < end:
        trial = study.ask()
        try:
            tried[trial.number] = solver = suggested(trial, start, ranges)
        except tspdash.InputError:
            study.tell(trial, math.inf)
            continue
        runs = (run_solver(each, solver, seed, budget) for each in instances for seed in range(PLAIN_SEEDS))
        study.tell(trial, fmean(math.log(run.length) for run in runs))
    return tried[study.best_trial.number]


def gaps(cities: Sequence[object], solvers: Sequence[Solver], runs: int, seconds: float | None) -> list[float]:
    """Each solver's mean gap in percent, against what Lin-Kernighan finds in ample time."""
    best = [tspdash.solve(each, "lk", seconds=0.2).length for each in cities]
    found = tspdash.compare(cities, solvers, runs=runs, seconds=seconds, seed=FAR_SEED, **QUIETLY).runs
    own = ([run for run in found if run.solver_index == entry] for entry in range(len(solvers)))
    return [100 * fmean(run.length / best[run.instance_index] - 1 for run in runs) for runs in own]


def against_plain_optuna(name: str, total: float, seeds: range) -> None:
    start, rows = parse_spec(f"{name}:textbook"), []
    tspdash.tune(f"uniform:{SIZES[0]}", start, 1, seconds=0.002, **QUIETLY)  # imports, and loads the kernels
    for seed in seeds:
        # The check decides whether tspdash recommends. Neither search sees that instance, or the held-out ones.
        made = [tspdash.load(f"uniform:{n}:{100 * seed + k}") for k, n in enumerate([*SIZES, *SIZES, SIZES[1]])]
        training, held_out, check, began = made[:3], made[3:6], made[6], time.process_time()
        tuned = tspdash.tune(training, start, total, test=check, seconds=RUN_SECONDS, seed=seed, **QUIETLY)
        cpu = time.process_time() - began
        found = [tuned.recommended or start, plain_optuna(training, start, 2 * cpu, seed)]
        rows.append((cpu, *gaps(held_out, found, 20, RUN_SECONDS)))
        print("  seed {}: {:.1f} s, {:.3f}% against {:.3f}%".format(seed, *rows[-1]), flush=True)
        print(f"    {found[0].spec}\n    {found[1].spec}")
    cpu, ours, plain = np.mean(rows, axis=0)
    error = stdev(mine - theirs for _, mine, theirs in rows) / math.sqrt(len(rows)) if len(rows) > 1 else math.nan
    figures = f"{ours:.2f}%; plain Optuna {plain:.2f}% (standard error {error:.2f})"
    report(f"{start.spec}, {cpu:.1f} s against {2 * cpu:.1f} s", figures, "no worse", ours <= plain)


def from_a_poor_start(seeds: range) -> None:
    cities, start = "uniform:60", "ants:textbook,iterations=20,alpha=0.2,beta=1"
    for name, only in (("all parameters", ()), ("alpha, beta and rho", ("alpha", "beta", "rho"))):
        found, busy = [], []
        for seed in seeds:
            wall, cpu = time.perf_counter(), time.process_time()
            tuned = tspdash.tune(cities, start, 20, only=only, seed=seed, **QUIETLY)
            busy.append((time.process_time() - cpu) / (time.perf_counter() - wall))
            found.append(tuned.recommended or parse_spec(start))
        textbook, *ours = gaps([cities], [parse_spec("ants:textbook,iterations=20"), *found], 30, None)
        figures = f"worst of {len(seeds)}: {max(ours):.2f}%; {fmean(busy):.1f} of {usable_cores()} cores busy"
        report(f"Poor ants in 20 s, {name}", figures, f"the textbook's {textbook:.2f}%", max(ours) <= textbook)


def false_recommendations(tunings: int) -> None:
    found = [tspdash.tune("uniform:20", Idle(), 0.3, seed=seed, **QUIETLY).recommended for seed in range(tunings)]
    wrong = sum(each is not None for each in found)
    report("Changes recommended where nothing matters", f"{wrong} of {tunings}", "at most 5%", wrong <= 0.05 * tunings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--quick", action="store_true", help="one short tuning of each, in about two minutes")
    parser.add_argument("--seed", type=int, default=1, help="of the first repeat")
    arguments = parser.parse_args()
    parts, quick, seed = arguments.parts or PARTS, arguments.quick, arguments.seed
    if unknown := set(parts) - set(PARTS):
        parser.error(f"unknown parts: {', '.join(sorted(unknown))}")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    for name in filter(parts.__contains__, SOLVERS):
        against_plain_optuna(name, 5 if quick else 10, range(seed, seed + (1 if quick else 3)))
    if "poor" in parts:
        from_a_poor_start(range(seed, seed + (1 if quick else 2)))
    if "idle" in parts:
        false_recommendations(60 if quick else 200)


if __name__ == "__main__":
    main()
