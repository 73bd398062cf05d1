"""Tests, ranks and intervals on plain arrays. Lower values are better, and NaN is a value that is missing."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy import stats

from tspdash.analysis.rank_tests import (
    OPPOSED,
    PairTest,
    if_few_opposed,
    if_opposed,
    mann_whitney,
    signed_rank,
    van_elteren,
)

ALPHA = 0.05
# What each test's p-value is multiplied by, since the stronger counts. Bonferroni's factor is 2, but the tests mostly
# agree; benchmarks/significance.py measures the false findings that these leave.
PAIRED_FACTOR, UNPAIRED_FACTOR, OPPOSED_FACTOR = 1.6, 1.4, 1.25
LEAST_FOR_OPPOSED = 8  # paired runs, from which their ranks are enough to allow for a negative correlation
CLEARLY_OPPOSED = -0.5
LEAST_FOR_INTERVAL = 6  # the range of five values holds their median only 94% of the time
HUGE = 1e307  # stands in for inf where values are subtracted
BATCH = 2**20  # values tested at a time


@dataclass(frozen=True)
class Pairs:
    """Every entry against every other, as square arrays. NaN where a pair was not tested."""

    p: np.ndarray
    p_holm: np.ndarray
    beats: np.ndarray  # the row's entry is better, beyond chance
    tested: np.ndarray  # for each entry, whether it has enough values for a test of it to be significant
    needed: int  # the seeds, or for `across_instances` the instances, that this takes
    p_friedman: float = math.nan

    @property
    def testable(self) -> bool:
        return bool(self.tested.any())


def on_runs(runs: np.ndarray, pairs: np.ndarray | None = None) -> Pairs:
    """Who is better on these very instances, by `run_test` with Holm's correction.

    Args:
        runs: Values by entry, instance and seed.
        pairs: Rows of two entries, such as one against each of the others. By default all that have values.
    """
    pairs = _all_pairs(runs) if pairs is None else pairs
    instances = max(runs.shape[1], 1)
    needed = _needed(
        lambda seeds: _factor(instances, seeds) * 2 * (1 / math.comb(2 * seeds, seeds)) ** instances, pairs
    )
    return _corrected(run_test, runs, pairs, needed)


def run_test(x: np.ndarray, y: np.ndarray) -> PairTest:
    """Two entries' runs, by pair, instance and seed. Values are compared only within an instance.

    A seed can be lucky for both entries, and then only a paired test sees a difference. But where it isn't, pairing
    wastes evidence: five seeds can never give it a p-value under 0.06. So both are run, and the stronger one counts.
    """
    _, instances, seeds = x.shape
    unpaired = mann_whitney(x[:, 0], y[:, 0]) if instances == 1 else van_elteren(x, y)
    differences = np.minimum(x, HUGE) - np.minimum(y, HUGE)
    # Ranked within each instance, so that no instance weighs more for its unit or its size.
    sizes = np.abs(np.nan_to_num(differences))
    scores = np.sign(np.nan_to_num(differences)) * (stats.rankdata(sizes, axis=2) - (sizes == 0).sum(2, keepdims=True))
    paired = signed_rank(scores.reshape(len(x), -1))
    factor = _factor(instances, np.maximum(*((~np.isnan(side)).sum(axis=2).max(axis=1) for side in (x, y))))
    # Where one entry's lucky seeds are the other's unlucky ones, Mann-Whitney's variance is too small. Samples that
    # never overlap keep its exact p-value, which no estimate from a few runs can reach.
    doubted = (unpaired.p > unpaired.least) & (seeds > 1) & (instances * seeds >= LEAST_FOR_OPPOSED)
    unpaired_p = np.maximum(factor * unpaired.p, OPPOSED_FACTOR * if_opposed(x, y) * doubted)
    paired_p = np.where(factor > 1, PAIRED_FACTOR, 1.0) * paired.p
    use_pairs = (paired_p < unpaired_p) & ((factor > 1) | (seeds == 1))
    p = np.minimum(np.where(use_pairs, paired_p, unpaired_p), 1.0)
    if (few := (~np.isnan(differences)).sum(axis=(1, 2)) < LEAST_FOR_OPPOSED).any():
        alone = factor[few] == 1  # where the choice of two tests has been paid for, a stricter check costs much power
        doubt = if_few_opposed(x[few], y[few], np.where(alone, OPPOSED, CLEARLY_OPPOSED))
        p[few] = np.clip(np.where(alone, OPPOSED_FACTOR, 1.0) * doubt, p[few], 1.0)
    if instances > 1 and seeds > 1:
        p = np.maximum(p, _by_seed(np.sign(scores)))
    return PairTest(p, np.where(use_pairs, paired.lead, unpaired.lead), factor * unpaired.least)


def _factor(instances: int, seeds: int | np.ndarray) -> np.ndarray:
    """There is only one test to pay for with one seed, or with too few runs for the paired one to be significant."""
    # The unpaired test gets its own, smaller factor only where `if_opposed` checks it too.
    factor = np.where(instances * seeds >= LEAST_FOR_OPPOSED, UNPAIRED_FACTOR, PAIRED_FACTOR)
    return np.where((seeds > 1) & (instances * seeds > math.log2(2 / ALPHA)), factor, 1.0)


def _by_seed(scores: np.ndarray) -> np.ndarray:
    """Where a seed evidently picks the same winner on every instance, the p-value with seeds as the units; else 0."""
    totals, freedom = scores.sum(axis=1), scores.shape[2] - 1
    spread, if_independent = totals.var(axis=1, ddof=1), scores.var(axis=2, ddof=1).sum(axis=1)
    shared = spread * freedom > if_independent * stats.chi2.isf(ALPHA, freedom)
    t = np.abs(totals.mean(axis=1)) / np.sqrt(np.where(shared, spread, 1) / (freedom + 1))
    return np.where(shared, 2 * stats.t.sf(t, freedom), 0.0)


def across_instances(table: np.ndarray, pairs: np.ndarray | None = None) -> Pairs:
    """Who is better on instances like these: Friedman's test, then Wilcoxon's on each pair, with Holm's correction.

    Args:
        table: One value for each entry (row) and instance. An entry that takes no part has a row of NaN.
        pairs: As for `on_runs`. Pairs that were chosen beforehand need no Friedman's test, which is about all entries.
    """
    chosen, pairs = pairs is not None, _all_pairs(table) if pairs is None else pairs
    table, p_friedman = np.minimum(table, HUGE), math.nan
    if not chosen and len(present := table[np.unique(pairs)]) > 2:
        p_friedman = 1.0 if (present == present[0]).all() else float(stats.friedmanchisquare(*present).pvalue)
    found = _corrected(lambda x, y: signed_rank(x - y), table, pairs, _needed(lambda n: 2 / 2**n, pairs))
    return Pairs(found.p, found.p_holm, found.beats & (not p_friedman > ALPHA), found.tested, found.needed, p_friedman)


def _corrected(
    test: Callable[[np.ndarray, np.ndarray], PairTest], values: np.ndarray, pairs: np.ndarray, needed: int
) -> Pairs:
    p, adjusted, lead, least = np.full((4, len(values), len(values)), np.nan)
    for first, second in _batches(pairs, values):
        found = test(values[first], values[second])
        p[first, second] = p[second, first] = found.p
        least[first, second] = least[second, first] = found.least
        lead[first, second], lead[second, first] = found.lead, -found.lead
    first, second = pairs.T
    adjusted[first, second] = adjusted[second, first] = holm(p[first, second])
    beats = (adjusted <= ALPHA) & (lead > 0)
    return Pairs(p, adjusted, beats, ((least * len(pairs) <= ALPHA) | beats | beats.T).any(axis=1), needed)


def _all_pairs(values: np.ndarray) -> np.ndarray:
    present = ~np.isnan(values).all(axis=tuple(range(1, values.ndim)))
    return np.argwhere(np.triu(np.outer(present, present), 1))


def _batches(pairs: np.ndarray, values: np.ndarray) -> Iterator[np.ndarray]:
    """Many pairs at a time, since scipy tests a thousand in little more time than one."""
    size = max(BATCH // max(values[0].size, 1), 1)
    return (pairs[start : start + size].T for start in range(0, len(pairs), size))


def _needed(least_p: Callable[[int], float | np.ndarray], pairs: np.ndarray) -> int:
    return next(n for n in count(1) if least_p(n) * max(len(pairs), 1) <= ALPHA)


def shares(samples: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Of all pairs of values from two samples, the share in which the row's is lower, and the share that are tied.

    The first plus half the second is Vargha and Delaney's A12.
    """
    sizes = np.array([len(sample) for sample in samples])
    pooled, owner = np.concatenate(samples), np.repeat(np.arange(len(samples)), sizes)
    below, up_to = (
        np.array([np.bincount(owner, np.searchsorted(np.sort(row), pooled, side), len(samples)) for row in samples])
        for side in ("left", "right")
    )
    with np.errstate(invalid="ignore"):
        return below / np.outer(sizes, sizes), (up_to - below) / np.outer(sizes, sizes)


