"""Tests and intervals on plain samples, from scipy.stats. Lower values are better."""

import math
import warnings
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy import stats

ALPHA = 0.05
EXACT_UP_TO = 50  # larger samples use the normal approximation
SHUFFLED_PAIRS, SHUFFLED_VALUES = 45, 400  # the most for which a close call is checked by permutation
RESAMPLES = 1000
LEAST_FOR_INTERVAL = 3
HUGE = 1e100  # stands in for inf where values are subtracted or averaged


@dataclass(frozen=True)
class Pairs:
    """Every entry against every other, as square arrays. NaN where an entry has no values."""

    wins: np.ndarray  # the share of pairs of runs, or of instances, in which the row's entry is better
    ties: np.ndarray
    p: np.ndarray
    p_holm: np.ndarray
    beats: np.ndarray  # the row's entry is better, beyond chance
    testable: bool  # whether there are enough values for any outcome to be significant
    needed: int  # the values for each entry that this takes
    p_friedman: float = math.nan

    @property
    def a12(self) -> np.ndarray:
        """Vargha and Delaney's effect size: the chance of being better, with a tie as half."""
        return self.wins + self.ties / 2


def independent(samples: Sequence[np.ndarray]) -> Pairs:
    """Mann-Whitney's test on each pair of samples, with Holm's correction."""
    sizes = np.array([len(sample) for sample in samples])
    wins, ties = _shares(samples)
    p = np.full_like(wins, np.nan)
    repeats = np.array([len(np.unique(sample)) < len(sample) for sample in samples])
    pairs = _pairs(sizes > 0)
    any_tie = repeats[pairs].any(axis=1) | (ties[*pairs.T] > 0)
    least = 1.0
    for (m, n, tied), group in _grouped(pairs, zip(*sizes[pairs].T.tolist(), any_tie.tolist(), strict=True)):
        first, second = group.T
        # Without ties the p-value follows from the share of wins, so one pair can stand for all with the same share.
        kinds = np.arange(len(group)) if tied else wins[first, second]
        _, tested, kind = np.unique(kinds, return_index=True, return_inverse=True)
        x, y = (np.array([samples[entry] for entry in side[tested]]) for side in (first, second))
        method = "asymptotic" if tied or max(m, n) > EXACT_UP_TO else "exact"
        found = np.nan_to_num(stats.mannwhitneyu(x, y, axis=1, method=method).pvalue, nan=1.0)[kind]
        if tied and len(pairs) <= SHUFFLED_PAIRS and m + n <= SHUFFLED_VALUES:
            for pair in np.flatnonzero((found > ALPHA / SHUFFLED_PAIRS) & (found <= ALPHA)):
                found[pair] = max(found[pair], _shuffled_p(x[pair], y[pair]))
        # Where two samples don't overlap the exact value is known, and the approximation is at its worst.
        extreme = min(1.0, 2 / math.comb(m + n, m))
        apart = (wins[first, second] == 1) | (wins[second, first] == 1)
        p[first, second] = p[second, first] = np.where(apart, extreme, np.maximum(found, extreme))
        least = min(least, extreme)
    adjusted = _holm_of_pairs(p, pairs)
    needed = _needed(lambda n: 2 / math.comb(2 * n, n), len(pairs))
    testable = len(pairs) > 0 and least * len(pairs) <= ALPHA
    return Pairs(wins, ties, p, adjusted, (adjusted <= ALPHA) & (wins > wins.T), testable, needed)


def _shuffled_p(x: np.ndarray, y: np.ndarray) -> float:
    """The same test by permutation. With many ties the approximation alone errs a little over 5% of the time."""
    ranks = np.split(stats.rankdata(np.concatenate([np.sort(x), np.sort(y)])), [len(x)])
    return stats.permutation_test(ranks, lambda own, _, axis: own.sum(axis), vectorized=True, rng=0).pvalue


