"""Two-sided rank tests, on many pairs of samples at once: the first axis runs over the pairs, and NaN is missing."""

from typing import NamedTuple

import numpy as np
from scipy import special, stats

EXACT_UP_TO = 50  # larger samples use the normal approximation
SHUFFLED_PAIRS, SHUFFLED_VALUES = 45, 400  # the most for which a close call is checked by permutation
CLOSE_CALL = (0.001, 0.05)
OPPOSED = -0.2  # a correlation above this adds too little variance to matter
FAR = 100  # times the leader's range; a value that is farther behind counts as this far


class PairTest(NamedTuple):
    """An array of each, with a value for each pair."""

    p: np.ndarray
    lead: np.ndarray  # above 0 where the first sample is the lower
    least: np.ndarray  # the smallest p-value that samples of this size can give


def van_elteren(x: np.ndarray, y: np.ndarray) -> PairTest:
    """Mann-Whitney's test summed over blocks (the second axis), by the normal approximation with ties allowed for."""
    m, n = ((~np.isnan(side)).sum(axis=2) for side in (x, y))
    size, centred = m + n, np.nan_to_num(_centred_ranks(x, y))
    leads, weights = -centred[..., : x.shape[2]].sum(axis=2), 1 / (size + 1)
    variances = m * n * (centred**2).sum(axis=2) / np.maximum(size * (size - 1), 1)
    lead, sd = (weights * leads).sum(axis=1), np.sqrt((weights**2 * variances).sum(axis=1))
    p = 2 * stats.norm.sf((np.abs(lead) - weights.mean(axis=1) / 2) / np.maximum(sd, 1e-12))
    # Where the samples never overlap the exact value is known, and the approximation is at its worst.
    least = np.minimum(2 * (1 / special.comb(size, m)).prod(axis=1), 1.0)
    apart = np.abs(leads.sum(axis=1)) == (m * n).sum(axis=1) / 2
    return PairTest(np.where(apart, least, np.clip(p, least, 1.0)), lead, least)


