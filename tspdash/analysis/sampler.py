"""Which settings tuning tries next. Optuna makes it slow to import."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution

from tspdash.analysis.ranges import Range
from tspdash.analysis.trials import Trials
from tspdash.errors import InputError
from tspdash.solvers import Solver

STUDY = "tspdash-tuning"
AUTO = " auto"  # after a parameter's name: whether the solver is left to choose
PLACES = FloatDistribution(0, 1)
ATTEMPTS = 4  # for each setting wanted, since one may be refused or may have been tried already
CANDIDATES = 4  # TPE proposes the likeliest of so many; with its usual 24 it settles early on what noise favours
PARENTS = 10  # the most promising settings, which are varied
STEP = 0.3  # the standard deviation of such a change, as a share of the range


def suggested(trial: optuna.Trial, start: Solver, ranges: Sequence[Range]) -> Solver:
    """Draw each parameter that applies, given those drawn before it. Raises InputError if the solver refuses them."""
    values = SimpleNamespace(**vars(start))
    for each in ranges:
        if not each.parameter.applies(values):  # type: ignore[arg-type]
            continue
        if each.choices:
            value = each.choices[trial.suggest_categorical(each.name, range(len(each.choices)))]
        elif each.auto and trial.suggest_categorical(each.name + AUTO, (False, True)):
            value = None
        else:
            value = each.at(trial.suggest_float(each.name, 0, 1))
        setattr(values, each.name, value)
    return start.changed(**vars(values))


def encoded(solver: Solver, ranges: Sequence[Range]) -> dict[str, tuple[Any, BaseDistribution]] | None:
    """What `suggested` would have drawn for a setting. None if it lies outside the ranges."""
    drawn: dict[str, tuple[Any, BaseDistribution]] = {}
    for each in (each for each in ranges if each.parameter.applies(solver)):
        if (value := getattr(solver, each.name)) not in each:
            return None
        if each.choices:
            drawn[each.name] = each.choices.index(value), CategoricalDistribution(range(len(each.choices)))
            continue
        if each.auto:
            drawn[each.name + AUTO] = value is None, CategoricalDistribution((False, True))
        if value is not None:
            drawn[each.name] = each.place(value), PLACES
    return drawn


def proposals(
    start: Solver, ranges: Sequence[Range], trials: Trials, count: int, seed: int, is_new: Callable[[Solver], bool]
) -> list[Solver]:
    """Up to `count` settings that pass `is_new`, drawn by TPE (Bergstra et al., 2011). The same each time."""
    study, found = _study(ranges, trials, seed), dict[str, Solver]()
    for attempt in range(ATTEMPTS * count * (1 + len(ranges))):
        if attempt == ATTEMPTS * count // 2:  # TPE keeps returning to what it knows, or to what is refused
            study = _study(ranges, Trials(), seed)
        with suppress(InputError):
            solver = suggested(study.ask(), start, ranges)
            if is_new(solver):
                found.setdefault(solver.spec, solver)
        if len(found) == count:
            break
    return list(found.values())


def variations(
    start: Solver, ranges: Sequence[Range], trials: Trials, count: int, seed: int, is_new: Callable[[Solver], bool]
) -> list[Solver]:
    """Up to `count` settings that pass `is_new`, each a promising one with a change or two.

    TPE draws every parameter anew, which seldom leaves a good setting of many parameters as good as it was.
    """
    rng, parents, found = np.random.default_rng(seed), trials.promising()[:PARENTS], dict[str, Solver]()
    for _ in range(ATTEMPTS * count):
        with suppress(InputError):
            solver = _varied(start, parents[int(rng.random() ** 2 * len(parents))].solver, ranges, rng)
            if is_new(solver):
                found.setdefault(solver.spec, solver)
        if len(found) == count:
            break
    return list(found.values())


def _varied(start: Solver, parent: Solver, ranges: Sequence[Range], rng: np.random.Generator) -> Solver:
    free = [each.name for each in ranges if each.parameter.applies(parent) and len(each.choices) != 1]
    chosen, values = rng.permutation(free)[: rng.integers(1, 3)].tolist(), SimpleNamespace(**vars(start))
    for each in ranges:
        if not each.parameter.applies(values):  # type: ignore[arg-type]
            continue
        value = getattr(parent, each.name)
        setattr(values, each.name, _near(value, each, rng) if each.name in chosen or value not in each else value)
    return start.changed(**vars(values))


def _near(value: Any, within: Range, rng: np.random.Generator) -> Any:
    if within.choices:
        others = [choice for choice in within.choices if choice != value]
        return others[rng.integers(len(others))]
    if value is None or value not in within:
        return within.at(rng.random())
    if within.auto and rng.random() < 1 / 3:
        return None
    return within.at(min(max(rng.normal(within.place(value), STEP), 0.0), 1.0))


def _study(ranges: Sequence[Range], trials: Trials, seed: int) -> optuna.Study:
    """Made anew each time, because a setting's score changes as it gets more runs."""
    logging.getLogger("optuna.storages._in_memory").addFilter(_is_not_ours)
    sampler = optuna.samplers.TPESampler(seed=seed, n_ei_candidates=CANDIDATES)
    study = optuna.create_study(study_name=STUDY, sampler=sampler)
    for rank, trial in enumerate(trials.promising()):
        if (drawn := encoded(trial.solver, ranges)) is not None:
            params, distributions = ({name: pair[side] for name, pair in drawn.items()} for side in (0, 1))
            study.add_trial(optuna.trial.create_trial(params=params, distributions=distributions, value=rank))
    return study


def _is_not_ours(record: logging.LogRecord) -> bool:
    """Optuna announces each study on stderr. The user's own studies still are."""
    return STUDY not in record.getMessage()
