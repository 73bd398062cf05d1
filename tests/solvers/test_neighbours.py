from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tspdash
from tspdash.problem.graph import graph_of
from tspdash.problem.instance import Instance
from tspdash.problem.neighbours import delaunay_neighbours


def naive_delaunay(points):
    """The sides of the triangles whose circles hold no other point."""
    for corners in combinations(range(len(points)), 3):
        a, *others = points[list(corners)]
        centre = np.linalg.solve(2 * (others - a), np.square(others).sum(axis=1) - a @ a)
        if np.hypot(*(points - centre).T).min() > np.hypot(*(a - centre)) - 1e-9:
            yield from combinations(corners, 2)


@given(st.integers(3, 12), st.integers(0, 2**32))
def test_delaunay_neighbours_match_a_full_search(n, seed):
    points = np.random.default_rng(seed).random((n, 2))
    found = {(a, b) for a, row in enumerate(delaunay_neighbours(points).tolist()) for b in row if a < b}
    assert found == set(naive_delaunay(points))


def test_wide_candidates_lead_out_of_a_row_of_holes():
    holes = np.column_stack([np.arange(600) % 200, np.arange(600) // 200 * 100]).astype(float)
    graph = graph_of(Instance("rows", "euclidean", holes))
    row = graph.cities // 200
    assert (row[graph.candidates(2).nodes[row == 1]] == 1).all()
    assert all({0, 2} <= set(rows) for rows in row[graph.wide_candidates(2).nodes[row == 1]])


@pytest.mark.parametrize("shape", [{}, {"open": True}, {"metric": "manhattan"}])
@pytest.mark.parametrize("spread", [(1, 0), (1e-30, 1e-30), (1e30, 1e30)])
def test_wide_candidates_are_other_cities_at_their_true_distances(spread, shape):
    places = np.random.default_rng(0).integers(0, 400, (600, 2)) * np.array(spread, float)
    graph = graph_of(tspdash.load(Instance("awkward", "euclidean", places), **shape))
    wide, usual = graph.wide_candidates(5), graph.candidates(5)
    assert not (wide.nodes == np.arange(graph.n)[:, None]).any()
    assert (np.diff(wide.legs) >= 0).all()
    for node in range(600):
        legs = dict(zip(wide.nodes[node], wide.legs[node], strict=True))
        assert [legs[other] for other in usual.nodes[node]] == usual.legs[node].tolist()
