"""History belongs to a browser, whichever port the app has and whichever release saved it."""

import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.steps import button, experiments, leaderboard, run
from tests.servers import running_app

FORMATS = Path(__file__).parents[1] / "storage" / "formats"
RELEASED = json.loads((FORMATS / "dashboard-1.json").read_text("utf-8"))
SAVED = [row for row in RELEASED["history"] if row["page"] != "study-check"]  # a check is now part of its study


@pytest.fixture(scope="module")
def ports(browser, tmp_path_factory):
    """The addresses of two servers on one store, which the release made."""
    home = tmp_path_factory.mktemp("home")
    shutil.copy(FORMATS / "dashboard-1.sqlite", home / "results.sqlite")
    with (
        running_app(tmp_path_factory.mktemp("app"), TSPDASH_HOME=str(home)) as first,
        running_app(tmp_path_factory.mktemp("app"), TSPDASH_HOME=str(home)) as second,
    ):
        yield first, second


def shortened(text):
    """Labels now name only what differs."""
    return re.sub(r"Ant colony \(textbook, (beta=[\d.]+), iterations=3\)", r"\1", text)


def reworded(sentence):
    """A sentence of the release as it is worded now, when a clean sweep is counted in seeds."""
    parts = shortened(sentence).split("in 100% of pairs of runs")
    return re.compile("^" + r"on (\d+) of \1 seeds".join(map(re.escape, parts)) + "$")


def assert_shows(tab, shown):
    if shown["route_length"]:
        assert tab.sees(re.compile("^Length ")) == f"Length {float(shown['route_length'][:-3]):,.2f} km"
        return
    assert reworded(shown["verdict"]).search(tab.verdict())
    tab.sees(reworded(shown["advice"] or shown["verdict"]))
    board = [{"label": row.get("Solver") or row["Setting"], "best": row["Best"]} for row in tab.rows()]
    assert board == [{**row, "label": shortened(row["label"])} for row in shown["leaderboard"]]


def cookie_of(page):
    (cookie,) = (each for each in page.context.cookies() if each["name"] == "tspdash-visitor")
    return cookie


def test_history_follows_a_browser_to_another_port(ports, page, new_tab):
    (first, second), requests = ports, []
    page.on("request", lambda request: requests.append(request))
    page.goto(f"{first}/?cities=eil51&solver=climb&seconds=0.01&runs=2")
    run(page)
    cookie = cookie_of(page)
    page.goto(f"{second}/history")
    button(page, "Open").click()
    expect(leaderboard(page)).to_be_visible()
    page.reload()
    expect(leaderboard(page)).to_be_visible()

    carrying = {each.url for each in requests if cookie["value"] in each.url + str(each.all_headers())}
    assert carrying == {second + cookie["path"]}
    frame = page.request.get(second + cookie["path"])
    assert len(frame.body()) < 200

    new_tab(page.url).sees("Nothing here yet")


def test_what_the_release_saved_opens_for_the_same_browser(ports, new_page, new_tab):
    first, second = ports
    key = {"name": "tspdash-visitor", "value": RELEASED["visitor"]}
    page = new_page(storage_state={"cookies": [], "origins": [{"origin": second, "localStorage": [key]}]})
    page.goto(f"{first}/history")  # so that the key of all ports is not the one that the release knew
    expect(page.get_by_text("Nothing here yet")).to_be_visible()
    for port in (second, first):
        page.goto(f"{port}/history")
        expect(experiments(page)).to_have_count(len(SAVED))
    for row in SAVED:
        expect(page.locator(f".st-key-entry-{row['id']}")).to_contain_text(row["title"])

    owner, viewer = new_tab(f"{first}/history", cookie_of(page)["value"]), new_tab(f"{first}/history")
    for row in SAVED:
        owner.press("Open", within=f"entry-{row['id']}")
        assert_shows(owner, row["shown"])
        owner.press("All experiments")
    for row in (row for row in SAVED if row["token"]):
        viewer.goto(f"{first}/{'study' * (row['page'] == 'study')}?share={row['token']}")
        assert_shows(viewer, row["shown"])
    viewer.go("History")
    viewer.sees("Nothing here yet")
