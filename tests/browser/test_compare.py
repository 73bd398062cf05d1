import json
import math
import re
import statistics

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.steps import button, chart, download, fill, leaderboard, press, rows, run, tab
from tspdash.runs.origin import usable_cores

QUICK = "solver=anneal&solver=climb&seconds=0.01&runs=4"
SHOWS_THE_WHOLE_DESCENT = """plot => {
    const [wanted] = plot.layout.updatemenus[0].buttons.at(-1).args;
    return ["xaxis", "yaxis"].every(axis => `${plot._fullLayout[axis].range}` === `${wanted[`${axis}.range`]}`);
}"""


def drawn(plot):
    return plot.evaluate("plot => plot.drawn?.[0]")


def entry(page, name):
    return page.locator("summary", has_text=name)


def test_upload_run_stop_and_check_the_leaderboard(app, page):
    points = np.random.default_rng(5).uniform(0, 1000, (400, 2)).round(2).tolist()
    table = "name,x,y\n" + "".join(f"stop {number},{x},{y}\n" for number, (x, y) in enumerate(points))
    page.goto(app)
    page.get_by_text("Upload", exact=True).click()
    file = {"name": "stops.csv", "mimeType": "text/csv", "buffer": table.encode()}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_role("heading", name="400 cities")).to_be_visible()
    fill(page, "Runs", 500)
    expect(page.get_by_text(re.compile("1,500 runs .* up to about"))).to_be_visible()
    button(page, "Run").click()
    expect(page.get_by_text(re.compile(r"^\d\d+ of 1,500 runs done"))).to_be_visible()
    button(page, "Stop").click()
    expect(leaderboard(page)).to_be_visible()
    expect(button(page, "Stop")).to_have_count(0)

    tab(page, "Export")
    saved = json.loads(download(page, "Download experiment").read_text("utf-8"))
    shown = {row["Solver"].split(" (")[0]: row for row in rows(page)}
    counts = []
    for label, spec in {"Annealing": "anneal", "Hill climbing": "climb", "Ant colony": "ants"}.items():
        tours = [each["tour"] for each in saved["runs"] if each["solver"] == spec and each["status"] == "finished"]
        assert all(sorted(tour) == list(range(400)) for tour in tours)
        lengths = [sum(math.dist(points[tour[i - 1]], points[tour[i]]) for i in range(400)) for tour in tours]
        assert float(shown[label]["Best"].replace(",", "")) == pytest.approx(min(lengths), abs=0.006)
        assert float(shown[label]["Median"].replace(",", "")) == pytest.approx(statistics.median(lengths), abs=0.006)
        assert int(shown[label]["Runs"]) == len(tours)
        counts.append(len(tours))
    assert max(counts) < 500 and max(counts) - min(counts) <= 1 + usable_cores() // 3


def test_a_live_chart_keeps_its_zoom_and_a_widget_does_not_end_the_job(app, page):
    page.goto(f"{app}/?cities=pcb442&solver=anneal&solver=climb&seconds=0.1&runs=3000")
    button(page, "Run").click()
    curves = chart(page, "compare-convergence")
    expect(curves.locator(".legendtext")).to_have_count(2)
    box = curves.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 200, box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] + 400, box["y"] + 140, steps=4)
    page.mouse.up()
    page.wait_for_function("plot => plot.zoom.xaxis", arg=curves.element_handle())
    same_plot, zoom = curves.element_handle(), curves.evaluate("plot => plot.zoom.xaxis")
    page.wait_for_function("([plot, old]) => plot.drawn[0] !== old", arg=[same_plot, drawn(curves)])
    assert same_plot.evaluate("plot => plot.isConnected && plot._fullLayout.xaxis.range") == zoom
    assert curves.locator(".xtick").count() >= 2 and curves.locator(".ytick").count() >= 2

    curves.get_by_text("Whole descent").click()
    for _ in range(2):
        page.wait_for_function("([p, old]) => p.drawn && p.drawn[0] !== old", arg=[same_plot, drawn(curves)])
        page.wait_for_function(SHOWS_THE_WHOLE_DESCENT, arg=same_plot)

    fill(page, "Runs", 7)
    expect(page.get_by_text("other settings are still going")).to_be_visible()
    expect(curves).to_have_count(0)
    button(page, "Back to those settings").click()
    expect(page.get_by_label("Runs", exact=True).first).to_have_value("3000")
    same_plot = chart(page, "compare-convergence").element_handle()
    button(page, "Stop").click()
    expect(leaderboard(page)).to_be_visible()
    assert same_plot.evaluate("plot => plot.isConnected")
    curves.hover()
    image = download(page, "Download as SVG", within=curves).read_text("utf-8")
    assert "Hill climbing" in image and "Whole descent" not in image
    curves.evaluate("plot => Plotly.relayout(plot, {'xaxis.range': [-2.5, -1.3]})")
    expect(curves.locator(".xtick")).to_have_text(["0.005", "0.01", "0.02", "0.05"])


