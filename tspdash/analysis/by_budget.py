"""What a sweep of budgets found: who leads where."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import pandas as pd

from tspdash.analysis.budgets import Budgets
from tspdash.analysis.contest import contest, standings
from tspdash.analysis.leaderboard import leaderboard
from tspdash.analysis.result import Result
from tspdash.analysis.text import listed
from tspdash.analysis.verdict import on_these, verdict
from tspdash.runs.plan import Stage


@dataclass(frozen=True)
class ByBudget:
    """A view of a result that has a stage for each budget."""

    result: Result
    budgets: Budgets

    @cached_property
    def parts(self) -> dict[float, Result]:
        """The comparison at each budget. All measure their gaps against the same lengths."""
        result = self.result.with_shared_best()
        plans = self.budgets.plans(result.plan).items()
        stages = (result.stage(name) or Stage(plan) for name, plan in plans)
        return {v: result.part(stage, result.labels) for v, stage in zip(self.budgets.values, stages, strict=True)}

    @property
    def comparison(self) -> Result:
        """At the largest budget that has runs."""
        parts = list(self.parts.values())
        return next((part for part in reversed(parts) if part.runs), parts[-1])

    @property
    def complete(self) -> bool:
        return all(part.complete for part in self.parts.values())

    def leaders(self, value: float) -> tuple[int, ...] | None:
        """The entries that nobody beats at a budget. None if its runs are too few to say."""
        part = self.parts[value]
        if not contest(part).testable:
            return None
        return tuple(sorted(entry for entry, rank in standings(part).items() if rank == 1))

    @property
    def verdict(self) -> str:
        values = self.budgets.values
        spells = [(leaders, list(group)) for leaders, group in groupby(values, self.leaders)]
        if all(leaders is None for leaders, _ in spells):
            return verdict(self.comparison)
        found = "; ".join(self._lead(leaders, self._where(group)) for leaders, group in spells)
        if where := on_these(self.comparison):
            return f"{where}, {found}."
        return f"{found.replace('these', 'These', 1) if found.startswith('these runs') else found}."

    def _where(self, group: list[float]) -> str:
        values, first, last = self.budgets.values, *map(self.budgets.text, (group[0], group[-1]))
        if len(group) == len(values):
            return f"at every budget from {first} to {last}"
        if group[0] == values[0]:
            return f"up to {last}"
        if group[-1] == values[-1]:
            return f"from {first}"
        return f"at {first}" if len(group) == 1 else f"from {first} to {last}"

    def _lead(self, leaders: tuple[int, ...] | None, where: str) -> str:
        if leaders is None:
            return f"these runs are too few to name a leader {where}"
        names = [self.result.labels[entry] for entry in leaders]
        if len(names) == len(self.result.labels):
            return f"these runs can't tell the entries apart {where.replace('every', 'any')}"
        return f"{listed(names)} {'leads' if len(names) == 1 else 'share the lead'} {where}"

    def table(self, *, ranked: bool = True) -> pd.DataFrame:
        """The leaderboard of each budget, one below the other. The first column has the budget."""
        boards = {value: leaderboard(part, ranked=ranked) for value, part in self.parts.items()}
        return pd.concat(boards, names=[self.budgets.limit, "entry"]).reset_index(0)
