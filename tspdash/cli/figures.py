"""The options that save figures, histories and replays, and the commands that do only that."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

import tspdash
from tspdash.cli.options import CITIES_HELP, Loader, Plugins, reading_cities, say, shared_options
from tspdash.cli.paper import Checkpoints, Control, EcdfGaps, Figures, Paper, paper_options
from tspdash.errors import InputError

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

IMAGES = ".png, .svg, .pdf or .html"


@dataclass
class ToDraw:
    """Its fields are options of every command that makes runs. A file that is None is not wanted."""

    curves: Annotated[Path | None, Option(metavar="FILE", help=f"Save the convergence curves: {IMAGES}.")] = None
    against: Annotated[
        Literal["seconds", "evaluations", "iterations"] | None, Option(help="Their axis. Default: seconds.")
    ] = None
    current: Annotated[bool, Option("--current", help="Draw one run of each entry, with its current length.")] = False
    history: Annotated[Path | None, Option(metavar="FILE.csv", help="Save each round of every run.")] = None
    replay: Annotated[Path | None, Option(metavar="FILE", help="Save a replay: .html or .gif.")] = None
    picture: Annotated[Path | None, Option(metavar="FILE", help=f"Save a map of the best tour: {IMAGES}.")] = None

    @property
    def files(self) -> list[Path]:
        return [file for file in (self.curves, self.history, self.replay, self.picture) if file]

    def check(self, instances: int, *keep: Any) -> None:
        """Before any work is done. None of the files in `keep` may be overwritten."""
        from tspdash.api.files import check_writable

        if (self.against or self.current) and not self.curves:
            raise InputError("--against and --current apply to the curves. Name their file with --curves.")
        if instances > 1 and (self.current or self.replay or self.picture):
            remedy = "Save the experiment with -o, and choose one with `tspdash export --instance`."
            raise InputError(
                f"--current, --replay and --picture show one instance, and there are {instances}. {remedy}"
            )
        for place, file in enumerate(self.files):
            check_writable(file, *filter(None, keep), *self.files[:place])
        for file in filter(None, (self.curves, self.picture)):
            _check_image(file)
        if self.history and self.history.suffix.lower() != ".csv":
            raise InputError(f"The name of the history, {self.history}, must end with .csv.")
        if self.replay:
            from tspdash.outputs.replay.files import replay_format

            replay_format(_format(self.replay))

    def save(self, runs: "tspdash.Run | tspdash.Result", seed: int | None = None) -> None:
        """`seed` picks the runs for the current length and the replay."""
        if not self.files:
            return
        from tspdash.analysis.runs import shortest_run
        from tspdash.api.files import write_file
        from tspdash.api.replaying import as_result, whole_history
        from tspdash.outputs.table_files import table_file

        result = as_result(runs)
        if self.picture:
            _save_figure(tspdash.tour_map(shortest_run(result) or result.plan.instances[0]), self.picture)
        if self.curves:
            one_run = {"current": True, "seed": seed} if self.current else {}
            _save_figure(tspdash.convergence(result, self.against or "seconds", **one_run), self.curves)  # type: ignore[arg-type]
        if self.history:
            write_file(self.history, table_file(whole_history(result, seed), "csv"))
            say(f"Saved {self.history}.")
        if self.replay:
            tspdash.save_replay(result, self.replay, seed=seed)
            say(f"Saved {self.replay}.")


saving_figures = shared_options("to_draw", ToDraw)


@saving_figures
def export(
    to_draw: ToDraw,
    file: Annotated[Path, Argument(metavar="FILE.json", help="A saved experiment.")],
    instance: Annotated[str | None, Option(metavar="NAME", help="Only this one of its instances.")] = None,
    seed: Annotated[
        int | None,
        Option(metavar="K", help="The runs for --current, --replay and --history. Default: the median; all."),
    ] = None,
    summary: Annotated[
        Path | None, Option(metavar="FILE", help="Save mean, sd, best, worst and hits: .csv, .md or .tex.")
    ] = None,
    targets: Annotated[Path | None, Option(metavar="FILE", help="Save the table of times to a target.")] = None,
    ecdf: Annotated[Path | None, Option(metavar="FILE", help=f"Save their distribution: {IMAGES}.")] = None,
    gap: Annotated[float | None, Option(metavar="PERCENT", help="That target. Default: one that suits.")] = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Write a self-contained report.")] = None,
    paper: Paper = None,
    control: Control = None,
    figures: Figures = None,
    checkpoints: Checkpoints = None,
    ecdf_gaps: EcdfGaps = None,
    plugin: Plugins = None,
) -> None:
    """Print a saved experiment, and save its figures, tables, histories or replay."""
    from tspdash.api.files import check_writable
    from tspdash.outputs.table_files import table_format

    whole = tspdash.open_experiment(file)
    # The tables and curves of a tuning are those of its race or its check.
    result = whole if isinstance(whole, tspdash.Comparison) else whole.comparison()
    if instance is not None:
        whole = result = result.on(instance)
    files = [path for path in (summary, targets, ecdf, report) if path]
    to_draw.check(len(result.plan.instances), file, *files)
    for place, path in enumerate(files):
        check_writable(path, file, *files[:place])
    tables = {path: name for name, path in (("summary", summary), ("targets", targets)) if path}
    for path in tables:
        table_format(path)
    for_paper = paper_options(paper, figures, checkpoints, ecdf_gaps, [str(file)])
    if paper:
        result.paper(paper, control or 0, **for_paper)
        say(f"Saved {paper}.")
    elif control:
        raise InputError("--control applies to a folder here. Name one with --paper.")
    if ecdf:
        _save_figure(result.ecdf(gap, "evaluations" if to_draw.against == "evaluations" else "seconds"), ecdf)
    for path, name in tables.items():
        result.export(path, name, gap=gap)
        say(f"Saved {path}.")
    if report:
        whole.report(report, gap=gap)
        say(f"Saved {report}.")
    to_draw.save(result, seed)
    say(str(whole), file=sys.stdout)


@reading_cities
def draw(
    load: Loader,
    cities: Annotated[str, Argument(metavar="CITIES", help=CITIES_HELP)],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help=f"The picture: {IMAGES}.")],
    tour: Annotated[
        str | None, Option(metavar="FILE.tour|file", help="Draw this tour, or the file's own order.")
    ] = None,
) -> None:
    """Save a picture of the cities, or of a tour through them."""
    from tspdash.api.files import check_writable
    from tspdash.outputs.summary import cities_text

    check_writable(output, cities, *filter(None, [tour]))
    instance = load(cities)
    _save_figure(tspdash.tour_map(instance, instance.initial if tour is None else tour), output)
    say(cities_text(instance), file=sys.stdout)


def _format(file: Path) -> str:
    return file.suffix.lower().removeprefix(".")


def _check_image(file: Path) -> None:
    from tspdash.outputs.figures.images import IMAGE_FORMATS, image_formats

    if _format(file) not in (*IMAGE_FORMATS, "html"):
        raise InputError(f"The name of the figure, {file}, must end with {IMAGES}.")
    image_formats([] if _format(file) == "html" else [_format(file)])


def _save_figure(figure: "Figure", file: Path) -> None:
    from tspdash.api.files import write_file

    _check_image(file)
    if _format(file) == "html":
        write_file(file, figure.to_html(config={"displaylogo": False, "showSendToCloud": False}))
    else:
        tspdash.save_figure(figure, file, width=6)
    say(f"Saved {file}.")
