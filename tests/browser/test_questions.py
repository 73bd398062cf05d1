"""At what budget, and why."""

import re

from playwright.sync_api import expect

from tests.browser.steps import button, chart, run

POOR = "ants:textbook,beta=0,ants=5,iterations=2"


def test_a_result_leads_to_its_budgets_and_to_its_reason_in_one_click(app, page):
    entries = f"solver={POOR}&solver={POOR.replace('beta=0', 'beta=4,rho=0.4')}&solver=anneal"
    page.goto(f"{app}/?cities=eil51&{entries}&evaluations=3000&seed=0&runs=6")
    run(page)
    expect(page.get_by_text("Annealing plans for its budget")).to_be_visible()
    button(page, "At what budget?").click()
    expect(page.locator(".verdict")).to_contain_text(re.compile("lead.* evaluations"))
    expect(page).to_have_url(re.compile(r"/study\?.*vary=evaluations(=|%3D)30"))
    chart(page, "study-budgets-1")

    button(page, "Why?").click()
    expect(page.locator(".verdict")).to_contain_text("Beta gives")
    page.reload()
    expect(page.locator(".verdict")).to_contain_text("Beta gives")
    chart(page, "study-ablation-1")
