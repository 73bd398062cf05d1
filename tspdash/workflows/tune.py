"""Tuning: Optuna proposes settings, successive halving drops the bad ones, and the winner is checked on fresh seeds."""

import math
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from itertools import count, pairwise

import numpy as np

from tspdash.analysis.request import Request
from tspdash.analysis.result import Result
from tspdash.analysis.text import counted, seconds_text
from tspdash.analysis.trials import Trials
from tspdash.analysis.tuned import Search, Tuned
from tspdash.analysis.tuning import (
    LEAST_PAIRS,
    MOST_PAIRS,
    MOST_SETUP,
    RACE,
    RUN_OVERHEAD,
    SAMPLING,
    charged,
    first_seeds,
    search_name,
    seeds_from,
)
from tspdash.errors import InputError
from tspdash.problem.instance import Instance
from tspdash.runs.plan import Plan
from tspdash.solvers import Solver
from tspdash.workflows.bounding import bounding
from tspdash.workflows.steps import Race, Step, Workflow

CUT = 3  # one setting in so many goes on to the next rung, which has so many times the runs
RUNGS = 3
CHECK_SHARE, FINAL_SHARE = 0.15, 0.25  # of the time
FINALISTS = 8
MOST_TRIALS = 600  # TPE slows down as they add up
GENERATIONS = 28
LEAST_NEWCOMERS = 6


def tune(request: Request) -> Workflow:
    result = yield Race(request.plan, "Timing the starting setting", span=(0.0, 0.0))
    searches = [search for search in Tuned(result).searches if not search.obstacle]
    for place, search in enumerate(searches):
        result = yield from _Halving(search, place, len(searches)).steps()
    if race := Tuned(result).race_plan:
        result = yield Race(race, "Racing the tuned entries", RACE)
    yield from bounding(result, request.bound_seconds)


