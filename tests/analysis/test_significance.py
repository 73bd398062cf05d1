from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tspdash.analysis.rank_tests import if_opposed, mann_whitney, signed_rank, van_elteren
from tspdash.analysis.significance import across_instances, holm, median_intervals, on_runs, run_test, shares, tiers

DRAWS = {
    "skewed": lambda rng, shape: 100 + rng.exponential(size=shape),
    "mostly optimal": lambda rng, shape: 426.0 + rng.choice([0, 0, 0, 1, 2], size=shape),
    "two values": lambda rng, shape: rng.integers(2, size=shape).astype(float),
}


def on_one(samples):
    return on_runs(np.array(samples, float)[:, None])


def paired(table):
    return across_instances(table.T)


SHAPES = {"normal": lambda z: z, "skewed": lambda z: np.exp(1.5 * z), "tied": lambda z: np.maximum(z.round(), 0)}


def correlated(size, correlation, shift=0.0, trials=6000):
    """Two entries' values by trial, instance and seed. The first is better by `shift`."""
    luck, x, y = np.random.default_rng(0).normal(size=(3, trials, *size))
    shared, own = np.sqrt(abs(correlation)) * luck, np.sqrt(1 - abs(correlation))
    return np.array([shared + own * x - shift, np.sign(correlation) * shared + own * y])


def test_holm_on_a_worked_example():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005, 0.9])) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


@given(st.lists(st.lists(st.integers(0, 12), min_size=1, max_size=8), min_size=2, max_size=4))
def test_effect_size_counts_pairs_of_runs(samples):
    wins, ties = shares([np.array(sample, float) for sample in samples])
    a12 = wins + ties / 2
    for a, b in combinations(range(len(samples)), 2):
        outcomes = [(x < y) + (x == y) / 2 for x in samples[a] for y in samples[b]]
        assert a12[a, b] == pytest.approx(np.mean(outcomes))
        assert a12[b, a] == pytest.approx(1 - np.mean(outcomes))


def test_p_values_are_scipys_pair_by_pair():
    x, y = np.random.default_rng(0).normal([[[0]], [[0.6]]], size=(2, 30, 12))
    x[:10, 9:], y[20:], x[20:] = np.nan, y[20:].round(), x[20:].round()
    unpaired, by_seed = mann_whitney(x, y), signed_rank(x - y)
    for row, (a, b) in enumerate(zip(x, y, strict=True)):
        expected = stats.mannwhitneyu(a[~np.isnan(a)], b, method="asymptotic" if row >= 20 else "exact").pvalue
        assert unpaired.p[row] == pytest.approx(expected, abs=0.02 if row >= 20 and expected <= 0.05 else 1e-12)
        differences = (a - b)[np.abs(a - b) > 0]
        assert by_seed.p[row] == pytest.approx(stats.wilcoxon(differences, method="exact").pvalue)


def test_van_elterens_test_agrees_with_shuffling_within_each_block():
    rng = np.random.default_rng(0)
    x, y = rng.normal([[[0]], [[0.5]]], size=(2, 4, 6)) + 100 * np.arange(4)[:, None]
    ranks = stats.rankdata(np.hstack([x, y]), axis=1) - 6.5
    shuffled = rng.permuted(np.tile(ranks, (20_000, 1, 1)), axis=2)[..., :6].sum(axis=(1, 2))
    assert van_elteren(x[None], y[None]).p[0] == pytest.approx(
        np.mean(abs(shuffled) >= abs(ranks[:, :6].sum())), abs=0.01
    )


def test_one_entry_against_the_rest_is_corrected_for_those_pairs_alone():
    runs = np.arange(16.0).reshape(4, 1, 4) + np.zeros((4, 2, 4))
    pairs = on_runs(runs, np.array([[0, 1], [0, 2], [0, 3]]))
    assert pairs.p_holm[0, 1] == pytest.approx(3 * pairs.p[0, 1])
    assert pairs.beats.sum(axis=1).tolist() == [3, 0, 0, 0]


@pytest.mark.parametrize("correlation", [0, 0.5, 0.98])
@pytest.mark.parametrize("size", [(1, 6), (1, 10), (1, 30), (3, 3), (5, 10)], ids=str)
def test_false_findings_stay_within_5_percent(size, correlation):
    for shape in SHAPES.values():
        assert np.mean(run_test(*shape(correlated(size, correlation))).p <= 0.05) <= 0.05


@pytest.mark.parametrize("correlation", [-0.5, -0.95])
@pytest.mark.parametrize("size", [(1, 4), (1, 5), (1, 8), (1, 12), (1, 60), (3, 3)], ids=str)
def test_false_findings_stay_within_5_percent_where_one_entrys_luck_is_the_others_loss(size, correlation):
    assert np.mean(run_test(*correlated(size, correlation)).p <= 0.05) <= 0.05


@pytest.mark.parametrize("correlation", [0, 0.9])
@pytest.mark.parametrize("seeds", [5, 7, 9, 20])
def test_false_findings_stay_within_5_percent_after_stop(seeds, correlation):
    x, y = correlated((1, seeds), correlation, trials=20_000)
    x[..., -1] = np.nan
    assert np.mean(run_test(x, y).p <= 0.05) <= 0.05


