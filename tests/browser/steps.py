"""What a visitor does in the dashboard."""

import re
from pathlib import Path

from playwright.sync_api import TimeoutError as TimedOut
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
    leaderboard(page).wait_for()  # `expect` would describe the whole page at each look


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def download(page, name, within=None):
    with page.expect_download() as started:
        button(within or page, name).click()
    return Path(started.value.path())


def chart(page, key):
    drawn = page.locator(f".st-key-{key} .chart")
    drawn.locator(".main-svg").first.wait_for()
    return drawn


def upload(page, name, data):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})


def figure(page, label):
    return page.get_by_test_id("stMetric").filter(has_text=label).get_by_test_id("stMetricValue")


def choose(page, label, option):
    field = page.get_by_role("combobox", name=re.compile(rf"(^|\. ){label}$"))
    # A redraw or a scroll closes the menu, so let the page settle first.
    page.locator(".chart .main-svg").first.wait_for()
    settle(page)
    # A panel that is still unfolding scrolls the page too. A user then opens the menu again.
    for tries_left in reversed(range(8)):
        field.click()
        field.fill(option)
        try:
            return page.get_by_role("option", name=re.compile(rf"^{re.escape(option)}($|:| \()")).click(timeout=5000)
        except TimedOut:
            if not tries_left:
                raise
            field.blur()


def go(page, name):
    page.get_by_role("link", name=name).click()


def press(page, name):
    """As a hand does: it doesn't wait for the button to be enabled, and holds it down for a moment."""
    box = button(page, name).bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=150)


def settle(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def experiments(page):
    """The rows of History."""
    return page.locator("[class*=st-key-entry-]")


def rename(page, title):
    button(page, "Rename").click()
    page.get_by_label("Name", exact=True).fill(title)
    button(page, "Save").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_text(title, exact=True)).to_be_visible()


def delete(page):
    button(page, "Delete").click()
    button(page, "Delete for good").click()
    expect(page.get_by_text("Nothing here yet")).to_be_visible()