def _shares(samples: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    sizes = np.array([len(sample) for sample in samples])
    pooled, owner = np.concatenate(samples), np.repeat(np.arange(len(samples)), sizes)
    below, up_to = (
        np.array([np.bincount(owner, np.searchsorted(np.sort(row), pooled, side), len(samples)) for row in samples])
        for side in ("left", "right")
    )
    with np.errstate(invalid="ignore"):
        return below / np.outer(sizes, sizes), (up_to - below) / np.outer(sizes, sizes)


def paired(table: np.ndarray) -> Pairs:
    """Friedman's test on instances (rows) by entries (columns), then Wilcoxon's on each pair, with Holm's correction.

    An entry that takes no part has a column of NaN.
    """
    instances, entries = table.shape
    table, present = np.minimum(table, HUGE), ~np.isnan(table).all(axis=0)
    wins, ties, p, lead = np.full((4, entries, entries), np.nan)
    pairs = _pairs(present)
    differences = [(table[:, a] - table[:, b])[table[:, a] != table[:, b]] for a, b in pairs]
    for size, group in _grouped(np.arange(len(pairs)), map(len, differences)):
        first, second = pairs[group].T
        found = np.array([differences[pair] for pair in group])
        wins[first, second], wins[second, first] = ((side * found > 0).sum(axis=1) / instances for side in (-1, 1))
        ties[first, second] = ties[second, first] = 1 - size / instances
        method = "exact" if size <= EXACT_UP_TO else "asymptotic"
        p[first, second] = p[second, first] = stats.wilcoxon(found, axis=1, method=method).pvalue if size else 1.0
        signed_ranks = (np.sign(found) * stats.rankdata(np.abs(found), axis=1)).sum(axis=1)
        lead[first, second], lead[second, first] = -signed_ranks, signed_ranks
    p_friedman = math.nan
    if present.sum() > 2:
        all_tied = not any(map(len, differences))
        p_friedman = 1.0 if all_tied else float(stats.friedmanchisquare(*table[:, present].T).pvalue)
    adjusted = _holm_of_pairs(p, pairs)
    beats = (adjusted <= ALPHA) & (lead > 0) & (not p_friedman > ALPHA)
    needed = _needed(lambda n: 2 / 2**n, len(pairs))
    return Pairs(wins, ties, p, adjusted, beats, len(pairs) > 0 and instances >= needed, needed, p_friedman)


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


def intervals(samples: Sequence[np.ndarray], statistic: Callable[..., np.ndarray]) -> np.ndarray:
    """A 95% percentile bootstrap interval for each sample's statistic; NaN for a sample too small to have one."""
    found = np.full((len(samples), 2), np.nan)
    for size, group in _grouped(np.arange(len(samples)), map(len, samples)):
        if size < LEAST_FOR_INTERVAL:
            continue
        values = np.sort([samples[entry] for entry in group])
        unit = np.max(values, axis=1, where=np.isfinite(values), initial=1e-300, keepdims=True)
        with warnings.catch_warnings(action="ignore"):  # a sample of equal values is fine: its interval is that value
            interval = stats.bootstrap(
                (np.where(np.isfinite(values), values / unit, HUGE),),
                statistic,
                n_resamples=RESAMPLES,
                batch=max(1, 2**20 // values.size),
                axis=1,
                confidence_level=1 - ALPHA,
                method="percentile",
                rng=0,
            ).confidence_interval
        ends = np.transpose(interval)
        found[group] = np.where(ends > 2, np.inf, ends) * unit
    return found


def _pairs(present: np.ndarray) -> np.ndarray:
    return np.argwhere(np.triu(np.outer(present, present), 1))


def _grouped(items: np.ndarray, keys: Iterable[Hashable]) -> list[tuple]:
    """Items of one shape together, since scipy tests a thousand pairs in little more time than one."""
    groups = defaultdict(list)
    for place, key in enumerate(keys):
        groups[key].append(place)
    return [(key, items[places]) for key, places in groups.items()]


def _holm_of_pairs(p: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    first, second = pairs.T
    adjusted = np.full_like(p, np.nan)
    adjusted[first, second] = adjusted[second, first] = holm(p[first, second])
    return adjusted


def _needed(least_p: Callable[[int], float], pairs: int) -> int:
    return next(n for n in count(1) if least_p(n) * max(pairs, 1) <= ALPHA)