def test_entries_are_edited_duplicated_added_and_removed(app, page):
    page.goto(f"{app}/?cities=eil51&{QUICK}")
    for shown in (1, 0, 1):
        entry(page, "Annealing").click()
        expect(page.get_by_label("start_temperature (T₀)")).to_have_count(shown)
    expect(page.get_by_label("hot (h)")).to_be_visible()
    expect(page.get_by_label("cooling (c)")).to_have_count(0)
    page.get_by_text("textbook", exact=True).click()
    expect(page.get_by_label("hot (h)")).to_have_count(0)
    fill(page, "cooling (c)", 1)
    expect(page.locator(".st-key-run-bar")).to_contain_text("cooling")
    expect(button(page, "Run")).to_be_disabled()
    fill(page, "cooling (c)", 0.999)
    expect(entry(page, "Annealing (textbook, cooling=0.999)")).to_be_visible()
    page.get_by_text("How it works").click()
    expect(page.locator(".katex").first).to_be_visible()

    button(page, "Duplicate").click()
    expect(page.get_by_label("cooling (c)")).to_have_count(2)
    button(page, "Remove").first.click()
    expect(page.get_by_label("cooling (c)")).to_have_count(1)
    page.get_by_role("button", name="Add a solver").click()
    button(page.get_by_test_id("stPopoverBody"), "Lin-Kernighan").click()
    expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)
    expect(page).to_have_url(re.compile(r"solver=climb&solver=anneal:textbook,cooling=0.999&solver=lk&"))
    run(page)
    assert len(rows(page)) == 3
    expect(page.get_by_text("The budget cut short 4 runs")).to_be_visible()
    button(page, "Give all four times the budget").click()
    expect(page).to_have_url(re.compile("seconds=0.04&"))
    expect(leaderboard(page)).to_be_visible()


def test_the_time_limit_follows_the_solvers_until_it_is_typed(app, page):
    page.goto(app)
    seconds = page.get_by_label("Seconds a run", exact=True)
    for preset, expected in (("textbook", ""), ("tuned", "0.1")):
        button(page, f"Make all {preset}").click()
        expect(seconds).to_have_value(expected)
    fill(page, "Seconds a run", 0.3)
    expect(page).to_have_url(re.compile("seconds=0.3&"))
    button(page, "Make all textbook").click()
    expect(page).to_have_url(re.compile("ants:textbook&seconds=0.3&"))


def test_a_link_keeps_its_budget_when_the_fields_are_slow_to_load(app, page):
    held = []
    page.route("**/TextInput*.js", lambda route: held.append(route))
    page.goto(f"{app}/?cities=eil51&{QUICK}")
    entry(page, "Hill climbing").click()
    expect(button(page, "Duplicate")).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    assert held
    for route in held:
        route.continue_()
    expect(page.get_by_label("Seconds a run", exact=True)).to_have_value("0.01", timeout=15_000)


def test_run_takes_a_value_that_is_still_being_typed(app, page):
    page.goto(f"{app}/?cities=eil51&solver=anneal:textbook,cooling=0.5&seconds=1&runs=2")
    page.get_by_label("Runs", exact=True).fill("3")
    press(page, "Run")
    expect(leaderboard(page)).to_be_visible()
    assert rows(page)[0]["Runs"] == "3"

    entry(page, "Annealing").click()
    fill(page, "cooling (c)", 1)
    expect(button(page, "Run")).to_be_disabled()
    page.get_by_label("cooling (c)").fill("0.6")
    press(page, "Run")
    expect(leaderboard(page)).to_contain_text("cooling=0.6")


def test_several_instances_and_every_view(app, page):
    page.goto(f"{app}/?cities=eil51&{QUICK}")
    page.get_by_text("More instances").click()
    button(page, "Keep the cities above in this list").click()
    page.get_by_text("Generate", exact=True).click()
    expect(page.get_by_role("heading", name="2 instances")).to_be_visible()
    run(page)
    assert "Mean rank" in rows(page)[0] and "Best" not in rows(page)[0]
    tab(page, "Statistics")
    expect(page.get_by_role("table", name="Pairs")).to_be_visible()
    page.get_by_text("Distribution").click()
    chart(page, "compare-distribution")
    for view in ("Summary", "Time to target", "Seed by seed", "By instance"):
        page.get_by_text(view, exact=True).click()
        expect(page.get_by_role("table", name=view)).to_be_visible()

    chart(page, "compare-gap-by-size").hover()
    assert download(page, "Download as SVG").read_text("utf-8").startswith("<svg")
    assert download(page, "Download as PNG").read_bytes().startswith(b"\x89PNG")
    tab(page, "Export")
    assert "Hill climbing" in download(page, "CSV").read_text("utf-8")
    assert "Methods" in download(page, "Download report").read_text("utf-8")


def test_a_phone_needs_no_sideways_scrolling(app, new_page):
    page = new_page(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    page.goto(f"{app}/?cities=us-capitals&{QUICK}")
    run(page)
    expect(page.locator(".verdict")).to_be_in_viewport()
    assert chart(page, "compare-tour-1").bounding_box()["width"] > 300
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    assert leaderboard(page).evaluate("table => (table.parentNode.scrollLeft = 999, table.parentNode.scrollLeft)") > 50
    expect(leaderboard(page).get_by_role("cell", name="Hill climbing")).to_be_in_viewport(ratio=0.95)
