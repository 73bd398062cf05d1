import re

import pytest
from playwright.sync_api import expect

from tests.browser.steps import button, chart, download, fill, leaderboard, rows, run, tab
from tests.geometry import crossings
from tspdash.experiments.execute import execute
from tspdash.experiments.experiment import Plan
from tspdash.inputs import builtin
from tspdash.outputs.replay import replay_data, replay_page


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
    assert "moves=insert" in download(page, "Download as a page").read_text("utf-8")

    tab(page, "Race")
    page.locator("summary", has_text="moves=reverse").click()
    fill(page, "restarts (R)", 5)
    expect(chart(page, "before").locator(".legendtext")).to_have_count(3)
    expect(leaderboard(page)).to_have_count(0)
    run(page)
    legend = chart(page, "compare-convergence").locator(".legendtext")
    expect(legend).to_have_count(4)
    expect(legend.last).to_have_text(re.compile("^Before: .*moves=reverse, restarts=0"))
    button(page, "Put the earlier settings on the leaderboard too").click()
    expect(leaderboard(page).locator("tbody tr")).to_have_count(4)

    page.get_by_role("button", name="Share").click()
    student = new_page()
    student.goto(page.get_by_test_id("stCode").inner_text().strip())
    expect(leaderboard(student)).to_be_visible()
    assert [row["Median"] for row in rows(student)] == [row["Median"] for row in rows(page)]


@pytest.mark.parametrize("cities", ["uniform:60:1", "grid:49:0"])
def test_the_standalone_page_counts_crossings_and_differing_legs(page, cities):
    instance = builtin(cities)
    experiment = execute(Plan.of(instance, ["climb:textbook,moves=swap", "climb:textbook"], runs=1), store=False)
    page.set_content(replay_page(replay_data(experiment, experiment.runs), "A replay"))
    page.get_by_label("Legs not in the best known tour").check()
    page.get_by_label("Frame").press("End")
    tangled, best = ({frozenset(leg) for leg in zip(t, [*t[1:], t[0]], strict=True)} for t in tours(experiment))
    count = crossings(instance.coords[experiment.runs[0].tour].round(6))
    assert count > 1
    expect(page.locator(".marks").first).to_have_text(f"{count} crossings · {len(tangled - best)} other legs")
    expect(page.locator(".marks").last).to_have_text("0 crossings · 0 other legs")


def tours(experiment):
    return [run.tour.tolist() for run in experiment.runs]
