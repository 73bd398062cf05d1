"""What a visitor does on the Compare page."""

import re
from pathlib import Path

from playwright.sync_api import expect


def button(page, name):
    return page.get_by_role("button", name=re.compile(rf"(^|\s){re.escape(name)}$"))


def leaderboard(page):
    return page.get_by_role("table", name="Leaderboard")


def rows(page):
    """The leaderboard, as a dict for each row."""
    head, *body = leaderboard(page).evaluate("t => [...t.rows].map(row => [...row.cells].map(c => c.textContent))")
    return [dict(zip(head, row, strict=True)) for row in body]


def fill(page, label, value):
    field = page.get_by_label(label, exact=True)
    field.fill(str(value))
    field.press("Enter")


def run(page):
    button(page, "Run").click()
    expect(leaderboard(page)).to_be_visible()


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def download(page, name):
    with page.expect_download() as started:
        button(page, name).click()
    return Path(started.value.path())


def chart(page, key):
    drawn = page.locator(f".st-key-{key} .chart")
    expect(drawn.locator(".main-svg").first).to_be_visible()
    return drawn
