"""Each kind of user's whole job, from the first page on."""

import csv
import io
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import tspdash
from tests.browser.steps import button, chart, choose, download, figure, fill, go, leaderboard, rows, run, tab, upload
from tests.test_own_solver import EXAMPLE, python
from tspdash.inputs import read


def test_a_student_compares_the_textbook_solvers_studies_the_ants_and_downloads_a_report(hosted_app, page):
    page.goto(hosted_app)
    choose(page, "Sample", "eil51")
    button(page, "Make all textbook").click()
    expect(page.get_by_text(re.compile(r"30 runs .* (About|At least) [\d.]+ s in all"))).to_be_visible()
    expect(page).to_have_url(re.compile("eil51&solver=anneal:textbook&solver=climb:textbook&solver=ants:textbook&"))
    run(page)
    board = {row["Solver"].split(" (")[0]: row for row in rows(page)}
    assert [(row["Runs"], "Cut short" in row) for row in board.values()] == [("10", False)] * 3
    assert 426 <= float(board["Annealing"]["Median"]) < float(board["Hill climbing"]["Median"])
    tab(page, "Export")
    assert page.locator(".verdict").inner_text() in download(page, "Download report").read_text("utf-8")

    go(page, "Study")
    expect(page.get_by_text("150 runs (5 settings × 30 seeds)")).to_be_visible()
    run(page)
    expect(page.locator(".verdict")).to_contain_text("No clear winner")
    assert [(row["Rank"], row["Runs"]) for row in rows(page)] == [("1", "30")] * 5

    page.get_by_role("button", name="Examples").click()
    page.get_by_role("menuitem", name="alpha and beta").click()
    page.locator(".verdict", has_text="Clear winner: alpha=1, beta=4").wait_for()
    expect(page.locator(".heatmap-label")).to_have_count(20)
    expect(page.get_by_text("Recommended: alpha=1, beta=4")).to_be_visible()

    choose(page, "Second parameter", "none")
    expect(page.get_by_text("The settings have changed")).to_be_visible()
    expect(page.locator(".verdict")).to_have_count(0)
    choose(page, "Second parameter", "beta")
    for name, values in (("alpha", "0, 1"), ("beta", "0.5, 1")):
        page.get_by_role("textbox", name=f"Values of {name}").fill(values)
        page.keyboard.press("Enter")
        expect(page).to_have_url(re.compile(rf"{name}(=|%3D){values.replace(', ', '(,|%2C)')}&"))
    run(page)
    expect(page.locator(".verdict")).to_contain_text("Clear winner: alpha=1, beta=1")
    expect(page.get_by_text("No change is recommended")).to_be_visible()
    expect(page.locator(".heatmap-label")).to_have_count(4)
    assert "Clear winner: alpha=1, beta=1" in download(page, "Download report").read_text("utf-8")


def test_a_lecturer_opens_an_example_replays_it_changes_a_parameter_and_shares_it(app, new_page):
    page = new_page()
    traffic = []
    page.on("websocket", lambda socket: socket.on("framesent", traffic.append))
    page.goto(app)
    button(page, "Which move matters").click()
    expect(leaderboard(page)).to_be_visible()
    expect(page.get_by_text("a reversal undoes any crossing")).to_be_visible()

    tab(page, "Replay")
    slider = page.get_by_label("Frame")
    button(page, "Step forward").click()
    expect(slider).to_have_value("1")
    traffic.clear()
    button(page, "Play").click()
    expect(slider).to_have_value(re.compile(r"\d\d"))
    button(page, "Pause").click()
    slider.press("End")
    for row in rows(page):
        expect(page.locator(".replay section", has_text=row["Solver"]).first).to_contain_text(f"Best {row['Best']} ")
    assert not traffic
    saved = download(page, "Download as a page").read_text("utf-8")
    assert all(f'"{label}"' in saved for label in ("swap", "reverse", "insert"))

    tab(page, "Race")
    page.locator("summary", has_text="moves=reverse").click()
    fill(page, "restarts (R)", 5)
    expect(chart(page, "before").locator(".legendtext")).to_have_count(3)
    expect(leaderboard(page)).to_have_count(0)
    run(page)
    legend = chart(page, "compare-convergence").locator(".legendtext")
    expect(legend).to_have_count(4)
    expect(legend.last).to_have_text(re.compile("^Before: .*moves=reverse, restarts=0"))
    page.reload()
    expect(legend.last).to_have_text(re.compile("^Before: .*moves=reverse, restarts=0"))
    button(page, "Put the earlier settings on the leaderboard too").click()
    expect(leaderboard(page).locator("tbody tr")).to_have_count(4)

    page.get_by_role("button", name="Share").click()
    student = new_page()
    student.goto(page.get_by_test_id("stCode").inner_text().strip())
    expect(leaderboard(student)).to_be_visible()
    assert [row["Median"] for row in rows(student)] == [row["Median"] for row in rows(page)]


