from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tspdash.analysis.significance import holm, independent, intervals, paired, tiers

DRAWS = {
    "skewed": lambda rng, shape: 100 + rng.exponential(size=shape),
    "mostly optimal": lambda rng, shape: 426.0 + rng.choice([0, 0, 0, 1, 2], size=shape),
    "two values": lambda rng, shape: rng.integers(2, size=shape).astype(float),
}


def test_holm_on_a_worked_example():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005, 0.9])) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


@given(st.lists(st.lists(st.integers(0, 12), min_size=1, max_size=8), min_size=2, max_size=4))
def test_effect_size_counts_pairs_of_runs(samples):
    pairs = independent([np.array(sample, float) for sample in samples])
    for a, b in combinations(range(len(samples)), 2):
        outcomes = [(x < y) + (x == y) / 2 for x in samples[a] for y in samples[b]]
        assert pairs.a12[a, b] == pytest.approx(np.mean(outcomes))
        assert pairs.a12[b, a] == pytest.approx(1 - np.mean(outcomes))


def test_p_values_are_scipys_pair_by_pair():
    rng = np.random.default_rng(0)
    samples = [rng.normal(size=9), rng.normal(0.8, size=9), rng.normal(size=12), rng.normal(size=9).round()]
    pairs = independent(samples)
    for a, b in combinations(range(4), 2):
        expected = stats.mannwhitneyu(samples[a], samples[b], method="asymptotic" if b == 3 else "exact").pvalue
        assert pairs.p[a, b] == pairs.p[b, a] == pytest.approx(expected)
    assert pairs.p_holm[np.triu_indices(4, 1)] == pytest.approx(holm(pairs.p[np.triu_indices(4, 1)]))


def test_three_tied_runs_a_side_prove_nothing():
    """The normal approximation says 0.047 here, but one shuffle in ten splits six runs this cleanly."""
    pairs = independent([np.ones(3), np.full(3, 2.0)])
    assert pairs.p[0, 1] == pytest.approx(0.1)
    assert not pairs.testable
    assert pairs.needed == 4


def test_heavy_ties_do_not_make_a_close_call_significant():
    """With two values the exact test is Fisher's."""
    x, y = np.repeat([426.0, 427.0], [19, 11]), np.repeat([426.0, 427.0], [11, 19])
    assert stats.mannwhitneyu(x, y).pvalue < 0.05
    assert independent([x, y]).p[0, 1] == pytest.approx(stats.fisher_exact([[19, 11], [11, 19]]).pvalue, abs=0.01)
    assert not independent([x, y]).beats.any()


def test_a_clean_sweep_is_found_among_many_entries():
    samples = [np.full(10, float(entry)) for entry in range(40)]
    assert tiers(independent(samples).beats).tolist() == list(range(1, 41))


@pytest.mark.parametrize("draw", DRAWS)
def test_identical_solvers_are_told_apart_at_most_5_percent_of_the_time(draw):
    rng = np.random.default_rng(1)
    sizes = [(2, 10), (3, 5), (3, 10), (5, 30)] * 200
    assert np.mean([independent(DRAWS[draw](rng, size)).beats.any() for size in sizes]) <= 0.05


@pytest.mark.parametrize("draw", ["skewed", "mostly optimal"])
def test_identical_solvers_over_instances_are_told_apart_at_most_5_percent_of_the_time(draw):
    rng = np.random.default_rng(2)
    sizes = [(8, 2), (10, 3), (20, 3)] * 130
    assert np.mean([paired(DRAWS[draw](rng, size)).beats.any() for size in sizes]) <= 0.05


def test_a_real_difference_is_found():
    rng = np.random.default_rng(3)
    on_runs = [independent(rng.normal([[0], [1], [1]], size=(3, 30))).beats for _ in range(100)]
    on_instances = [paired(rng.normal([0, 2, 2], size=(12, 3)) + rng.normal(0, 9, (12, 1))).beats for _ in range(100)]
    for beats in (np.mean(on_runs, axis=0), np.mean(on_instances, axis=0)):
        assert beats[0, 1] > 0.8
        assert beats[:, 0].max() == 0


def test_friedman_then_wilcoxon_are_scipys():
    table = np.random.default_rng(4).normal([0, 1, 2], size=(11, 3))
    pairs = paired(table)
    assert pairs.p_friedman == pytest.approx(stats.friedmanchisquare(*table.T).pvalue)
    assert pairs.p[0, 2] == pytest.approx(stats.wilcoxon(table[:, 0], table[:, 2]).pvalue)
    assert pairs.wins[0, 2] == np.mean(table[:, 0] < table[:, 2])


def test_no_pair_differs_unless_friedman_finds_a_difference():
    first = np.random.default_rng(0).permutation(12) + 1.0
    pairs = paired(np.transpose([first, first + 0.01 * first, np.full(12, 6.7), np.full(12, 6.8) - first / 65]))
    assert pairs.p_holm[0, 1] < 0.05 < pairs.p_friedman
    assert not pairs.beats.any()


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5))))
def test_ranks_never_contradict_the_tests(results):
    beats = np.zeros((6, 6), bool)
    for a, b in results:
        beats[min(a, b), max(a, b)] = a != b
    ranks = tiers(beats)
    assert all(ranks[a] < ranks[b] for a, b in np.argwhere(beats))
    assert ((ranks == 1) == ~beats.any(axis=0)).all()
    assert all(rank == 1 + (ranks < rank).sum() for rank in ranks)


def test_entries_that_beat_each_other_in_a_ring_share_a_rank():
    assert tiers(np.roll(np.eye(3, dtype=bool), 1, axis=1)).tolist() == [1, 1, 1]


def test_intervals_cover_the_true_median():
    low, high = intervals(list(np.random.default_rng(5).exponential(size=(300, 20))), np.median).T
    assert 0.9 <= np.mean((low <= np.log(2)) & (np.log(2) <= high)) <= 0.99
