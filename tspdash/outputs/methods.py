"""The methods paragraph: what a reader needs in order to repeat an experiment."""

from collections.abc import Sequence

import pandas as pd

from tspdash.analysis.contest import contest
from tspdash.analysis.findings import Finding
from tspdash.analysis.labels import labels
from tspdash.analysis.outside import SLACK
from tspdash.analysis.result import Result
from tspdash.analysis.runs import final_lengths, finished, several
from tspdash.analysis.significance import ALPHA, LEAST_FOR_INTERVAL, LEAST_FOR_OPPOSED, PAIRED_FACTOR, UNPAIRED_FACTOR
from tspdash.analysis.text import counted
from tspdash.outputs.wording import budget_text
from tspdash.problem.instance import Instance
from tspdash.solvers import Solver, spelled


def methods(result: Result) -> list[str]:
    """Paragraphs on the runs, the tests, any study and the software."""
    plan, origin = result.plan, result.origin
    runs = (
        f"Cities: {'; '.join(map(_cities, plan.instances))}. "
        f"{_runs_made(result, 'Each solver setting below')} "
        f"Each run had {budget_text(plan.budget)}. Times are CPU time, of all of a run's threads and processes, and a "
        f"tour counts up to {SLACK} after the end of its time. Reading, compiling and the distances that all solvers "
        "share are not counted. Every final tour was checked to visit each city once, "
        "and its length was recomputed from the cities."
    )
    software = ", ".join(f"{name} {version}" for name, version in origin.versions.items())
    machines = "; ".join(dict.fromkeys(run.machine for run in result.all_runs() if run.machine)) or "not recorded"
    where = f"Computed on {dates(result)} with {software}. Machine: {machines}."
    return [runs, _tests(result), *map(_study, result.studies), where]


def _runs_made(result: Result, who: str) -> str:
    plan, done = result.plan, finished(result.runs)
    if len(done) == len(plan):
        return f"{who} was given {seeds_text(plan.seeds)}{' on each instance' * several(result)}."
    if not done:
        return f"None of the {counted(len(plan), 'planned run')} finished."
    counts = [len(lengths) for row in final_lengths(result) for lengths in row]
    used = {run.seed for run in done}
    each = f"{min(counts):,} to " * (min(counts) < max(counts)) + counted(max(counts), "run")
    seeds = _seed_list([seed for seed in plan.seeds if seed in used])
    whole = f"In all, {len(done):,} of {counted(len(plan), 'planned run')} finished."
    return f"{who} finished {each}{' on each instance' * several(result)}, with {seeds}. {whole}"


def _tests(result: Result) -> str:
    if not contest(result).testable:
        return "There were too few entries or finished runs for any test, so no entry is ranked."
    unpaired = "van Elteren's stratified Mann-Whitney test" if several(result) else "the Mann-Whitney U test"
    text = (
        f"Entries share seeds. The final lengths of each pair are compared{' within each instance' * several(result)} "
        f"by {unpaired} and by Wilcoxon's signed-rank test on the runs paired by seed, both two-sided. Where there are "
        f"runs enough for both, the smaller p-value counts, after each is multiplied by {PAIRED_FACTOR:g} for the "
        f"choice. From {LEAST_FOR_OPPOSED} paired runs on, the first test's factor is {UNPAIRED_FACTOR:g}, and a "
        "paired t-test on its ranks must confirm it if the runs overlap and correlate negatively. With fewer runs "
        "that correlate negatively, a paired t-test on the logarithms of their excess over the best must confirm any "
        "finding. Holm's "
        f"correction for all pairs follows, at a level of {ALPHA:g}. Entries that no other beats share the first rank, "
        "and the rest are ranked in the same way. Only finished runs count. "
    )
    if several(result):
        return text + (
            "Whether a lead carries over to other instances is tested on each instance's median gap, by Friedman's "
            "test (with three entries or more) and then by Wilcoxon's, with Holm's correction."
        )
    return text + (
        f"The effect size is Vargha and Delaney's A12. From {LEAST_FOR_INTERVAL} runs on, the median has a "
        f"distribution-free interval between two order statistics, which covers at least {1 - ALPHA:.0%}."
    )


def dates(result: Result) -> str:
    """When the runs were computed, which for reused ones is before the result was asked for."""
    days = sorted({run.computed[:10] for run in result.all_runs() if run.computed}) or [result.origin.created[:10]]
    return " to ".join(dict.fromkeys([days[0], days[-1]]))


def _cities(instance: Instance) -> str:
    shape = instance.shape
    ends = {"from": shape.start, "to": shape.end}
    route = "open route" if shape.open else "round trip"
    route += "".join(f" {word} {instance.labels[city]}" for word, city in ends.items() if city is not None)
    if instance.initial is not None:
        route += f"; every run started from one initial tour, of length {instance.length(instance.initial):,.10g}"
    directed = "directed " * instance.directed
    return f"{instance.name} ({instance.n:,} cities, {directed}{instance.metric} distances, {route})"


def seeds_text(seeds: Sequence[int]) -> str:
    return f"{counted(len(seeds), 'run')}, with {_seed_list(seeds)}"


def _seed_list(seeds: Sequence[int]) -> str:
    counting = len(seeds) > 2 and list(seeds) == list(range(seeds[0], seeds[0] + len(seeds)))
    listed = f"{seeds[0]} to {seeds[-1]}" if counting else ", ".join(map(str, seeds))
    return f"{'seed' if len(seeds) == 1 else 'seeds'} {listed}"


def _study(finding: Finding) -> str:
    study = finding.study
    text = f"The study starts from {study.base.spec} and varies {' and '.join(study.vary)}."
    if finding.check:
        return f"{text} {_runs_made(finding.check, 'Then each of the best setting and the starting one')}"
    if finding.sweep.complete and finding.best and not finding.check_plan:
        return f"{text} The starting setting did best, so a check on fresh seeds was not needed."
    return f"{text} The best setting was not checked on fresh seeds."


def parameters_table(solvers: Sequence[Solver], names: Sequence[str] = ()) -> pd.DataFrame:
    """Every parameter that applies, defaults included, since defaults can change between versions."""
    values = [", ".join(f"{name}={spelled(value)}" for name, value in solver.settings.items()) for solver in solvers]
    return pd.DataFrame(
        {"Solver": names or labels(solvers), "Spec": [solver.spec for solver in solvers], "Parameters": values}
    )