def test_the_allowance_for_opposed_runs_is_a_paired_t_test_on_ranks():
    x, y = correlated((1, 12), -0.9, 1, trials=20)
    ranks = np.split(stats.rankdata(np.concatenate([x, y], axis=2)[:, 0], axis=1), 2, axis=1)
    assert if_opposed(x, y) == pytest.approx(stats.ttest_rel(*ranks, axis=1).pvalue)
    assert not if_opposed(x, -y).any()


@pytest.mark.parametrize(
    ("behind", "differ"),
    [([10, 6.5, 6, 5.5, 5], False), ([5, 5.5, 6, 6.5, 10], True), ([np.inf, 900, 90, 40, 20], True)],
)
@pytest.mark.parametrize("unfinished", [0, 5])
def test_a_few_opposed_runs_need_more_than_a_narrow_sweep(behind, differ, unfinished):
    samples = [np.append(sample, [np.nan] * unfinished) for sample in ([0, 3.5, 4, 4.5, 4.9], behind)]
    assert on_one(samples).beats[0, 1] == differ


def test_a_seed_with_the_same_luck_on_every_instance_counts_once():
    assert np.mean(run_test(*np.repeat(correlated((1, 10), 0, trials=3000), 6, axis=2)).p <= 0.05) <= 0.055


@pytest.mark.parametrize("seeds", [6, 10, 30])
@pytest.mark.parametrize("shape", ["normal", "skewed"])
def test_pairing_gains_much_power_and_costs_little(seeds, shape):
    def power(correlation, shift):
        x, y = SHAPES[shape](correlated((1, seeds), correlation, shift / np.sqrt(seeds), 2000))
        return np.mean(run_test(x, y).p <= 0.05), np.mean(mann_whitney(x[:, 0], y[:, 0]).p <= 0.05)

    both, unpaired = power(0, 3.5)
    assert both > unpaired - 0.06 > 0.4
    both, unpaired = power(0.98, 1)
    assert both > 0.8 > 0.1 > unpaired


def test_three_tied_runs_a_side_prove_nothing():
    """The normal approximation says 0.047 here, but one shuffle in ten splits six runs this cleanly."""
    pairs = on_one([np.ones(3), np.full(3, 2.0)])
    assert pairs.p[0, 1] == pytest.approx(0.1)
    assert not pairs.testable
    assert pairs.needed == 4


def test_heavy_ties_do_not_make_a_close_call_significant():
    """With two values the exact test is Fisher's."""
    x, y = np.repeat([426.0, 427.0], [19, 11]), np.repeat([426.0, 427.0], [11, 19])
    assert stats.mannwhitneyu(x, y).pvalue < 0.05
    assert mann_whitney(x[None], y[None]).p[0] == pytest.approx(
        stats.fisher_exact([[19, 11], [11, 19]]).pvalue, abs=0.01
    )
    assert mann_whitney(x[None], y[None]).p[0] > 0.05


def test_a_clean_sweep_is_found_among_many_entries():
    samples = [np.full(10, float(entry)) for entry in range(40)]
    assert tiers(on_one(samples).beats).tolist() == list(range(1, 41))


@pytest.mark.parametrize("draw", DRAWS)
def test_identical_solvers_are_told_apart_at_most_5_percent_of_the_time(draw):
    rng = np.random.default_rng(1)
    sizes = [(2, 10), (3, 5), (3, 10), (5, 30)] * 60
    assert np.mean([on_one(DRAWS[draw](rng, size)).beats.any() for size in sizes]) <= 0.05


@pytest.mark.parametrize("draw", ["skewed", "mostly optimal"])
def test_identical_solvers_over_instances_are_told_apart_at_most_5_percent_of_the_time(draw):
    rng = np.random.default_rng(2)
    sizes = [(8, 2), (10, 3), (20, 3)] * 130
    assert np.mean([paired(DRAWS[draw](rng, size)).beats.any() for size in sizes]) <= 0.05


def test_a_real_difference_is_found():
    rng = np.random.default_rng(3)
    on_seeds = [on_one(rng.normal([[0], [1], [1]], size=(3, 30))).beats for _ in range(100)]
    on_instances = [paired(rng.normal([0, 2, 2], size=(12, 3)) + rng.normal(0, 9, (12, 1))).beats for _ in range(100)]
    for beats in (np.mean(on_seeds, axis=0), np.mean(on_instances, axis=0)):
        assert beats[0, 1] > 0.8
        assert beats[:, 0].max() == 0


def test_friedman_then_wilcoxon_are_scipys():
    table = np.random.default_rng(4).normal([0, 1, 2], size=(11, 3))
    pairs = paired(table)
    assert pairs.p_friedman == pytest.approx(stats.friedmanchisquare(*table.T).pvalue)
    assert pairs.p[0, 2] == pytest.approx(stats.wilcoxon(table[:, 0], table[:, 2]).pvalue)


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


@pytest.mark.parametrize("runs", [3, 5, 6, 8, 10, 30])
def test_an_interval_covers_the_true_median_of_skewed_lengths_or_is_not_given(runs):
    low, high = median_intervals(np.exp(2 * np.random.default_rng(5).normal(size=(5000, runs)))).T
    assert np.isnan(low).all() if runs < 6 else 0.95 <= np.mean((low <= 1) & (high >= 1)) < 0.997
