"""Links, History and privacy, with several browsers on one server."""

import json
import re

from playwright.sync_api import expect

from tests.browser.steps import button, delete, download, go, leaderboard, rename, settle, tab, upload
from tests.dashboard.steps import QUICK, table_of


def with_upload(page, app, prefix, settings=QUICK):
    page.goto(f"{app}/?cities=eil51&{settings}")
    page.get_by_text("Upload", exact=True).click()
    upload(page, *table_of(prefix))
    expect(page.get_by_role("heading", name=re.compile(f"{prefix}.*14 cities"))).to_be_visible()


def downloaded(page, name):
    return download(page, name).read_text("utf-8")


def test_a_reload_returns_to_the_job_on_uploaded_cities(app, page):
    with_upload(page, app, "reloaded", "solver=anneal&seconds=100&runs=1")
    button(page, "Run").click()
    expect(button(page, "Stop")).to_be_visible()
    expect(page).to_have_url(f"{app}/")
    page.reload()
    expect(page.get_by_role("heading", name=re.compile("reloaded"))).to_be_visible()
    button(page, "Stop").click()
    expect(leaderboard(page)).to_be_visible()


def test_uploads_stay_private_until_shared(app, new_page):
    alice, bob = new_page(), new_page()
    for page, prefix in ((alice, "secret"), (bob, "plain")):
        with_upload(page, app, prefix)
        button(page, "Run").click()
        expect(leaderboard(page)).to_be_visible()
    go(bob, "History")
    expect(button(bob, "Open")).to_have_count(1)
    exported = downloaded(bob, "Export")
    assert "plain13" in exported and "secret" not in exported and "phone" not in exported
    bob.get_by_role("tab", name="Best results").click()
    expect(bob.get_by_role("table", name="Best results")).to_contain_text("plain")
    assert "secret" not in bob.content()

    tab(alice, "Export")
    assert "phone" not in downloaded(alice, "Download experiment")
    alice.get_by_text("Include my table's other columns").click()
    expect(alice.get_by_text("Anyone who has the file can read them")).to_be_visible()
    settle(alice)
    assert "phone-secret" in downloaded(alice, "Download experiment")

    button(alice, "Share").click()
    expect(alice.get_by_text("names and coordinates of the 14 cities")).to_be_visible()
    button(alice, "Create link").click()
    link = alice.get_by_text("?share=").inner_text()
    assert alice.evaluate("localStorage['tspdash-visitor']") not in link
    bob.goto(link)
    bob.get_by_role("tab", name="Export").click()
    shared = downloaded(bob, "Download experiment")
    assert "secret13" in shared and "phone" not in shared
    expect(bob).to_have_url(link)
    settle(bob)

    button(alice, "Revoke link").click()
    expect(button(alice, "Create link")).to_be_visible()
    files = []
    bob.on("download", lambda file: files.append(file))
    button(bob, "Download experiment").click()
    expect(bob.get_by_text("share link is not valid").first).to_be_visible()
    expect(bob.locator(".chart, table")).to_have_count(0)
    assert not files
    bob.reload()
    expect(bob.get_by_text("share link is not valid")).to_be_visible()
    assert "secret" not in bob.content()


def test_history_renames_exports_imports_and_deletes(hosted_app, hosted_home, page):
    app = hosted_app
    with_upload(page, app, "keepsake")
    button(page, "Run").click()
    expect(leaderboard(page)).to_be_visible()
    page.goto(f"{app}/history")
    expect(page.get_by_text("7 days after")).to_be_visible()
    rename(page, "First try")
    exported = downloaded(page, "Export")
    assert len(json.loads(exported)["runs"]) == 6

    delete(page)
    assert not any(b"keepsake" in file.read_bytes() for file in hosted_home.iterdir())

    page.locator("input[type=file]").set_input_files({"name": "a.json", "mimeType": "", "buffer": exported.encode()})
    expect(leaderboard(page)).to_be_visible()
    button(page, "Edit in Compare").click()
    expect(page.get_by_role("heading", name=re.compile("keepsake"))).to_be_visible()
    page.get_by_label("Seconds a run", exact=True).fill("11")
    page.keyboard.press("Enter")
    expect(page.get_by_text(re.compile("up to 60 CPU seconds.*make run"))).to_be_visible()