def tallies(table: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each two rows of a table: the columns in which the first is lower, in which they tie, and that both have."""
    present = ~np.isnan(table)
    wins, ties = (np.array([compare(row, table).sum(axis=1) for row in table]) for compare in (np.less, np.equal))
    return wins, ties, np.array([(row & present).sum(axis=1) for row in present])


def holm(p: np.ndarray) -> np.ndarray:
    """P-values adjusted so that the chance of any false finding among them stays within the level (Holm, 1979)."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1.0)


def tiers(beats: np.ndarray) -> np.ndarray:
    """Ranks 1, 1, 3... The entries that nobody beats share the first; the rest are then ranked in the same way.

    So an entry never shares a rank with one that beats it, and never ranks below the first without having been beaten.
    """
    ranks = np.zeros(len(beats), int)
    while (left := ranks == 0).any():
        defeats = beats[left].sum(axis=0)
        # The fewest defeats are none, unless entries beat each other in a ring.
        ranks[left & (defeats == defeats[left].min())] = 1 + np.count_nonzero(ranks)
    return ranks


def median_intervals(samples: Sequence[np.ndarray]) -> np.ndarray:
    """For each sample, two of its values that hold the true median at least 95% of the time, whatever the distribution.

    NaN for a sample too small to have them.
    """
    places = stats.binom.ppf(ALPHA / 2, [len(sample) for sample in samples], 0.5).astype(int)
    ends = (np.sort(sample)[[k - 1, -k]] if k else [np.nan] * 2 for sample, k in zip(samples, places, strict=True))
    return np.array(list(ends), float)
