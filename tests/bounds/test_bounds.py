import csv
import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from itertools import count
from types import SimpleNamespace

import highspy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import minimum_spanning_tree

from tspdash.bounds.ascent import held_karp
from tspdash.bounds.path import Path
from tspdash.bounds.proof import Proof
from tspdash.bounds.scale import Scale
from tspdash.bounds.separation import Separator
from tspdash.bounds.simplex import Simplex
from tspdash.bounds.time_limit import TimeLimit
from tspdash.errors import InputError
from tspdash.inputs import generate, load
from tspdash.kernels.onetree import Scratch, one_tree
from tspdash.problem.instance import Instance
from tspdash.problem.metrics import METRICS
from tspdash.runs.lower import lower_bound

SHAPES = [{}, {"start": 3}, {"open": True}, {"open": True, "start": 2}, {"end": 0}, {"start": 4, "end": 1}]
KINDS = [*METRICS, "tiny", "huge", "duplicates", "symmetric", "directed", "whole", "forbidden", "one-way", "sparse"]


def make(kind, n, seed):
    rng = np.random.default_rng(seed)
    if kind in METRICS:
        return Instance(kind, kind, rng.uniform(-80, 80, (n, 3 if kind.endswith("3D") else 2)))
    if kind in ("tiny", "huge", "duplicates"):
        return Instance(kind, "euclidean", rng.integers(0, 4, (n, 2)) * {"tiny": 1e-200, "huge": 1e200}.get(kind, 1.0))
    matrix = rng.integers(0, 20, (n, n)).astype(float) if kind == "whole" else rng.random((n, n))
    matrix[rng.random((n, n)) < {"forbidden": 0.25, "one-way": 0.4, "sparse": 0.75}.get(kind, 0)] = np.inf
    return Instance(
        kind, "matrix", matrix=np.maximum(matrix, matrix.T) if kind in ("symmetric", "forbidden") else matrix
    )


def optimum(instance):
    """Dynamic programming over subsets."""
    n, d, shape = instance.n, instance.distances, instance.shape
    best, cities = np.full((2**n, n), np.inf), np.arange(n)
    starts = cities if shape.open and shape.start is None else np.array([shape.start or 0])
    best[2**starts, starts] = 0
    for subset in range(1, 2**n):
        rest = cities[subset >> cities & 1 == 0]
        best[subset | 2**rest, rest] = np.minimum(
            best[subset | 2**rest, rest], (best[subset, :, None] + d[:, rest]).min(axis=0)
        )
    if not shape.open:
        return (best[-1] + d[:, starts[0]]).min()
    return best[-1].min() if shape.end is None else best[-1, shape.end]


def check_proof(instance, best):
    """From a poor tour, the search has to find the optimum itself."""
    proof = Proof(instance, instance.own_order())
    for _ in proof.rounds():
        assert proof.bound <= best * (1 + 1e-12)
    assert sorted(proof.tour) == list(range(instance.n))
    assert (instance.arrange(proof.tour) == proof.tour).all()
    assert proof.bound == instance.length(proof.tour) == pytest.approx(best, rel=1e-9, abs=0)
    return proof


@pytest.mark.parametrize("kind", KINDS)
def test_each_method_stays_below_the_optimum_and_the_proof_reaches_it(kind):
    for seed, shape in enumerate(SHAPES):
        instance = make(kind, 9, seed).routed(**shape)
        best, poor = optimum(instance), instance.own_order()
        scale = Scale.of(instance, instance.length(poor))
        bound = scale.restored(held_karp(Path(instance, scale), poor, TimeLimit(5, None)))
        assert bound <= best
        assert bound >= 0.7 * best or best == math.inf
        check_proof(instance, best)


@pytest.mark.parametrize("n", [2, 3, 5, 6, 8])
@pytest.mark.parametrize("kind", ["duplicates", "whole", "sparse"])
def test_small_problems_are_proven(kind, n):
    for seed, shape in enumerate([{}, {"open": True}, {"start": 1, "end": 0}]):
        instance = make(kind, n, seed).routed(**shape)
        bound = lower_bound(instance)
        assert bound.proven
        assert bound.value == pytest.approx(optimum(instance), rel=1e-9)
        assert bound.tour is None if bound.value == math.inf else instance.length(bound.tour) == bound.value