def _centred_ranks(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Both samples side by side, ranked together within each block, less the mean rank."""
    pooled = np.concatenate([x, y], axis=2)
    missing = np.isnan(pooled)
    ranks = stats.rankdata(np.where(missing, np.inf, np.minimum(pooled, np.finfo(float).max)), axis=2)
    return np.where(missing, np.nan, ranks - ((~missing).sum(axis=2, keepdims=True) + 1) / 2)


def if_opposed(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Where matched values (the last axis) correlate negatively, a p-value that allows for it. Elsewhere 0.

    It is van Elteren's statistic with its variance taken from the matches: on one block, a paired t-test on ranks.
    """
    sides = np.array(np.split(_centred_ranks(x, y), 2, axis=2))
    present = ~np.isnan(sides)
    sizes, matches = present.sum(axis=3, keepdims=True), present.any(axis=0).sum(axis=2)
    means = np.nansum(sides, axis=3, keepdims=True) / np.maximum(sizes, 1)
    total = sizes.sum(axis=0)
    weights = sizes.prod(axis=0) / np.maximum(total * (total + 1), 1)
    lead = (weights * (means[1] - means[0])).sum(axis=(1, 2))
    errors = weights * np.nan_to_num(sides - means) / np.maximum(sizes, 1)
    opposed = 2 * errors.prod(axis=0).sum(axis=(1, 2)) < OPPOSED * (errors**2).sum(axis=(0, 2, 3))
    variances = ((errors[1] - errors[0]) ** 2).sum(axis=2) * matches / np.maximum(matches - 1, 1)
    t = np.abs(lead) / np.maximum(np.sqrt(variances.sum(axis=1)), 1e-12)
    return np.where(opposed, 2 * stats.t.sf(t, np.maximum((matches - 1).sum(axis=1), 1)), 0.0)


def if_few_opposed(x: np.ndarray, y: np.ndarray, below: np.ndarray) -> np.ndarray:
    """As `if_opposed`, for so few matches that their ranks alone can't show that a lead is more than chance.

    Four opposed matches all go one way by chance one time in eight. So this is a paired t-test on the values. They are
    taken on a log scale, in units of the leader's range, or one very bad run would hide a clear lead. Each pair
    counts as opposed if its rank correlation is `below` its limit.
    """
    sides = np.where(np.isnan(x) | np.isnan(y), np.nan, np.minimum([x, y], np.finfo(float).max / 4))
    matches = (~np.isnan(sides[0])).sum(axis=2, keepdims=True)
    ranks = np.nan_to_num(stats.rankdata(sides, axis=3, nan_policy="omit") - (matches + 1) / 2)
    opposed = ranks.prod(axis=0).sum(axis=(1, 2)) < below * np.sqrt((ranks**2).sum(axis=(2, 3)).prod(axis=0))
    low, high = (extreme.reduce(sides, axis=3, keepdims=True) for extreme in (np.fmin, np.fmax))
    unit = np.where(low[0] == low[1], (high - low).min(axis=0), np.where(low[0] < low[1], *(high - low)))
    with np.errstate(all="ignore"):
        above = sides - low.min(axis=0)
        logs = np.log1p(np.minimum(np.where(above == 0, 0.0, above / unit), FAR))
    differences, count = (logs[0] - logs[1]).reshape(len(x), -1), np.maximum(matches.sum(axis=(1, 2)), 2)
    lead = np.nansum(differences, axis=1) / count
    variance = np.nansum((differences - lead[:, None]) ** 2, axis=1) / (count - 1)
    t = np.abs(lead) / np.maximum(np.sqrt(variance / count), 1e-12)
    return np.where(opposed, 2 * stats.t.sf(t, count - 1), 0.0)


def mann_whitney(x: np.ndarray, y: np.ndarray) -> PairTest:
    """Exact for small samples without ties."""
    p, lead, least = van_elteren(x[:, None], y[:, None])
    sizes = np.transpose([(~np.isnan(side)).sum(axis=1) for side in (x, y)])
    pooled = np.sort(np.concatenate([x, y], axis=1))
    tied, small = (pooled[:, 1:] == pooled[:, :-1]).any(axis=1), sizes.max(axis=1) <= EXACT_UP_TO
    exact = ~tied & small & (p > least)
    for m, n in np.unique(sizes[exact], axis=0):
        group = np.flatnonzero(exact & (sizes == (m, n)).all(axis=1))
        # The p-value follows from the lead, so one pair can stand for all that have the same.
        _, one, kind = np.unique(lead[group], return_index=True, return_inverse=True)
        first, second = np.sort(x[group[one]])[:, :m], np.sort(y[group[one]])[:, :n]
        p[group] = stats.mannwhitneyu(first, second, axis=1, method="exact").pvalue[kind]
    if len(x) <= SHUFFLED_PAIRS:
        close = (p > np.maximum(least, CLOSE_CALL[0])) & (p <= CLOSE_CALL[1])
        for pair in np.flatnonzero(tied & close & (sizes.sum(axis=1) <= SHUFFLED_VALUES)):
            p[pair] = max(p[pair], _shuffled_p(*(side[~np.isnan(side)] for side in (x[pair], y[pair]))))
    return PairTest(p, lead, least)


def _shuffled_p(x: np.ndarray, y: np.ndarray) -> float:
    """The same test by permutation. With many ties the approximation alone errs a little over 5% of the time."""
    ranks = np.split(stats.rankdata(np.concatenate([np.sort(x), np.sort(y)])), [len(x)])
    return stats.permutation_test(ranks, lambda own, _, axis: own.sum(axis), vectorized=True, rng=0).pvalue


def signed_rank(differences: np.ndarray) -> PairTest:
    """Wilcoxon's test, which leaves out the differences that are 0."""
    least = np.minimum(2 * 0.5 ** (~np.isnan(differences)).sum(axis=1), 1.0)
    counted = np.abs(differences) > 0
    sizes, p, lead = counted.sum(axis=1), np.ones(len(differences)), np.zeros(len(differences))
    for size in np.unique(sizes[sizes > 0]):
        group = sizes == size
        found = differences[group][counted[group]].reshape(-1, size)
        lead[group] = -(np.sign(found) * stats.rankdata(np.abs(found), axis=1)).sum(axis=1)
        if size > EXACT_UP_TO:
            p[group] = stats.wilcoxon(found, axis=1, method="asymptotic", correction=True).pvalue
        else:
            _, one, kind = np.unique(lead[group], return_index=True, return_inverse=True)
            p[group] = stats.wilcoxon(found[one], axis=1, method="exact").pvalue[kind]
    return PairTest(p, lead, least)
