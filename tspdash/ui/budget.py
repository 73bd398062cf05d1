"""The budget and the seeds, which all entries share."""

from collections.abc import Sequence

import streamlit as st

from tspdash.experiments.experiment import MAX_RUNS
from tspdash.experiments.run import Budget
from tspdash.ui.fields import number_field


def budget_editor(key: str, budget: Budget, seeds: Sequence[int]) -> tuple[Budget, tuple[int, ...]]:
    """`budget` and `seeds` apply when `key` is new. Raises InputError for a budget that can't be used."""
    first = {**vars(budget), "runs": len(seeds), "seed": seeds[0], "seeds": tuple(seeds)}
    values = st.session_state.setdefault(key, first)

    def field(
        name: str, label: str, help: str, low: int = 0, high: int | None = None, blank: str | None = None
    ) -> None:
        whole = name not in ("seconds", "target")
        values[name] = number_field(
            label, values[name], f"{key}-{name}", whole=whole, low=low, high=high, blank=blank, help=help
        )

    with st.grid(2, min_column_width=120):
        field("seconds", "Seconds a run", "CPU time of each run.", blank="no limit")
        field("runs", "Runs", "Of each solver, one for each seed.", 1, MAX_RUNS)
    with st.expander("More limits, and the seed", type="compact"):
        with st.grid(2, min_column_width=120):
            field("evaluations", "Evaluations a run", "Tours or moves measured. Repeats exactly.", 1, blank="no limit")
            field("target", "Target length", "A run ends when its tour is this short.", blank="none")
            field("seed", "First seed", "The seeds count up from this one.")
        st.caption("The first limit reached ends a run. With none, a solver runs to its own end, or for 1 s.")

    # Saved experiments may have seeds that don't count up.
    if (values["seed"], values["runs"]) != (values["seeds"][0], len(values["seeds"])):
        values["seeds"] = tuple(range(values["seed"], values["seed"] + values["runs"]))
    return Budget(values["seconds"], values["evaluations"], values["target"]), values["seeds"]