class _Halving:
    """One entry's search, by successive halving (Jamieson and Talwalkar, 2016), its final, and then its check.

    A third of each generation goes on to the second rung, and from there a few of the best so far to the third. Each
    step has fresh seeds, and each generation begins on another instance: a kind of setting that was unlucky once would
    otherwise be unlucky every time. Each step is a plan of several runs, so that every core has work.
    """

    def __init__(self, search: Search, place: int, entries: int) -> None:
        self.search, self.place, self.entries = search, place, entries
        self.start, self.trials, self.stages = search.start.labelled(""), Trials(), count()
        self.training, self.testing = _mixed(search.training), search.testing
        self.search_seed, self.check_seed = first_seeds(search.result.plan.seeds[0])
        self.seconds = search.seconds - charged(search.timing)
        self.runs = search.most_runs - len(search.timing)
        self.usual = charged(search.timing) / len(search.timing)
        self.next_seed = self.search_seed
        self.known = self._known_settings()
        self.pairs = MOST_PAIRS  # for which time is kept back

        affordable = self._room() * (1 - FINAL_SHARE)
        wanted = min(MOST_TRIALS, max(self.seconds / SAMPLING / 10, 30))
        first = max(math.ceil(affordable / RUNGS / wanted), 1)
        self.rungs = [self._balanced(first)]  # how many blocks a setting has run by the end of each
        while len(self.rungs) < 2 or (len(self.rungs) < RUNGS and CUT * self.rungs[-1] < affordable / 20):
            self.rungs.append(self._balanced(CUT * self.rungs[-1]))
        self.newcomers = max(2 * round(affordable / 2 / self.rungs[0] / GENERATIONS / 2), LEAST_NEWCOMERS)

    def steps(self) -> Generator[Step, Result, Result]:
        for generation in count():
            room = self._room(FINAL_SHARE) / (2 * self.rungs[0] + self._cost_of_a_setting / self._each)
            wanted = min(self.newcomers * (1 if generation else 2), int(room))
            if (generation and wanted < 2) or not (newcomers := self._newcomers(generation, wanted)):
                break
            yield from self._generation(newcomers, generation)
            self.pairs = 2 * LEAST_PAIRS if self._is_beaten(self.start) else MOST_PAIRS
        yield from self._final()
        return (yield self._check())

    def _newcomers(self, generation: int, wanted: int) -> list[Solver]:
        """TPE's proposals, and variations of the best settings, in turn. Empty once every setting has been tried."""
        from tspdash.analysis.sampler import proposals, variations

        seed = int(np.random.SeedSequence([self.search_seed, generation]).generate_state(1)[0])
        ranges, trials = self.search.ranges, self.trials
        found = [] if generation else list(self.known)
        if generation % 2:
            found = variations(self.start, ranges, trials, wanted, seed, self._is_new)
        if len(found) < max(wanted, 2):
            found += proposals(self.start, ranges, trials, max(wanted, 2) - len(found), seed, self._is_new)
        return list({each.spec: each for each in found}.values())

    def _known_settings(self) -> list[Solver]:
        """The starting setting, and each preset as far as the ranges allow."""
        from tspdash.analysis.sampler import encoded

        known = [self.start]
        for name in self.start.presets:
            with suppress(InputError):
                preset = self.start.preset(name)
                values = {each.name: getattr(preset, each.name) for each in self.search.ranges}
                allowed = {each.name: values[each.name] for each in self.search.ranges if values[each.name] in each}
                if encoded(solver := self.start.changed(**allowed), self.search.ranges) and self._is_new(solver):
                    known.append(solver)
        return known

    def _is_new(self, solver: Solver) -> bool:
        for instance in self.search.result.plan.instances:
            solver.check(instance)
        return solver.spec not in self.trials.by_spec and solver.spec != self.start.spec

    def _generation(self, newcomers: list[Solver], generation: int) -> Generator[Step, Result, None]:
        first, second = self.rungs[:2]
        shared, turn = self.training[:second], generation * first % min(second, len(self.training))
        order = shared[turn:] + shared[:turn]
        yield from self._run(newcomers, 0, first, order)
        field = sorted((self.trials.by_spec[each.spec] for each in newcomers), key=lambda trial: trial.standing(first))
        best = [trial.solver for trial in field[: max(len(field) // CUT, 2)]]
        # The presets are likely to be good, and the starting setting's runs tell how long a check is needed.
        best += [each for each in self.known if each in newcomers and each not in best]
        yield from self._run(best[: max(int(self._room() // (second - first)), 0)], first, second, order)
        for below, above in pairwise(self.rungs[1:]):
            field = [trial for trial in self.trials.by_spec.values() if len(trial.runs) >= below]
            field.sort(key=lambda trial: trial.standing(below))
            best = [trial.solver for trial in field[: len(field) // CUT] if len(trial.runs) == below]
            most = min(max(round(self.newcomers / CUT**2), 1), self._room() // (above - below))
            yield from self._run(best[: max(int(most), 0)], below, above, self.training)

    def _final(self) -> Generator[Step, Result, None]:
        """The most promising settings share the time that is left, and half of them drop out after each round."""
        promising = [trial for trial in self.trials.promising() if len(trial.runs) >= self.rungs[1]]
        places = int(min(max(self._room() / self.rungs[1] / 2, 2), FINALISTS))
        # Among hundreds of settings some are always luckier than a good preset, so it keeps a place.
        presets = [each for each in promising if each.solver in self.known and not self._is_beaten(each.solver)]
        field = list(dict.fromkeys([*presets[: places // 3], *promising]))[:places]
        # Where there were few settings to try, the time may be far more than they need.
        last_run = self.trials.runs + max(self.trials.runs, len(field) * MOST_PAIRS)
        while len(field) > 1:
            room = min(self._room(), last_run - self.trials.runs) / math.ceil(math.log2(len(field)))
            depths = [len(trial.runs) for trial in field]
            depth = min(depths)
            while sum(max(self._balanced(depth + 1, math.ceil) - each, 0) for each in depths) <= room:
                depth = self._balanced(depth + 1, math.ceil)
            for done in sorted(set(depths)):
                behind = [trial.solver for trial, each in zip(field, depths, strict=True) if each == done]
                yield from self._run(behind, done, depth, self.training)
            field = sorted(field, key=lambda trial: trial.standing(depth))[: (len(field) + 1) // 2]

    def _run(
        self, solvers: list[Solver], first: int, last: int, order: tuple[Instance, ...]
    ) -> Generator[Step, Result, None]:
        """Give settings that have had `first` runs their further ones, on these instances in turn."""
        while solvers and first < last:
            place = first % len(order)
            instances = order[place : place + last - first]
            seeds = (last - first) // len(instances) if place == 0 else 1
            plan = Plan(instances, tuple(solvers), seeds_from(self.next_seed, seeds), self.search.budget)
            self.next_seed += seeds
            name = search_name(self.search.entry, next(self.stages))
            result = yield self._race(plan, name, f"{counted(len(self.trials.by_spec), 'setting')} tried")
            self.trials.add(result.stage(name))  # type: ignore[arg-type]
            first += len(instances) * seeds

    def _check(self) -> Race:
        rival = next((trial for trial in self.trials.ranked() if trial.solver.spec != self.start.spec), None)
        if not rival:
            raise InputError(f"{self.start.name} refused every other setting that was drawn from these ranges.")
        on_test = [run for run in self.search.timing if run.instance in self.testing]
        own = charged(on_test) / len(on_test)
        pair = own + charged(rival.runs) / len(rival.runs) * max(own / self.usual, 1)
        pairs = min((self.seconds - self._spent) / pair, (self.runs - self.trials.runs) / 2, MOST_PAIRS)
        seeds = seeds_from(self.check_seed, max(int(pairs / len(self.testing)), self.search.least_check_seeds))
        plan = Plan(self.testing, (rival.solver, self.start), seeds, self.search.budget)
        return self._race(plan, self.search.check_name, "checking the best setting on fresh seeds")

    def _race(self, plan: Plan, name: str, doing: str) -> Race:
        before, after = (min((self._spent + runs * self._each) / self.seconds, 1) for runs in (0, len(plan)))
        after = 1.0 if name == self.search.check_name else after
        span = (self.place + before) / self.entries, (self.place + after) / self.entries
        detail = f"{doing}, {seconds_text(max(round(self._spent), 1))} of {seconds_text(self.search.seconds)}"
        return Race(plan, f"Tuning {self.search.label}", name, span, detail)

    def _balanced(self, blocks: int, rounded: Callable[[float], int] = round) -> int:
        """Beyond one for each instance, a number of blocks that gives all instances as many."""
        return blocks if blocks <= len(self.training) else rounded(blocks / len(self.training)) * len(self.training)

    @property
    def _spent(self) -> float:
        return self.trials.spent

    @property
    def _each(self) -> float:
        """What the next runs are likely to take: the search may be moving to slower settings."""
        if not self.trials.runs:
            return self.usual
        leading = [run for trial in self.trials.ranked()[:CUT] for run in trial.runs]
        return max(self.trials.seconds / self.trials.runs, charged(leading) / len(leading))

    @property
    def _cost_of_a_setting(self) -> float:
        """In seconds, beside its runs. Before there are any, the set-up is a guess."""
        if not self.trials.runs:
            return SAMPLING + MOST_SETUP / 3 * sum(each.n for each in self.training[:CUT])
        return SAMPLING + self.trials.setup_seconds / len(self.trials.by_spec)

    def _room(self, kept: float = 0.0) -> float:
        """How many more runs the search can afford, if it keeps back the check and this share of the rest."""
        least, most = len(self.testing) * self.search.least_check_seeds, self.pairs
        worst = (Plan(self.testing, (self.start,), (0,), self.search.budget).cpu_seconds or 0.0) / len(self.testing)
        for_check = min(CHECK_SHARE * self.seconds, 2 * most * (worst + RUN_OVERHEAD))
        seconds = self.seconds - max(for_check, least * (worst + self.usual))
        runs = self.runs - max(min(CHECK_SHARE * self.runs, 2 * most), 2 * least)
        return min((seconds * (1 - kept) - self._spent) / self._each, runs * (1 - kept) - self.trials.runs)

    def _is_beaten(self, solver: Solver) -> bool:
        """Clearly so: the leader's worst run is better than its best."""
        trial, excesses = self.trials.by_spec.get(solver.spec), self.trials.excesses()
        if not trial or len(trial.runs) < CUT:
            return False
        return max(next(iter(excesses.values()))) < min(excesses[trial])


def _mixed(instances: Sequence[Instance]) -> tuple[Instance, ...]:
    """One of middling size first, and the others in an order in which any first few have small and large ones."""
    by_size, golden = sorted(instances, key=lambda each: each.n), (5**0.5 - 1) / 2
    places = sorted(range(len(by_size)), key=lambda place: (place - len(by_size) // 2) * golden % 1)
    return tuple(by_size[place] for place in places)
