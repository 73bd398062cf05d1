"""False findings, power and coverage of the statistics, by simulation: `python benchmarks/significance.py`."""

import numpy as np
from scipy import stats

from tspdash.analysis.rank_tests import SHUFFLED_PAIRS
from tspdash.analysis.significance import ALPHA, LEAST_FOR_OPPOSED, median_intervals, run_test

TRIALS = 10_000
SHAPES = {"normal": lambda z: z, "skewed": lambda z: np.exp(1.5 * z), "tied": lambda z: np.maximum(np.round(z), 0)}
CORRELATIONS = (-0.95, -0.5, 0, 0.5, 0.98)
# Instances and seeds.
SIZES = [*((1, seeds) for seeds in (4, 5, 6, 7, 8, 10, 15, 30, 100)), (2, 3), (3, 3), (8, 5), (5, 10)]


def draws(rng, size, correlation, shift=0.0, entries=2, trials=TRIALS):
    """Normal values by entry, trial, instance and seed. The first entry is better by `shift`."""
    luck, own = rng.normal(size=(trials, *size)), rng.normal(size=(entries, trials, *size))
    values = np.sqrt(abs(correlation)) * luck + np.sqrt(1 - abs(correlation)) * own
    values[0] *= -1 if correlation < 0 else 1
    values[0] -= shift
    return values


def false_findings(values):
    """The share of trials with any finding, which by Holm's method takes a p-value under the level over the pairs."""
    first, second = np.triu_indices(len(values), 1)
    # A comparison has few pairs, so its close calls on ties are checked by shuffling. That matters most with few runs.
    few = values.shape[2] == 1 and values.shape[3] < LEAST_FOR_OPPOSED and (values == values.round()).all()
    batches = np.array_split(values, values.shape[1] // SHUFFLED_PAIRS + 1 if few else 1, axis=1)
    p = [np.hstack([run_test(each[a], each[b]).p for each in batches]) for a, b in zip(first, second, strict=True)]
    return np.mean(np.min(p, axis=0) * len(p) <= ALPHA)


def main():
    rng = np.random.default_rng(0)
    print("False findings, the most over normal, skewed and tied lengths (target: at most 5%)")
    for size in SIZES:
        rates = {r: max(false_findings(f(draws(rng, size, r))) for f in SHAPES.values()) for r in CORRELATIONS}
        five = max(false_findings(f(draws(rng, size, 0, entries=5, trials=TRIALS // 5))) for f in SHAPES.values())
        text = ", ".join(f"correlation {r}: {rate:.1%}" for r, rate in rates.items())
        print(f"  {size[0]} instances x {size[1]} seeds: {text}; five independent entries: {five:.1%}")
    print("Power, beside Mann-Whitney's test alone (target: little lost at correlation 0)")
    for seeds in (6, 10, 30):
        for shape, correlation, shift in (("normal", 0, 3.5), ("skewed", 0, 3.5), ("normal", 0.98, 1)):
            x, y = SHAPES[shape](draws(rng, (1, seeds), correlation, shift / np.sqrt(seeds)))
            alone = stats.mannwhitneyu(x[:, 0], y[:, 0], axis=1, method="exact").pvalue
            both = f"{np.mean(run_test(x, y).p <= ALPHA):.1%} against {np.mean(alone <= ALPHA):.1%}"
            print(f"  {seeds} seeds, {shape}, correlation {correlation}: {both}")
    print("Coverage of the median's interval on skewed lengths (target: at least 95%)")
    for seeds in (6, 8, 10, 17, 30, 100):
        low, high = median_intervals(np.exp(2 * rng.normal(size=(4 * TRIALS, seeds)))).T
        print(f"  {seeds} seeds: {np.mean((low <= 1) & (high >= 1)):.1%}")


if __name__ == "__main__":
    main()
