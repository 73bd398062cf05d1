"""Which parameters mattered in a search, by boosting with decision stumps (Friedman, 2001).

A search crowds round its leaders, whose every value then looks decisive if the best settings are set against the rest.
So a parameter is credited only with the differences in length that it accounts for, once stronger ones have had theirs.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tspdash.analysis.ranges import Range
from tspdash.analysis.trials import NO_TOUR, Trial, Trials

MOST_STUMPS = 20
CHANCE = 10  # a stump that explains less than this many times the variance that is left may be luck


class Stump(NamedTuple):
    """Parts the settings in which a parameter applies in two."""

    name: str
    one: np.ndarray
    other: np.ndarray

    def fit(self, values: np.ndarray) -> np.ndarray:
        level = values[self.one | self.other].mean()
        return self.one * (values[self.one].mean() - level) + self.other * (values[self.other].mean() - level)


def importances(ranges: Sequence[Range], trials: Trials) -> dict[str, float]:
    """Each parameter's share, largest first, for a search whose settings are known to differ."""
    excesses = trials.excesses()
    tried = [trial for trial in excesses if NO_TOUR not in trial.values.values()]
    if not (stumps := [stump for each in ranges for stump in _stumps(each, tried)]):
        return {}
    # A few hopeless settings must not drown the differences among the others.
    values = np.array([np.mean(excesses[trial]) for trial in tried])
    left, gains = np.sqrt(np.minimum(values, np.quantile(values, 0.9)) - values.min()), Counter[str]()
    for _ in range(MOST_STUMPS):
        name, fit = max(((stump.name, stump.fit(left)) for stump in stumps), key=lambda pair: pair[1] @ pair[1])
        if fit @ fit <= (CHANCE * left.var() if gains else 0) + 1e-15:
            break
        gains[name] += fit @ fit
        left = left - fit
    return {name: float(gain / gains.total()) for name, gain in gains.most_common()}


def _stumps(parameter: Range, trials: Sequence[Trial]) -> list[Stump]:
    applies = np.array([parameter.parameter.applies(trial.solver) for trial in trials], bool)
    values = [getattr(trial.solver, parameter.name) for trial in trials]
    sides = [np.array([value == choice for value in values], bool) for choice in parameter.choices or [None]]
    if not parameter.choices:
        numbers = np.array(values, float)  # auto becomes NaN
        sides += [numbers <= parameter.at(place) for place in np.linspace(0, 1, 20, endpoint=False)]
    stumps = (Stump(parameter.name, applies & side, applies & ~side) for side in sides)
    return [stump for stump in stumps if stump.one.any() and stump.other.any()]
