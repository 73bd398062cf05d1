"""The route finder against GA-EAX, against an earlier version, stopped early, and on all cores.

TSPLIB_DIR=... python benchmarks/route.py [--eax PROGRAM] [--earlier CHECKOUT] [--quick] [PART...]
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import peers
from race import instance_of
from solvers import SEEDS, say

import tspdash
from tspdash.runs.budget import Budget
from tspdash.runs.loop import run_solver
from tspdash.runs.origin import usable_cores
from tspdash.runs.run import LENGTH, SECONDS
from tspdash.solvers import parse_spec
from tspdash.solvers.outside.tsplib import problem_text

# No default was tuned on these.
UNSEEN = ["uniform:2000:41", "drilling:2500:42", "clustered:3000:43", "uniform:4000:44", "drilling:5000:45"]
UNSEEN += ["clustered:6000:46", "uniform:10000:47", "clustered:20000:48"]
EARLIER = """
import json, sys, tspdash
seconds, seeds = json.loads(sys.argv[2])
print(json.dumps([tspdash.solve(sys.argv[1], "lk", seconds=seconds, seed=seed).length for seed in range(seeds)]))
"""


def runs_of(name, seconds):
    return [run_solver(instance_of(name), parse_spec("lk"), seed, Budget(seconds)) for seed in range(SEEDS)]


def mean_length(name, seconds):
    return np.mean([run.length for run in runs_of(name, seconds)])


def compared(ours, theirs):
    return f"{100 * (ours / theirs - 1):+.4f}%"


def eax(options):
    if not options.eax:
        return print("Skipping GA-EAX: give the program's path with --eax.")
    as_good = 0
    for name in options.instances:
        theirs, seconds = peers.ga_eax(options.eax, instance_of(name))
        ours = mean_length(name, seconds / 16)
        as_good += ours <= theirs
        say(f"  {name}", f"{compared(ours, theirs)} in {seconds / 16:.2f} s against {seconds:.1f} s", "0%")
    say("lk in a sixteenth of GA-EAX's time", f"as good on {as_good} of {len(options.instances)}", "three in four")


def earlier_length(checkout, name, seconds):
    with TemporaryDirectory() as folder:
        (problem := Path(folder, "problem.tsp")).write_text(problem_text(instance_of(name)))
        command = [sys.executable, "-c", EARLIER, problem, json.dumps([seconds, SEEDS])]
        environment = {**os.environ, "PYTHONPATH": checkout}
        return np.mean(json.loads(subprocess.check_output(command, cwd=folder, env=environment)))


def earlier(options):
    if not options.earlier:
        return print("Skipping the earlier version: give its folder with --earlier.")
    for name in options.instances:
        seconds = instance_of(name).n / 2000
        theirs = earlier_length(options.earlier, name, seconds)
        figure = f"{compared(mean_length(name, seconds / 2), theirs)} in {seconds / 2:g} s against {seconds:g} s"
        say(f"Against the earlier version, {name}", figure, "0%")


def stopped(options):
    seconds = 3 if options.quick else 12
    for name in ("uniform:4000:44", "clustered:6000:46"):
        traces = [run.trace for run in runs_of(name, seconds)]
        for moment in seconds * np.array([1, 2, 3, 4, 6, 8, 10]) / 12:
            ours = np.mean([trace[trace[:, SECONDS] <= moment, LENGTH].min() for trace in traces])
            figure = f"{compared(ours, mean_length(name, moment / 4))} against a run of {moment / 4:g} s"
            say(f"{name}, {moment:g} s into {seconds} s", figure, "0%")
        if options.earlier:
            ours = np.mean([trace[:, LENGTH].min() for trace in traces])
            figure = f"{compared(ours, earlier_length(options.earlier, name, seconds))} against the earlier version"
            say(f"{name}, at the end of {seconds} s", figure, "0%")


def cores(options):
    """The same seed and evaluations do the same work on any number of cores."""
    for name in ("uniform:2000:41", "clustered:6000:46")[: 1 if options.quick else None]:
        instance, one, every = instance_of(name), 0.0, 0.0
        evaluations = 25_000 * instance.n  # about what one core does in a route's usual time
        tspdash.solve(instance, seconds=0.2)
        for seed in range(SEEDS):
            began = time.perf_counter()
            alone = run_solver(instance, parse_spec("lk"), seed, Budget(evaluations=evaluations))
            between = time.perf_counter()
            shared = tspdash.solve(instance, evaluations=evaluations, seed=seed, progress=False)
            one, every = one + between - began, every + time.perf_counter() - between
            assert np.array_equal(alone.tour, shared.tour)
        figure = f"{one / SEEDS:.2f} s on one, {every / SEEDS:.2f} s on {usable_cores()}: {one / every:.2f}x"
        say(f"solve on all cores, {name}", figure, "1.7x on two")


PARTS = {part.__name__: part for part in (eax, earlier, stopped, cores)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=f"of {', '.join(PARTS)}")
    parser.add_argument("--eax", help=peers.EAX_HELP)
    parser.add_argument("--earlier", help="a checkout of another version of tspdash")
    parser.add_argument("--instance", dest="instances", action="append", help="in place of the usual ones")
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    options.instances = options.instances or UNSEEN[: 3 if options.quick else None]
    run_solver(instance_of(UNSEEN[0]), parse_spec("lk"), 0, Budget(0.5))  # compiles
    for part in options.parts:
        PARTS[part](options)


if __name__ == "__main__":
    main()
