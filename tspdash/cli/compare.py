"""`tspdash compare`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Option

import tspdash
from tspdash.cli.figures import ToDraw, saving_figures
from tspdash.cli.options import Evaluations, Loader, reading_cities
from tspdash.cli.outcome import Bound, Cities, Delivery, Seed, comparison_record, delivering
from tspdash.cli.paper import Checkpoints, Control, EcdfGaps, Figures, Paper, check_control, paper_options
from tspdash.cli.racing import EvaluationsPerCity, Programs, SecondsPerCity, Tables, Target, outside_entries


@reading_cities
@saving_figures
@delivering
def compare(
    load: Loader,
    delivery: Delivery,
    to_draw: ToDraw,
    cities: Cities,
    solver: Annotated[
        list[str] | None, Option(metavar="SPEC", help="An entry; repeat it. Default: anneal, climb and ants.")
    ] = None,
    program: Programs = None,
    tours: Tables = None,
    runs: Annotated[int, Option(metavar="R", help="Seeds for each entry.")] = 10,
    seconds: Annotated[
        float | None,
        Option(metavar="S", help="CPU seconds for a run. Default: 0.2, unless every entry has its own end."),
    ] = None,
    evaluations: Evaluations = None,
    target: Target = None,
    seconds_per_city: SecondsPerCity = None,
    evaluations_per_city: EvaluationsPerCity = None,
    seed: Seed = 0,
    vary: Annotated[
        list[str] | None,
        Option(metavar="NAME=A,B...", help="Study a parameter, or seconds: a list or a range, A..B. Two make a grid."),
    ] = None,
    bound: Bound = False,
    table: Annotated[Path | None, Option(metavar="FILE", help="Save the leaderboard: .csv, .md or .tex.")] = None,
    control: Control = None,
    paper: Paper = None,
    figures: Figures = None,
    checkpoints: Checkpoints = None,
    ecdf_gaps: EcdfGaps = None,
) -> None:
    """Race solvers on the same seeds and budget, and say who won. Ctrl-C keeps the runs so far."""
    from tspdash.api.comparing import DEFAULT_SOLVERS
    from tspdash.api.sources import expanded

    cities = expanded(cities)
    entries: list[Any] = [*(solver or ()), *outside_entries(program, tours)] or list(DEFAULT_SOLVERS)
    read = [*cities, *(text.partition("=")[2] for text in tours or ())]
    delivery.check(read, table)
    to_draw.check(len(cities), *read, *delivery.writers)
    delivery.last = to_draw.save
    for_paper = paper_options(paper, figures, checkpoints, ecdf_gaps, read)
    if paper:
        delivery.writers[paper] = lambda result, folder: result.paper(folder, control or 0, **for_paper)
    instances = [load(source) for source in cities]
    if control is not None:
        check_control(control, instances, entries, vary)
    call = partial(
        tspdash.compare,
        instances,
        entries,
        runs=runs,
        seconds=seconds,
        evaluations=evaluations,
        target=target,
        seconds_per_city=seconds_per_city,
        evaluations_per_city=cast(int, evaluations_per_city),
        seed=seed,
        vary=vary,
        bound=bound,
    )
    delivery.run(call, partial(comparison_record, control=control), partial(_text, control=control))


def _text(result: "tspdash.Comparison", control: str | None) -> str:
    if control is None:
        return str(result)
    from tspdash.outputs.paper.tables import control_table
    from tspdash.outputs.terminal import table_text

    return f"{result}\n\n{table_text(control_table(result, control))}\n\n{result.verdict(control)}"