def test_a_researcher_adds_a_solver_compares_it_on_five_instances_and_has_the_file_verified(app, page, tmp_path):
    (tmp_path / "threshold.py").write_text(EXAMPLE)
    five = ["eil51", "berlin52", "kroA100", "ch130", "clustered:40:7"]
    script = f"""
import threshold, tspdash
result = tspdash.compare({five}, ["threshold", "anneal"], runs=2, seconds=0.01)
result.save("mine.json")
print(result.verdict())
"""
    compared = python(tmp_path, "-c", script)
    assert compared.returncode == 0, compared.stderr
    verified = python(tmp_path, "-m", "tspdash", "verify", "mine.json", "--plugin", "threshold.py")
    assert verified.returncode == 0 and "20 replayed to the same tour and length" in verified.stdout

    # The dashboard has never seen this solver, and still shows the file.
    page.goto(f"{app}/history")
    page.locator("input[type=file]").set_input_files(tmp_path / "mine.json")
    expect(page.locator(".verdict")).to_have_text(compared.stdout.strip())
    assert [row["Solver"] for row in rows(page)] == ["Annealing", "Threshold accepting"]


def test_a_planner_gets_2000_stops_back_in_order(app, page):
    points = np.random.default_rng(0).uniform((48, 8), (52, 13), (2000, 2))
    rows = [f"Kunde {n};{lat:.5f};{lon:.5f};{n:05}".replace(".", ",") for n, (lat, lon) in enumerate(points)]
    rows[7] = rows[7].replace("Kunde 7", "=Köln")
    data = "\r\n".join(["Name;Breitengrad;Längengrad;PLZ", *rows]).encode()
    page.goto(app)
    go(page, "Route")
    expect(page.get_by_role("heading", name="Stops", exact=True)).to_be_visible()
    upload(page, "kunden.csv", data)
    expect(page.get_by_text("2,000 cities, haversine distances in km")).to_be_visible()
    expect(page.get_by_text("straight lines, not roads")).to_be_visible()
    choose(page, "Start", "Kunde 1234")
    expect(page.locator(".js-plotly-plot").get_by_text("Start")).to_be_visible()
    button(page, "Run").click()
    figure(page, "Guarantee").filter(has_text="at most").wait_for()

    route = list(csv.DictReader(io.StringIO(download(page, "CSV").read_text("utf-8-sig")), delimiter=";"))
    tour = [int(row["PLZ"]) for row in route]
    assert (tour[0], sorted(tour)) == (1234, list(range(2000)))
    assert (route[tour.index(7)]["Name"], route[tour.index(7)]["PLZ"]) == ("'=Köln", "00007")
    length = read(data, "kunden.csv").length(tour)
    assert float(route[-1]["running_total_km"].replace(",", ".")) == pytest.approx(length)
    assert float(figure(page, "Length").inner_text().removesuffix(" km").replace(",", "")) == pytest.approx(
        length, abs=0.01
    )
    # How tight the guarantee gets is a matter of time, but it must hold for any other route.
    guarantee = float(figure(page, "Guarantee").inner_text().split()[2].rstrip("%"))
    assert length <= (1 + guarantee / 100) * tspdash.solve(read(data, "kunden.csv"), evaluations=10**7).length

    page.reload()
    expect(figure(page, "Guarantee")).to_contain_text("at most")
    go(page, "History")
    button(page, "Open").click()
    expect(button(page, "All experiments")).to_be_visible()
    assert list(csv.DictReader(io.StringIO(download(page, "CSV").read_text("utf-8-sig")), delimiter=";")) == route
