import os
import re

from tests.dashboard.steps import delete
from tests.servers import ROOT
from tests.test_own_solver import install_example

BETA = "/study?cities=eil51&solver=ants:textbook,beta=1,iterations=3&vary=beta=0,1,5&seconds=5&seed=0&runs=8"
CONFIRMED = "Recommended: beta=5. Re-run on 8 fresh seeds"


def test_a_confirmed_setting_goes_to_compare(app, new_tab):
    tab = new_tab(app + BETA)
    tab.run()
    tab.sees(CONFIRMED)
    tab.press("Send to Compare")
    tab.sees(re.compile(r"^beta=5 beats beta=1 on \d of 8 seeds"))
    tab.is_at(r"/\?cities=eil51.*seed=8&runs=8")

    tab.go("History")
    tab.sees("Study · 40 runs")
    rows = [node.key for node in tab.nodes() if "-entry-" in node.key]
    (study,) = (row for row in rows if "Study · 40 runs" in " ".join(tab.texts(row)))  # 24, and the check's 16
    tab.press("Open", within=study)
    tab.sees(CONFIRMED)


def test_a_study_that_is_left_gets_its_check_and_is_one_row_of_history(app, new_tab):
    tab = new_tab(app + BETA.replace("seed=0", "seed=100"))
    other = new_tab(f"{app}/?cities=eil51&solver=anneal&seconds=100&runs=500")
    other.press("Run")  # takes every core, so that the sweep can't end before its page is left
    other.sees(re.compile(r"^Annealing \d{3}"))
    tab.press("Run")
    tab.has("Stop")
    tab.go("History")
    tab.sees("0 of 24 runs")
    other.press("Stop")

    tab.press("Open")
    tab.sees(CONFIRMED)
    tab.sees("Study · 40 runs")
    tab.press("All experiments")
    tab.has("Open", 1)
    delete(tab)


def test_history_advises_on_the_starting_setting_that_the_page_did(app, new_tab):
    settings = "cities=berlin52&solver=ants:textbook,iterations=10&vary=beta=1,2,5&seconds=auto&seed=0&runs=10"
    tab = new_tab(f"{app}/study?{settings}")
    tab.run()
    tab.sees("no change to recommend")
    tab.sees("No check was needed", within="run-bar")
    tab.unfold("Starting setting")
    tab.fill(re.compile("^beta"), 1)
    tab.sees("The settings have changed")
    tab.run()
    advice = tab.sees("Recommended: beta=5.")
    tab.go("History")
    tab.has("Open", 2)
    tab.press("Open", first=True)
    tab.sees(advice)
    tab.press("Edit in Study")
    tab.is_at(r"/study\?.*ants:textbook,beta=1,iterations=10")
    tab.sees(advice)


def test_an_exported_study_comes_back_whole(app, new_tab):
    def finding():
        advice = tab.sees("Recommended: alpha=1, beta=5")
        tab.unfold("on fresh seeds")
        (heatmap,) = (trace for figure in tab.figures().values() for trace in figure["data"] if "z" in trace)
        return tab.verdict(), advice, heatmap, tab.rows(), tab.rows("Fresh seeds")

    tab = new_tab(app + BETA.replace("vary=beta=0,1,5", "vary=alpha=0,1&vary=beta=0,5"))
    tab.run()
    before = finding()
    tab.go("History")
    tab.press("Rename")
    tab.fill("Name", title := "Lab 3: α vs β [v2]")
    tab.press("Save")
    assert tab.sees("Lab 3") == title
    exported = tab.download("Export")
    delete(tab)
    tab.upload("any.json", exported)
    assert tab.sees("Lab 3") == title
    assert finding() == before
    tab.reload()
    tab.sees("Opened from a file · 48 runs")
    assert tab.verdict() == before[0]


def test_annealing_offers_cooling_and_takes_a_range(app, new_tab):
    tab = new_tab(f"{app}/study?cities=eil51&solver=anneal&vary=neighbours=3,6&evaluations=2000&runs=2")
    tab.sees("Unless the starting setting does best, a check follows")
    tab.choose("Parameter", "cooling")
    tab.sees("needs schedule=levels")
    tab.fill("Values of cooling", "0,5..0,9 step 0,2")
    tab.sees("A check of the best follows")
    assert {row["Setting"] for row in tab.run()} == {"cooling=0.5", "cooling=0.7", "cooling=0.9"}


def test_a_stopped_study_recommends_nothing(app, new_tab):
    tab = new_tab(f"{app}/study?cities=ch130&solver=anneal&vary=neighbours=3,6&seconds=0.05&seed=0&runs=2000")
    tab.press("Run")
    tab.sees(re.compile(r"^([3-9]|\d\d+) of 4,000 runs done"))
    tab.press("Stop")
    tab.sees("No setting is recommended")
    tab.has("Send to Compare", 0)


def test_an_installed_solver_has_widgets_and_can_be_studied(serve, new_tab, tmp_path):
    app = serve(PYTHONPATH=os.pathsep.join([str(ROOT), str(install_example(tmp_path))]))
    tab = new_tab(f"{app}/study?cities=eil51&solver=lk&vary=neighbours=4,5&seconds=0.005&runs=4")
    tab.choose("Solver", "Threshold accepting")
    tab.unfold("Starting setting")
    assert tab.value(re.compile("^slack")) == "0.01"
    assert {row["Setting"] for row in tab.run()} == {f"slack={value}" for value in (0.0025, 0.005, 0.01, 0.02, 0.04)}


def test_a_tuning_is_stopped_edited_and_comes_back_from_a_file(app, new_tab):
    poor = "ants:textbook,beta=0,ants=5,iterations=2"
    tab = new_tab(f"{app}/study?cities=eil51&solver={poor}&tune=50&only=beta&seconds=0.02&seed=0&runs=10")
    tab.press("Run")
    tab.sees(re.compile(r"[1-9]\d* settings tried"))
    tab.press("Stop")
    assert "No setting is recommended yet" in tab.verdict()

    tab.fill("Total seconds", 0.01)
    tab.sees("too short", within="run-bar")
    tab.fill("Total seconds", 1)
    tab.is_at("tune=1&")
    tab.run()
    assert "Recommended: ants:textbook,beta=" in (verdict := tab.verdict())

    tab.go("History")
    tab.has("Open", 2)
    tab.upload("tuning.json", tab.download("Export", first=True))
    tab.sees("Opened from a file")
    assert tab.verdict() == verdict
