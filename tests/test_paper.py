"""The folder for a paper, from the command and from Python."""

import json

import pytest

import tspdash
from tspdash.cli import main
from tspdash.outputs.figures import images

RACE = "compare eil51 st70 --solver climb:textbook --solver anneal,label=Mine --runs 5 --evaluations 3000"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(line):
        with pytest.raises(SystemExit) as ended:
            main(line.split())
        return ended.value.code, *capsys.readouterr()

    return command


@pytest.fixture
def browsers(monkeypatch):
    """Stands in for the browser, and lists what each one was asked to draw."""
    started = []

    async def drawn(wanted):
        started.append(wanted)
        return [figure.to_json().encode() for figure, _ in wanted]

    monkeypatch.setattr(images, "_drawn", drawn)
    monkeypatch.setattr(images, "_offline_browser", lambda: None)
    return started


def test_one_option_writes_everything_with_one_browser(run, browsers, tmp_path):
    status, out, _ = run(f"{RACE} --control Mine --paper new/paper --checkpoints 50%,100 --ecdf-gaps 1,50,90")
    assert status == 0 and "Testing only Mine against 1 other" in out
    folder = tmp_path / "new" / "paper"
    charts = ["distribution", "gap-by-size", "critical-difference", "tour-1-eil51", "tour-2-st70"]
    charts += [f"{kind}-{axis}" for kind in ("convergence", "ecdf") for axis in ("seconds", "evaluations")]
    expected = {f"{name}.{format}" for name in charts for format in ("pdf", "svg", "png")}
    assert {file.name for file in (folder / "figures").iterdir()} == expected and len(browsers) == 1
    assert "3 gaps" in (folder / "figures" / "ecdf-seconds.svg").read_text("utf-8")
    assert (folder / "tables" / "checkpoints.md").read_text("utf-8").startswith("| Solver | At 50% | At 100 |")
    assert "says that Mine is better" in (folder / "tables" / "paper.tex").read_text("utf-8")
    assert len(list((folder / "iohprofiler").rglob("*.json"))) == 4

    assert run(f"{RACE} --paper new/paper --figures none")[0] == 0
    assert not list((folder / "figures").iterdir()) and len(browsers) == 1


def test_json_has_the_controls_tests(run):
    (row,) = json.loads(run(f"{RACE} --control anneal --json")[1])["control"]
    assert (row["control"], row["paired_runs"], row["mark_across"]) == ("Mine", 10, "")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--control nobody", "Choose from"),
        ("--paper taken/paper", "not a folder"),
        ("--paper paper --figures jpg", "pdf, svg, png"),
        ("--paper paper --checkpoints 200%", "checkpoint"),
        ("--paper paper --ecdf-gaps near", "target gap"),
        ("--checkpoints 10%", "--paper"),
        ("tables/runs.csv --paper .", "overwrite"),
    ],
)
def test_mistakes_are_refused_before_the_race(run, browsers, options, cause, tmp_path, monkeypatch):
    (tmp_path / "taken").touch()
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables" / "runs.csv").write_text("x,y\n0,0\n1,0\n0,1\n")
    monkeypatch.setattr(tspdash, "compare", lambda *_, **__: pytest.fail("it raced"))
    status, _, err = run(f"{RACE} {options}")
    assert status == 2 and cause in err and not (tmp_path / "paper").exists()


def test_a_saved_experiment_gives_the_folder_too(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tspdash.compare("eil51", ["random", "climb"], runs=2, evaluations=100).save("race.json")
    with pytest.raises(SystemExit, match="0"):
        main(["export", "race.json", "--paper", "paper", "--figures", "none", "--control", "climb"])
    assert "to test Hill climbing" in (tmp_path / "paper/methods.txt").read_text("utf-8")


def test_an_export_removes_nothing_outside_its_folder(tmp_path):
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper" / ".tspdash-files").write_text("../mine.txt\n.\n")
    (tmp_path / "mine.txt").touch()
    files = tspdash.compare("eil51", "climb", runs=1, evaluations=100).paper(tmp_path / "paper", formats=[])
    assert (tmp_path / "mine.txt").exists() and all(file.is_file() for file in files)