@pytest.mark.parametrize("kind", KINDS)
def test_the_tree_is_that_of_the_complete_graph(kind):
    instance = make(kind, 150, 1).routed(start=0, end=1)
    path = Path(instance, Scale.of(instance, instance.length(instance.own_order())))
    penalties = np.random.default_rng(2).normal(size=path.n) * 0.3
    edges = path.edges(np.unique(np.concatenate(list(path.spanning_edges(penalties)))))
    scratch = Scratch(np.zeros(path.n, np.int32), np.zeros(path.n), np.zeros((4, path.n + 2), np.uint32))

    costs, lift = np.zeros((path.n, path.n)), 10  # scipy takes 0 for a missing edge
    costs[:150, path.arrival :] = (
        path.scale(instance.distances) + penalties[:150, None] + penalties[path.arrival :] + lift
    )
    twins = np.arange(path.arrival)
    costs[twins, twins + path.arrival] = 1  # cheaper than any other edge
    tree = minimum_spanning_tree(costs).sum() - lift * 149 + (penalties.sum() - 150) * instance.directed
    naive = tree + penalties[path.arrival] + penalties[1] - 2 * penalties.sum()
    assert one_tree(edges, penalties, scratch) == pytest.approx(naive, abs=1e-6)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.sampled_from(KINDS), st.sampled_from(SHAPES), st.integers(6, 10), st.integers(0, 2**32), st.booleans())
def test_every_bound_on_the_way_to_a_proof_is_true(kind, shape, n, seed, only_subtours):
    instance = make(kind, n, seed).routed(**shape)
    with pytest.MonkeyPatch.context() as patch:
        if only_subtours:  # or problems this small would seldom be split
            patch.setattr(Separator, "domino_parities", Separator.subtours)
        check_proof(instance, optimum(instance))


@pytest.mark.parametrize("kind", ["EUC_2D", "symmetric", "forbidden", "one-way"])
def test_branching_reaches_the_optimum_that_cuts_reach(kind, monkeypatch):
    instances = [make(kind, 40, seed).routed(**shape) for seed, shape in enumerate(SHAPES)]
    optima = [lower_bound(instance, seconds=600).value for instance in instances]
    monkeypatch.setattr(Separator, "domino_parities", Separator.subtours)
    monkeypatch.setattr("tspdash.bounds.proof.OPEN_BYTES", 10_000)  # some go depth first
    assert sum(check_proof(*each).branches for each in zip(instances, optima, strict=True))


@pytest.mark.parametrize("name", ["eil51", "berlin52", "kroA100", "ch130"])
def test_proves_the_published_optimum(name):
    instance = load(name)
    bound = lower_bound(instance, seconds=60)
    assert (bound.value, bound.proven, instance.length(bound.tour)) == (instance.optimum, True, instance.optimum)


def test_an_instance_too_large_for_a_proof_gets_a_close_bound(monkeypatch):
    monkeypatch.setattr("tspdash.bounds.size.MOST_CITIES", 400)
    instance = load("pcb442")
    bound = lower_bound(instance, seconds=60, tour=np.arange(instance.n))
    assert 0.99 * instance.optimum < bound.value <= instance.optimum
    assert not bound.proven


def test_never_exceeds_a_published_optimum(tsplib):
    with (tsplib / "optima.csv").open() as file:
        optima = {row["file"]: int(row["optimum"]) for row in csv.DictReader(file)}
    for name, best in optima.items():
        if name not in ("pla85900.tsp", "d18512.tsp"):  # for the sake of time
            bound = lower_bound(load(tsplib / name), seconds=0.1)
            assert bound.value == best if bound.proven else 0 < bound.value <= best, name


@pytest.mark.parametrize("patience", [0, 3, 30, 150])
def test_a_stopped_bound_is_still_true(patience):
    instance, calls = load("pcb442"), count()
    bound = lower_bound(instance, seconds=600, stop=lambda: next(calls) >= patience)
    assert 0 <= bound.value <= instance.optimum
    assert next(calls) < patience + 10


