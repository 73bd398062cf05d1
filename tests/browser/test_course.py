import pandas as pd
from playwright.sync_api import expect

from tests.browser.steps import chart, download, run, settle, tab

RACE = "?cities=eil51&solver=anneal:textbook,cooling=0.7&solver=genetic:textbook,generations=20&seconds=auto&runs=3"


def switch(page, name):
    settle(page)
    page.get_by_role("radio", name=name, exact=True).click()


def test_curves_by_iteration_the_current_length_and_the_history(page, app):
    page.goto(app + RACE)
    run(page)
    switch(page, "Iterations")
    expect(chart(page, "compare-iterations")).to_contain_text("Temperature level")
    expect(chart(page, "compare-iterations")).to_contain_text("Generation")
    switch(page, "Current")
    expect(chart(page, "compare-current")).to_contain_text(": current")
    history = pd.read_csv(download(page, "Download history"))
    assert history["label"].nunique() == 2 and {"temperature", "diversity"} <= set(history)
    tab(page, "Export")
    assert ": current" in download(page, "Download report").read_text("utf-8")
