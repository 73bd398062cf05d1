"""Other people's solvers behind one call: (instance, seconds, seed) -> (length, seconds taken).

Each gets one core. Reading the problem, and the matrix for those that want one, are left out of their time.
"""

import importlib.util
import re
import subprocess
import tempfile
import time
from functools import lru_cache, partial
from pathlib import Path

import numpy as np


def tsplib_text(instance):
    rows = (f"{city + 1} {x!r} {y!r}" for city, (x, y) in enumerate(instance.coords.tolist()))
    head = (
        f"NAME : bench\nTYPE : TSP\nDIMENSION : {instance.n}\nEDGE_WEIGHT_TYPE : {instance.metric}\nNODE_COORD_SECTION"
    )
    return "\n".join([head, *rows, "EOF\n"])


def timed(instance, solve):
    began = time.process_time()
    tour = list(solve())
    seconds = time.process_time() - began
    assert sorted(tour) == list(range(instance.n))
    return instance.length(tour), seconds


@lru_cache(maxsize=1)
def short_matrix(instance):
    """Scaled, where it has to be, to fast-tsp's limit of 65,535."""
    cities = np.arange(instance.n)
    scale = min(1.0, 65_534 / np.hypot(*np.ptp(instance.coords, axis=0)))
    return np.array([np.rint(instance.between(city, cities) * scale).astype(np.uint16) for city in cities])


def fast_tsp(instance, seconds, seed):
    import fast_tsp

    matrix = short_matrix(instance)
    return timed(instance, lambda: fast_tsp.find_tour(matrix, seconds))


def lkh(instance, seconds, seed):
    """LKH's time limit starts after its preprocessing, so it takes longer. elkai's public call has no limit at all."""
    from elkai import _elkai

    parameters = f"RUNS = 1\nTIME_LIMIT = {seconds}\nSEED = {seed + 1}\nPROBLEM_FILE = :stdin:\n"
    return timed(instance, lambda: (city - 1 for city in _elkai.solve_problem(parameters, tsplib_text(instance))))


def or_tools(instance, seconds, seed):
    from ortools.constraint_solver import pywrapcp, routing_enums_pb2

    manager = pywrapcp.RoutingIndexManager(instance.n, 1, 0)
    model = pywrapcp.RoutingModel(manager)
    model.SetArcCostEvaluatorOfAllVehicles(model.RegisterTransitMatrix(instance.distances.astype(int).tolist()))
    options = pywrapcp.DefaultRoutingSearchParameters()
    options.first_solution_strategy = routing_enums_pb2.FirstSolutionStrategy.PATH_CHEAPEST_ARC
    options.local_search_metaheuristic = routing_enums_pb2.LocalSearchMetaheuristic.GUIDED_LOCAL_SEARCH
    options.time_limit.FromMilliseconds(int(1000 * seconds))

    def solve():
        solution, index = model.SolveWithParameters(options), model.Start(0)
        while not model.IsEnd(index):
            yield manager.IndexToNode(index)
            index = solution.Value(model.NextVar(index))

    return timed(instance, solve)


def run_program(program, instance, arguments, *patterns):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bench.tsp").write_text(tsplib_text(instance))
        command = [Path(program).resolve(), *arguments.split()]
        output = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    return tuple(float(re.findall(pattern, output)[-1]) for pattern in patterns)


def acotsp_with(program, instance, arguments, seed):
    arguments = f"-i bench.tsp -r 1 --quiet --seed {seed + 1} {arguments}"
    return run_program(program, instance, arguments, r"try 0, Best (\d+)", r"t_avgtotal = ([\d.]+)")


def acotsp(program, instance, seconds, seed):
    """Ant colony system with 3-opt, its best setting for runs this short."""
    return acotsp_with(program, instance, f"--acs -m 10 -q 0.98 -e 0.1 -t {seconds}", seed)


def _faco_for(program, instance, iterations, seed):
    arguments = f"-p bench.tsp --threads 1 --picture=false --results-dir . -i {iterations} --seed {seed + 1}"
    return run_program(program, instance, arguments, r"final cost: ([\d.e+]+)", r"trial time: ([\d.]+)")


@lru_cache
def _faco_iterations(program, instance, seconds):
    """It has no time limit, so trial runs find the number of iterations that lasts this long."""
    iterations = 50
    for share in (0.25, 1.0):
        iterations = max(round(iterations * share * seconds / _faco_for(program, instance, iterations, 99)[1]), 1)
    return iterations


def focused_aco(program, instance, seconds, seed):
    return _faco_for(program, instance, _faco_iterations(program, instance, seconds), seed)


def available(acotsp_program, faco_program):
    """The peers that are installed, by name. Says which are skipped."""
    peers = {
        "fast-tsp": importlib.util.find_spec("fast_tsp") and fast_tsp,
        "LKH": importlib.util.find_spec("elkai") and lkh,
        "OR-Tools": importlib.util.find_spec("ortools") and or_tools,
        "ACOTSP": acotsp_program and partial(acotsp, acotsp_program),
        "Focused ACO": faco_program and partial(focused_aco, faco_program),
    }
    for name in (name for name, peer in peers.items() if not peer):
        print(f"Skipping {name}: install '.[bench]', or give the program's path (see --help).")
    return {name: peer for name, peer in peers.items() if peer}