@pytest.mark.parametrize(("shape", "best"), [({}, 2), ({"open": True}, 1), ({"start": 750, "end": 3000}, 1.25)])
def test_cities_on_a_line(shape, best):
    instance = Instance("line", "euclidean", np.linspace((0, 0), (1, 0), 3001)).routed(**shape)
    assert 0.89 * best < lower_bound(instance, seconds=0.3, tour=range(3001)).value <= best * (1 + 1e-12)


def test_ties_everywhere():
    assert lower_bound(generate("grid", 36)).value == pytest.approx(360)
    assert lower_bound(Instance("same", "euclidean", np.ones((700, 2))))[:2] == (0, True)


def test_a_wrong_tour_is_refused():
    with pytest.raises(InputError, match="each of the positions 0 to 50"):
        lower_bound(load("eil51"), tour=[0] * 51)


def test_the_bound_so_far_stands_if_highs_gives_up(monkeypatch):
    solve, calls = Simplex.solve, count()

    def failing(*arguments):
        if next(calls) == 2:
            raise ArithmeticError
        return solve(*arguments)

    monkeypatch.setattr(Simplex, "solve", failing)
    instance = load("ch130")
    bound = lower_bound(instance, seconds=60)
    assert 0.8 * instance.optimum < bound.value < instance.optimum
    assert not bound.proven


def test_a_proof_works_beside_the_users_own_highs():
    def both():
        highs = highspy.Highs()
        highs.silent()
        highs.setOptionValue("threads", 2)  # HiGHS now refuses any other number on this thread
        highs.run()
        return lower_bound(load("eil51"), seconds=60)

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(both).result()[:2] == (426, True)


@pytest.mark.skipif(not find_spec("ortools"), reason="needs the peers extra")
@pytest.mark.parametrize("order", [1, -1])
def test_the_two_copies_of_highs_load_in_either_order(order):
    uses = [
        "from ortools.constraint_solver import pywrapcp; pywrapcp.RoutingModel(pywrapcp.RoutingIndexManager(3, 1, 0))",
        "import highspy; highs = highspy.Highs(); highs.addVar(0, 1); assert highs.run() == highspy.HighsStatus.kOk",
    ]
    subprocess.run([sys.executable, "-c", "\n".join(uses[::order])], check=True)


@pytest.mark.parametrize("source", ["kroA100", "uniform:3100"])
def test_the_bounds_so_far_rise_and_are_valid(source, monkeypatch):
    monkeypatch.setattr("tspdash.bounds.time_limit.WATCH_SECONDS", 0.0)
    instance, seen = load(source), []
    last = lower_bound(instance, seconds=5, stop=lambda: len(seen) > 1, watch=seen.append)
    values = [bound.value for bound in seen]
    assert values == sorted(values) and values[0] > 0 and values[-1] <= last.value
    assert not any(bound.proven for bound in seen)


def test_a_large_proof_that_has_stalled_gives_back_the_rest_of_its_time(monkeypatch):
    def rounds(proof):
        proof.branches = 1
        for second in range(100):
            clock.seconds, proof._marks = second, (0.5 * proof.length, min(second, 30) / 100 * proof.length)
            yield

    clock = SimpleNamespace(seconds=0)
    monkeypatch.setattr("tspdash.bounds.time_limit.Stopwatch", lambda: SimpleNamespace(read=lambda: clock.seconds))
    monkeypatch.setattr(Proof, "rounds", rounds)
    for cities, end in ((2_000, 51), (500, 80)):
        clock.seconds = 0
        Proof(generate("uniform", cities), np.arange(cities)).run(TimeLimit(80, None))
        assert clock.seconds == end


def test_cuts_from_the_mean_of_solutions_keep_a_proof_true(monkeypatch):
    monkeypatch.setattr("tspdash.bounds.proof.WIDE_ROUNDS", 0)
    monkeypatch.setattr("tspdash.bounds.proof.WIDE_GAP", 0.0)
    instance = load("ch130")
    assert lower_bound(instance, seconds=60)[:2] == (instance.optimum, True)
