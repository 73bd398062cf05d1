"""Links and privacy, with several visitors on one server."""

import json
import re

import pytest

import tspdash
from tests.dashboard.steps import delete, share, shows_the_leaderboard_of, with_upload

STUDY = "solver=ants:textbook,beta=0,iterations=3&vary=beta=0,5&seconds=5&runs=6"
ENDED = "share link is not valid"


def test_a_link_shows_the_same_comparison(app, new_tab):
    lecturer = new_tab(f"{app}/?cities=clustered:60:7&solver=anneal&solver=climb:textbook&seconds=0.01&runs=2")
    lecturer.fill("Runs", 3)
    link = f"{app}/?cities=clustered:60:7&solver=anneal&solver=climb:textbook&seconds=0.01&seed=0&runs=3"
    assert lecturer.url == link
    lecturer.press("Run")
    lecturer.sees(re.compile("proven optimum|lower bound"))
    student = new_tab(link)
    shows_the_leaderboard_of(student, lecturer)
    student.go("History")
    student.sees("Nothing here yet")

    student.goto(link.replace("runs=3", "runs=many"))
    student.sees("runs=many")
    student.has("Run", 0)

    # Anyone can have these cities, but the results go with the link.
    lecturer.go("History")
    lecturer.press("Open")
    lecturer.has("All experiments")
    assert student.goto(share(lecturer)).rows()
    lecturer.press("Revoke link")
    lecturer.has("Create link")
    student.tab("Export")
    student.sees(ENDED)
    assert not student.table()


def test_an_entry_that_was_renamed_after_the_race_is_shared_with_its_runs(app, new_tab):
    owner = with_upload(new_tab, app, "renamed")
    owner.run()
    owner.unfold("Annealing")
    owner.fill("Name", "Cooling down")
    assert "Cooling down" in [row["Solver"] for row in owner.rows()]
    viewer = new_tab(share(owner))
    owner.has("Create link", 0)
    assert "Cooling down" in [row["Solver"] for row in viewer.rows()]


@pytest.mark.parametrize("ending", ["revoke", "delete"])
def test_a_viewer_keeps_nothing_and_loses_the_cities_when_the_link_ends(app, new_tab, ending):
    owner = with_upload(new_tab, app, "lent", STUDY)
    owner.run()
    link = share(owner)
    saving = new_tab(link)
    tabs = _, wandering, running = saving, new_tab(link, saving.browser), new_tab(link, saving.browser)
    for each in tabs:
        each.sees("Recommended: beta=5")
        assert each.figures() and each.table()
    assert b"lent13" in saving.download("Download experiment")

    if ending == "revoke":
        owner.press("Revoke link")
        owner.has("Create link")
    else:
        owner.go("History")
        delete(owner)
    assert saving.download("Download experiment") is None
    running.press("Run")
    running.sees(ENDED)
    wandering.go("History")
    wandering.sees("Nothing here yet")
    wandering.go("Study")
    for each in tabs:
        each.sees(ENDED)
        each.has("Run", enabled=False)
        each.lacks(re.compile(r"\blent"))
        assert not each.figures() and not any("<table" in node.part.body for node in each.nodes("html"))


def test_a_stopped_comparison_is_shared_with_its_results(app, new_tab):
    owner = with_upload(new_tab, app, "halted", "solver=anneal&solver=climb&seconds=0.05&runs=5000")
    owner.press("Run")
    owner.sees(re.compile(r"^([4-9]|\d\d+) of 10,000 runs done"))
    owner.press("Stop")
    owner.rows()
    viewer = new_tab(share(owner))
    shows_the_leaderboard_of(viewer, owner)
    viewer.press("Work out how far from optimal")
    viewer.sees("proven optimum")
    viewer.go("History")
    viewer.sees("Nothing here yet")


def test_run_afresh_neither_hides_a_link_nor_changes_what_it_shows(app, new_tab):
    def shared_runs():
        viewer.tab("Export")
        return json.loads(viewer.download("Download experiment"))["runs"]

    owner = with_upload(new_tab, app, "again")
    owner.run()
    viewer = new_tab(link := share(owner))
    before = shared_runs()
    owner.press("Run")
    owner.press("Run afresh")
    owner.has("Run afresh", 0)
    owner.rows()
    viewer.reload()
    assert shared_runs() == before

    assert owner.sees("?share=") == link
    owner.press("Revoke link")
    owner.lacks("?share=")
    viewer.reload()
    viewer.sees(ENDED)
    owner.go("History")
    owner.has("Open", 2)


def test_a_result_with_an_outside_entry_is_shared_for_reading(app, new_tab, tmp_path):
    theirs = tspdash.Tours("theirs", [{"tour": range(51)}] * 2)
    tspdash.compare("eil51", [theirs, "climb"], runs=2, evaluations=500).save(tmp_path / "a.json")
    owner = new_tab(f"{app}/history")
    owner.upload("a.json", (tmp_path / "a.json").read_bytes())
    viewer = new_tab(share(owner))
    assert viewer.rows() == owner.rows()
    viewer.has("Run", 0)
    viewer.tab("Replay")
    viewer.sees("can't be replayed: theirs")
    owner.press("Revoke link")
    owner.has("Create link")
    viewer.tab("Statistics")
    viewer.sees(ENDED)


def test_a_route_comes_back_to_its_own_page_by_a_link_and_from_history(app, new_tab):
    owner, length = new_tab(f"{app}/route"), re.compile("^Length 14$")
    owner.upload("stops.csv", b"name,x,y\nA,0,0\nB,3,4\nC,3,0\nD,0,4")
    owner.press("Run")
    owner.sees("Guarantee proven optimal")
    new_tab(share(owner)).sees(length)

    owner.choose("Shape", "Open path")
    owner.lacks(re.compile("^Length"))
    owner.go("History")
    owner.press("Open")
    owner.press("Edit in Route")
    assert owner.chosen("Shape") == "Round trip"
    owner.sees(length)
