"""Histories, curves against iterations, replays and pictures, from Python and the commands."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from PIL import Image

import tspdash
from tspdash import InputError, Solver, Step
from tspdash.analysis.histories import STRETCHES, extremes
from tspdash.cli import main
from tspdash.runs.loop import replay
from tspdash.solvers import solver_classes

ENTRIES = ["anneal:textbook,cooling=0.7,moves_per_city=5", "genetic:textbook,population=10,generations=12"]


class Scripted(Solver, listed=False):
    """Two rounds an iteration. On four cities in a row its tours measure 8, 8, 8, 6, 8 and 6."""

    iteration_name = "<b>sweep"
    ends = property(lambda self: True)

    def search(self, instance, rng, spent):
        for round, current in enumerate([8, 8, 8, 6, 8, 6]):
            tour = [0, 1, 2, 3] if round >= 3 else [0, 2, 1, 3]
            internals = {"best": round} if round else None
            yield Step(tour, instance.length(tour), round + 1, current, internals, iteration=round // 2)


LINE = [[0, 0], [1, 0], [2, 0], [3, 0]]


@pytest.fixture(scope="module")
def result():
    return tspdash.compare("eil51", ENTRIES, runs=3, store=False)


def traces(figure):
    go.Figure(figure.to_dict())  # validates it
    return {trace.name: trace for trace in figure.data if not trace.fill}


def command(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    return ended.value.code


def test_a_history_is_what_the_solver_reported():
    run = tspdash.solve(LINE, Scripted)
    history = run.history()
    assert list(history) == ["iteration", "seconds", "evaluations", "best", "current", "solver_best"]
    assert history["iteration"].tolist() == [0, 0, 1, 1, 2, 2]
    assert history["best"].tolist() == [8, 8, 8, 6, 6, 6] and history["current"].tolist() == [8, 8, 8, 6, 8, 6]
    assert history["solver_best"].isna().tolist() == [True] + [False] * 5
    figure = tspdash.convergence(run, "iterations", current=True)
    assert traces(figure)["Scripted: current"].x.tolist() == [0, 0.5, 1, 1.5, 2, 2]
    assert figure.layout.xaxis.title.text == "&lt;b&gt;sweep"
    line = traces(tspdash.convergence(run, "iterations"))["Scripted"]
    assert np.array_equal(line.y, np.where(line.x < 1.5, 8, 6))


@pytest.mark.parametrize("name", [name for name, cls in solver_classes().items() if cls.is_built_in()])
@pytest.mark.parametrize("budget", [{"evaluations": 3000}, {"seconds": 0.01}], ids=str)
def test_every_solvers_history_ends_on_its_run(name, budget):
    run = tspdash.solve("uniform:20:1", name, **budget)
    history = run.history()
    assert history.iloc[-1][["best", "evaluations"]].tolist() == [run.length, run.evaluations]
    assert history["seconds"].iloc[-1] == pytest.approx(run.seconds)
    assert all(history[column].is_monotonic_increasing for column in ("iteration", "seconds", "evaluations"))
    assert history["best"].is_monotonic_decreasing
    assert set(history.columns[5:]) <= {internal.key for internal in run.solver.internals}
    for axis in ("seconds", "evaluations", "iterations"):
        assert traces(tspdash.convergence(run, axis, current=True))


def test_annealing_rises_and_falls_as_it_cools(result):
    history = result.runs[0].history()
    levels = history.drop_duplicates("iteration").iloc[1:]
    assert levels["iteration"].tolist() == list(range(1, len(levels) + 1))
    assert np.allclose(levels["temperature"].pct_change().iloc[1:], -0.3)
    assert history["current"].tolist() == pytest.approx([step.current for step in replay(result.runs[0])])
    changes = np.diff(traces(result.convergence("iterations", current=True))[f"{result.labels[0]}: current"].y)
    assert changes.max() > 0 > changes.min()


def test_curves_by_iteration_end_on_the_leaderboard(result):
    board = result.leaderboard().set_index("label")
    figure = result.convergence("iterations")
    assert [axis.title.text for axis in figure.select_xaxes()] == ["Temperature level", "Generation"]
    assert traces(figure)[result.labels[1]].x[-1] == 12
    for label in result.labels:
        assert traces(figure)[label].y[-1] == board["median"][label]
        assert traces(result.convergence("iterations", "gap"))[label].y[-1] == pytest.approx(board["gap"][label])
        assert traces(result.convergence(current=True))[f"{label}: best"].y[-1] == board["median"][label]
    assert traces(result.convergence(current=True, seed=2))[f"{result.labels[0]}: best"].y[-1] == result.runs[4].length


def test_a_long_curve_keeps_its_peaks():
    values = np.random.default_rng(0).random(100_000)
    values[[777, 55_555]] = 9, -9
    rows = extremes(values)
    assert len(rows) <= 2 * STRETCHES + 2 and {0, 777, 55_555, 99_999} <= set(rows)


def test_what_cant_be_replayed_says_why(result):
    run = result.runs[0]
    with pytest.raises(InputError, match="did not repeat"):
        replace(run, seed=99).history()
    with pytest.raises(InputError, match="since it failed"):
        replace(run, status="failed").history()
    with pytest.raises(InputError, match="No run has the seed 7"):
        result.convergence(current=True, seed=7)
    with pytest.raises(InputError, match="axis must be"):
        result.convergence("cycles")
    several = tspdash.compare(["uniform:9", "uniform:12"], ENTRIES, runs=2, store=False)
    with pytest.raises(InputError, match="choose one instance"):
        several.convergence(current=True)
    assert len(traces(several.convergence("iterations"))) == 2
    assert len(traces(several.on(1).convergence(current=True))) == 4
    assert several.history().groupby(["instance", "label", "seed"]).ngroups == 8


def test_the_report_has_the_current_length(result):
    assert f"{result.labels[0]}: current" in (page := result.report()) and "no chart of the current" not in page


def test_the_report_says_why_it_lacks_the_current_length(result, monkeypatch):
    monkeypatch.setattr("tspdash.outputs.report.UNASKED_SECONDS", 0)
    assert "no chart of the current length, since playing the runs again takes" in result.report()


def test_a_map_of_bare_cities_or_any_tour():
    assert tspdash.tour_map(LINE).data[0].mode == "markers"
    assert tspdash.tour_map(LINE, [0, 2, 1, 3]).data[0].x.tolist() == [0, 2, 1, 3, 0]


def test_the_commands_save_them(result, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result.save("result.json")
    options = "--curves c.html --against iterations --current --history h.csv --replay r.gif --picture p.html"
    entries = [f"--solver={spec}" for spec in ENTRIES]
    for start, runs in ((["solve", "eil51", entries[0]], 1), (["compare", "eil51", *entries, "--runs=3"], 6)):
        assert command(*start, *options.split()) == 0
        history = pd.read_csv("h.csv")
        assert history.groupby(["label", "seed"]).ngroups == runs and "temperature" in history
        assert Image.open(io.BytesIO((tmp_path / "r.gif").read_bytes())).n_frames > 1
        assert "Temperature level" in (tmp_path / "c.html").read_text("utf-8")
        assert '"lines+markers"' in (tmp_path / "p.html").read_text("utf-8")[-20_000:]
    tables = "--summary s.csv --targets t.csv --ecdf e.html --gap 50 --history h.csv --seed 1 --replay r.html"
    assert command("export", "result.json", *tables.split()) == 0
    assert set(pd.read_csv("h.csv")["seed"]) == {1}
    assert len(pd.read_csv("s.csv")) == len(pd.read_csv("t.csv")) == 2
    assert "within 50%" in (tmp_path / "e.html").read_text("utf-8")
    assert 'id="player"' in (tmp_path / "r.html").read_text("utf-8")
    assert command("draw", "eil51", "--tour", "file", "-o", "d.html") == 0
    assert '"lines+markers"' in (tmp_path / "d.html").read_text("utf-8")[-20_000:]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--current", "Name their file with --curves"),
        ("--replay r.mp4", "html or gif"),
        ("--curves c.jpg", "must end with"),
        ("--history h.xlsx", "must end with .csv"),
        ("--curves a.html --picture a.html", "would overwrite"),
        ("st70 --replay r.gif", "show one instance"),
    ],
)
def test_a_bad_option_is_refused_before_the_race(options, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert command("compare", "eil51", *options.split(), "--runs=1", "--evaluations=10") == 2
    output = capsys.readouterr()
    assert cause in output.err and not output.out
