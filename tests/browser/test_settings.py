"""What is raced is what the page shows."""

import re

from playwright.sync_api import expect

from tests.browser.steps import button, download, fill, run
from tspdash.solvers import solver_class

QUICK = "solver=anneal&solver=climb&evaluations=2000&runs=2"


def test_a_number_that_cannot_be_used_disables_run_and_says_why_beside_it(app, page):
    page.goto(f"{app}/?cities=eil51&solver=anneal:textbook&seconds=1&runs=2")
    bar = page.locator(".st-key-run-bar")
    page.locator("summary", has_text="Annealing").click()
    for label, bad, good in (("cooling (c)", "95", "0,5"), ("Runs", "0", "3"), ("Seconds a run", "1e", "2")):
        fill(page, label, bad)
        expect(bar).to_contain_text(re.compile(f"{label.split()[0]}.*{bad}"))
        expect(button(page, "Run")).to_be_disabled()
        fill(page, label, good)
        expect(button(page, "Run")).to_be_enabled()
    expect(page).to_have_url(re.compile("cooling=0.5&seconds=2&seed=0&runs=3"))
    page.get_by_text("Generate", exact=True).click()
    fill(page, "Cities", "1")
    expect(bar).to_contain_text("Cities must be at least 2")
    expect(button(page, "Run")).to_be_disabled()


def test_how_it_works_has_the_plain_version_as_a_plug_in(app, page):
    page.goto(f"{app}/?cities=eil51&{QUICK}")
    page.locator("summary", has_text="Annealing").click()
    page.get_by_text("How it works").click()
    button(page, "Read it in plain Python").click()
    expect(page.get_by_role("dialog")).to_contain_text("math.exp(")
    assert download(page, "Download as a plug-in").read_text("utf-8") == solver_class("anneal").plain_source()
    page.get_by_role("dialog").get_by_role("button", name="Close").click()
    run(page)
    expect(page.get_by_role("dialog")).to_have_count(0)
