"""A result's tests and ranks. They use no bounds, so a bound that arrives later never changes a rank."""

import numpy as np
import pandas as pd

from tspdash.analysis.result import Result
from tspdash.analysis.runs import final_lengths, finished, once, several, shared_gaps, shared_instances, sorted_runs
from tspdash.analysis.significance import Pairs, across_instances, on_runs, shares, tallies, tiers


@once
def tested_lengths(result: Result) -> np.ndarray:
    """The final lengths by entry, shared instance and seed. NaN where no run has finished."""
    plan, instances = result.plan, shared_instances(result)
    places = {seed: place for place, seed in enumerate(plan.seeds)}
    table = np.full((len(plan.solvers), len(instances), len(places)), np.nan)
    for row, instance in enumerate(instances):
        for entry, runs in enumerate(sorted_runs(result)[instance]):
            table[entry, row, [places[run.seed] for run in finished(runs)]] = final_lengths(result)[instance][entry]
            if finished(runs):  # left out, the runs that were over budget would leave only the entry's lucky ones
                table[entry, row, [places[run.seed] for run in runs if run.overrun and run.status == "failed"]] = np.inf
    # A run ends at the target, so how far past it the last step happened to land says nothing about the solver.
    return np.maximum(table, np.reshape([plan.budgets[instance].target or 0.0 for instance in instances], (-1, 1)))


@once
def contest(result: Result) -> Pairs:
    """Who wins on these instances. Ranks come from it."""
    return on_runs(tested_lengths(result))


@once
def carry_over(result: Result) -> Pairs:
    """Who wins on other instances like these, with each instance's median run as one observation."""
    return across_instances(shared_gaps(result.unbounded).T)


@once
def seed_tallies(result: Result) -> tuple[np.ndarray, ...]:
    """For each two entries, over the runs that share an instance and a seed: the first's wins, the ties, and all."""
    return tallies(tested_lengths(result).reshape(len(result.plan.solvers), -1))


@once
def instance_tallies(result: Result) -> tuple[np.ndarray, ...]:
    """The same over the instances, by each one's median run."""
    return tallies(shared_gaps(result.unbounded).T)


@once
def standings(result: Result) -> dict[int, int | None]:
    """Each entry that has a gap, by its position in the plan and best first, with its rank if it could be tested."""
    gaps, pairs = shared_gaps(result.unbounded), contest(result)
    entries = np.flatnonzero(~np.isnan(gaps).all(axis=0))
    if not len(entries):
        return {}
    ranks = np.full(len(pairs.tested), np.inf)
    ranks[pairs.tested] = tiers(pairs.beats[np.ix_(pairs.tested, pairs.tested)])
    wins = seed_tallies(result)[0]
    order = np.lexsort(((wins.T - wins).sum(axis=1)[entries], gaps[:, entries].mean(axis=0), ranks[entries]))
    return {int(entry): int(ranks[entry]) if pairs.tested[entry] else None for entry in entries[order]}


def rank_column(result: Result) -> pd.api.extensions.ExtensionArray:
    """Each entry's rank in the order of the plan, missing where it has none."""
    ranks = standings(result)
    return pd.array([ranks.get(entry) for entry in range(len(result.plan.solvers))], "Int64")


def pairwise(result: Result) -> pd.DataFrame:
    """A row for each pair of entries that have runs, the better placed first.

    `wins` and `ties` are shares of all pairs of runs or, on several instances, of the instances. `p`, `p_holm` and
    `differ` are about these instances, and `p_across`, `p_across_holm` and `differ_across` about others like them.
    """
    order = np.array(list(standings(result)), int)
    first, second = (order[side] for side in np.triu_indices(len(order), 1))
    if several(result):
        *counts, instances = instance_tallies(result)
        wins, ties = (count / np.maximum(instances, 1) for count in counts)
    else:
        wins, ties = shares([lengths[~np.isnan(lengths)] for lengths in tested_lengths(result)])
    pairs = contest(result)
    figures = {"wins": wins, "ties": ties, "a12": wins + ties / 2, "p": pairs.p, "p_holm": pairs.p_holm}
    figures["differ"] = pairs.beats | pairs.beats.T
    figures.update(zip(("paired_wins", "paired_ties", "paired_runs"), seed_tallies(result), strict=True))
    if several(result):
        across = carry_over(result)
        figures |= {
            "p_across": across.p,
            "p_across_holm": across.p_holm,
            "differ_across": across.beats | across.beats.T,
        }
    names, ranks = np.array(result.labels, object), rank_column(result)
    columns = {name: values[first, second] for name, values in figures.items()}
    places = {"first_rank": ranks[first], "second_rank": ranks[second]}
    return pd.DataFrame({"first": names[first], "second": names[second], **columns, **places})


def confirms(check: Result | None) -> bool:
    """Whether its first entry beats its second, with no run missing, stopped or failed."""
    return check is not None and len(finished(check.runs)) >= len(check.plan) and bool(contest(check).beats[0, 1])
