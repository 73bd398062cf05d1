"""What the commands that make an experiment share: options, and printing and saving the outcome."""

import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import tspdash
from tspdash.cli.options import (
    CITIES_HELP,
    FAILED,
    INTERRUPTED,
    Json,
    Plugins,
    Quiet,
    finite,
    print_json,
    say,
    shared_options,
)

Cities = Annotated[list[str], Argument(metavar="CITIES...", help=f"{CITIES_HELP} Or a folder or pattern.")]
Seed = Annotated[int, Option(metavar="K", help="The first seed.")]
Bound = Annotated[bool, Option("--bound", help="Measure gaps against a lower bound where no optimum is known.")]
Writer = Callable[[Any, Path], object]  # of a result and a file


@dataclass
class Delivery:
    """Where the runs are computed, and what becomes of the result. Its fields are options of these commands."""

    jobs: Annotated[int | None, Option(metavar="J", help="Runs at a time. Default: one for each core.")] = None
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None
    fresh: Annotated[bool, Option("--fresh", help="Run afresh, reusing no saved runs.")] = False
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE.json", help="Save the experiment, with its cities.")
    ] = None
    with_columns: Annotated[
        bool, Option("--with-columns", help="Save your table's other columns in that file too.")
    ] = False
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Write a self-contained report.")] = None
    json: Json = False
    quiet: Quiet = False
    plugin: Plugins = None

    def __post_init__(self) -> None:
        self.writers: dict[Path, Writer] = {}
        self.last: Callable[[Any], None] | None = None  # saves what takes longest, once the rest is safe

    def check(self, read: Sequence[str], table: Path | None = None) -> None:
        """Before any work is done. The files to write must not be among those that are `read`."""
        from tspdash.api.files import check_writable

        writers: list[tuple[Path | None, Writer]] = [
            (self.output, lambda result, file: result.save(file, columns=self.with_columns)),
            (self.report, lambda result, file: result.report(file)),
            (table, lambda result, file: result.export(file)),
        ]
        for file, write in writers:
            if file:
                check_writable(file, *read, *self.writers)
                self.writers[file] = write
        if table:
            from tspdash.outputs.tables import table_format

            table_format(table)

    def run(self, call: Callable[..., Any], record: Callable[[Any], Any], text: Callable[[Any], str] = str) -> None:
        """Save the result of the `call`, and print its `text`, or its `record` as JSON."""
        error = ""
        try:
            with redirect_stdout(sys.stderr):
                result = call(progress=not self.quiet, jobs=self.jobs, scheduler=self.scheduler, fresh=self.fresh)
        except tspdash.JobFailed as failure:
            result, error = failure.result, str(failure)

        with ExitStack() as afterwards:  # a closed pipe, or one file that can't be written, must not cost the others
            if self.last:
                afterwards.callback(self.last, result)
            for file, write in reversed(self.writers.items()):
                afterwards.callback(_save, write, result, file)
            if self.json:
                print_json(record(result))
                say(*result.notes())
            else:
                say(text(result), file=sys.stdout)
        if result.reused:
            say("To compute the reused runs again, add --fresh.")
        if error:
            say(f"Error: {error}")
            raise Exit(FAILED)
        if not result.complete:
            raise Exit(INTERRUPTED)
        if all(run.status == "failed" for run in result.runs):
            raise Exit(FAILED)


delivering = shared_options("delivery", Delivery)


def _save(write: Writer, result: Any, file: Path) -> None:
    write(result, file)
    say(f"Saved {file}.")


def rows(table: Any) -> list[dict[str, Any]]:
    return [finite(row) for row in table.to_dict("records")]


def comparison_record(result: "tspdash.Comparison", control: str | None = None) -> dict[str, Any]:
    from tspdash.storage.codec import run_record

    studies = [
        {
            "start": finding.study.base.spec,
            "vary": finding.study.vary,
            "best": finding.best and finding.best.spec,
            "clear_winner": finding.clear_winner,
            "recommended": finding.recommended and finding.recommended.spec,
            "verdict": finding.verdict,
            "advice": finding.advice,
            "fresh_runs": [run_record(run) for run in (finding.check.runs if finding.check else ())],
        }
        for finding in result.studies
    ]
    return {
        "runs": [run_record(run) for run in result.runs],
        "leaderboard": rows(result.leaderboard()),
        "pairwise": rows(result.pairwise()),
        "instances": rows(result.by_instance()),
        "verdict": result.verdict(),
        "notes": result.notes(),
        "reused": result.reused,
        "studies": studies,
        "budgets": rows(result.study_table()) if result.request.budgets else [],
        "ablation": rows(result.study_table()) if result.request.workflow == "ablation" else [],
        **({} if control is None else {"control": rows(result.against_others(control))}),
    }
