"""Going by way of other stops where there is no direct road."""

import itertools
import json
from contextlib import closing
from unittest.mock import Mock

import numpy as np
import pytest
from scipy.sparse.csgraph import floyd_warshall

import tspdash
from tspdash.analysis.route import dead_ends
from tspdash.errors import InputError
from tspdash.limits import HOSTED, applying
from tspdash.outputs.routes import route_table
from tspdash.outputs.summary import route_facts, route_record
from tspdash.problem.instance import Instance
from tspdash.storage import file
from tspdash.storage.history import History, open_shared
from tspdash.storage.store import Store
from tspdash.workflows.route import route_request

# Elm is a dead end, and the road from Ash to Cedar is longer than the way by Birch.
ROADS = "from,to,km\nAsh,Birch,1\nBirch,Cedar,2\nAsh,Cedar,9\nCedar,Elm,4\n"
ROUND_TRIP = [0, 1, 2, 3]


@pytest.fixture
def roads(tmp_path):
    (path := tmp_path / "roads.csv").write_text(ROADS)
    return path


def test_a_route_that_cannot_be_direct_says_why_and_offers_the_choice(roads):
    with pytest.warns(RuntimeWarning, match="detours=True"):
        facts = route_facts(tspdash.solve(roads, evaluations=100))
    assert "Elm is a dead end" in facts["Advice"] and "--detours" in facts["Advice"]
    assert dead_ends(tspdash.load(roads, open=True)) is dead_ends(tspdash.load(roads, start="Ash", end="Elm")) is None
    assert "Elm" in dead_ends(tspdash.load(roads, start="Ash", end="Birch"))


def test_the_way_taken_is_in_the_table_the_summary_and_the_map(roads):
    run = tspdash.solve(roads, detours=True, initial=ROUND_TRIP, evaluations=100)
    assert (run.length, run.tour.tolist(), run.way.tolist()) == (14, ROUND_TRIP, [0, 1, 2, 3, 2, 1])
    table = route_table(run.instance, run.tour)
    assert table["via"] == ["", "", "", "Cedar > Birch"] and table["leg_to_next"] == [1, 2, 4, 7]
    assert route_facts(run)["Route"] == "Ash > Birch > Cedar > Elm > (Cedar) > (Birch) > Ash"
    assert route_record(run)["way"] == [0, 1, 2, 3, 2, 1]
    assert list(tspdash.tour_map(run).data[0].hovertext) == ["Ash", "Birch", "Cedar", "Elm", "Cedar", "Birch", "Ash"]
    assert route_request(run.instance).title == "roads – round trip, with detours"
    tspdash.save_route(run, saved := roads.with_name("route.csv"))
    assert tspdash.load(roads, detours=True, initial=saved).initial.tolist() == ROUND_TRIP


@pytest.mark.parametrize("seed", range(8))
def test_the_way_keeps_to_the_roads_and_is_the_shortest(seed):
    rng = np.random.default_rng(seed)
    legs = np.where(rng.random((7, 7)) < 0.75, np.inf, rng.integers(5, size=(7, 7)) / 10)
    legs[np.arange(7), np.roll(np.arange(7), 1)] = 0.7
    legs = np.minimum(legs, legs.T) if seed % 2 else legs
    instance = tspdash.load(Instance("", "matrix", matrix=legs), detours=True, open=seed > 3)
    shortest = instance.matrix
    for stop in range(7):
        shortest = np.minimum(shortest, shortest[:, [stop]] + shortest[stop])
    orders = np.array(list(itertools.permutations(range(7))))
    best = shortest[orders, np.roll(orders, -1, 1)][:, : 7 - instance.shape.open].sum(axis=1).min()
    bound = tspdash.lower_bound(instance)
    way = instance.way(bound.tour)
    driven = instance.matrix[way, np.roll(way, -1)][: len(way) - instance.shape.open].sum()
    assert bound.proven and [bound.value, driven] == pytest.approx([best, best])


@pytest.mark.parametrize("share", [0.05, 0.9])
def test_the_search_for_ways_is_right_and_can_be_interrupted(share, monkeypatch):
    rng = np.random.default_rng(0)
    legs = np.where(rng.random((300, 300)) < share, rng.integers(1, 999, (300, 300)), np.inf)
    instance = Instance("", "shortest-path", matrix=legs)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("tspdash.problem.roads.limits", Mock(side_effect=[None, KeyboardInterrupt]))
        instance.measure_all()
    assert np.array_equal(instance.distances, floyd_warshall(instance.matrix))


def test_stops_that_no_way_joins_are_named(roads):
    roads.write_text(ROADS + "Fir,Gum,1\n")
    with pytest.warns(RuntimeWarning, match=r"from (Fir|Gum) to [A-E]|from [A-E]\w+ to (Fir|Gum), even by way of"):
        run = tspdash.solve(roads, detours=True, evaluations=100)
    assert "forbidden" in route_table(run.instance, run.tour)["leg_to_next"]


def test_a_saved_result_keeps_the_roads_and_the_choice(roads):
    cities = tspdash.load(roads, detours=True)
    text = file.dumps(tspdash.compare(cities, ["lk"], runs=1, evaluations=100, store=False))
    assert json.loads(text)["instances"][0]["numbers"][0] == [0, 1, 9, None]
    (run,) = file.loads(text).runs
    assert run.length == 14 and len(run.way) > 4
    assert run.instance.problem_hash == cities.problem_hash != tspdash.load(roads).problem_hash
    assert tspdash.load(run.instance, metric="matrix").problem_hash == tspdash.load(roads).problem_hash


def test_history_and_a_share_link_keep_them_too(roads, tmp_path):
    result = tspdash.compare(tspdash.load(roads, detours=True), ["lk"], runs=1, evaluations=100, store=False)
    with closing(Store(tmp_path / "store.sqlite")) as store:
        history = History(store, "owner")
        history.share(record := history.add(result))
        for (run,) in (history.open(record).runs, open_shared(store, history.listing(record).token).runs):
            assert run.way.tolist() == result.runs[0].way.tolist() != run.tour.tolist()


def test_a_new_shape_shares_the_shortest_ways(roads):
    cities = tspdash.load(roads, detours=True)
    assert cities.routed(start=1, end=2).distances is cities.distances


def test_coordinates_have_no_roads_and_a_host_takes_only_so_many():
    with pytest.raises(InputError, match="matrix or a list of roads"):
        tspdash.load("eil51", detours=True)
    with applying(HOSTED), pytest.raises(InputError, match=r"roads among 700 stops.* 489,300"):
        tspdash.load(Instance("", "matrix", matrix=np.ones((700, 700))), detours=True)
