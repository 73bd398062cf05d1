"""Links, History and privacy, with several browsers on one server."""

import json
import re

from playwright.sync_api import expect

from tests.browser.steps import button, download, go, leaderboard

QUICK = "solver=anneal&solver=climb&seconds=0.01&seed=0&runs=3"


def table_of(prefix):
    rows = (f"{prefix}{i},{i * 37 % 101},{i * 53 % 89},phone-{prefix}" for i in range(14))
    return {"name": f"{prefix}.csv", "mimeType": "text/csv", "buffer": "\n".join(["name,x,y,phone", *rows]).encode()}


def upload(page, app, prefix, settings=QUICK):
    page.goto(f"{app}/?cities=eil51&{settings}")
    page.get_by_text("Upload", exact=True).click()
    page.locator("input[type=file]").set_input_files(table_of(prefix))
    expect(page.get_by_role("heading", name=re.compile(f"{prefix}.*14 cities"))).to_be_visible()


def downloaded(page, name):
    return download(page, name).read_text("utf-8")


def test_a_link_shows_the_same_comparison(app, new_page):
    lecturer, student = new_page(), new_page()
    lecturer.goto(f"{app}/?cities=clustered:60:7&solver=anneal&solver=climb:textbook&seconds=0.01&runs=2")
    lecturer.get_by_label("Runs", exact=True).fill("3")
    lecturer.keyboard.press("Enter")
    link = f"{app}/?cities=clustered:60:7&solver=anneal&solver=climb:textbook&seconds=0.01&seed=0&runs=3"
    expect(lecturer).to_have_url(link)
    button(lecturer, "Run").click()
    expect(lecturer.get_by_text(re.compile("proven optimum|lower bound")).first).to_be_visible()
    student.goto(link)
    expect(leaderboard(student)).to_have_text(leaderboard(lecturer).text_content())
    go(student, "History")
    expect(student.get_by_text("Nothing here yet")).to_be_visible()

    student.goto(link.replace("runs=3", "runs=many"))
    expect(student.get_by_text("runs=many")).to_be_visible()
    expect(button(student, "Run")).to_have_count(0)


def test_a_reload_returns_to_the_job_on_uploaded_cities(app, page):
    upload(page, app, "reloaded", "solver=anneal&seconds=100&runs=1")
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
        upload(page, app, prefix)
        button(page, "Run").click()
        expect(leaderboard(page)).to_be_visible()
    go(bob, "History")
    expect(button(bob, "Open")).to_have_count(1)
    exported = downloaded(bob, "Export")
    assert "plain13" in exported and "secret" not in exported
    bob.get_by_role("tab", name="Best results").click()
    expect(bob.get_by_role("table", name="Best results")).to_contain_text("plain")
    assert "secret" not in bob.content()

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

    button(alice, "Revoke link").click()
    expect(button(alice, "Create link")).to_be_visible()
    bob.reload()
    expect(bob.get_by_text("share link is not valid")).to_be_visible()
    assert "secret" not in bob.content()


def test_history_renames_exports_imports_and_deletes(serve, page, tmp_path):
    app = serve(TSPDASH_HOSTED="1", TSPDASH_HOME=str(tmp_path / "shared"))
    upload(page, app, "keepsake")
    button(page, "Run").click()
    expect(leaderboard(page)).to_be_visible()
    page.goto(f"{app}/history")
    expect(page.get_by_text("7 days after")).to_be_visible()
    button(page, "Rename").click()
    page.get_by_label("Name", exact=True).fill("First try")
    button(page, "Save").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_text("First try")).to_be_visible()
    exported = downloaded(page, "Export")
    assert len(json.loads(exported)["runs"]) == 6

    button(page, "Delete").click()
    button(page, "Delete for good").click()
    expect(page.get_by_text("Nothing here yet")).to_be_visible()
    assert not any(b"keepsake" in file.read_bytes() for file in (tmp_path / "shared").iterdir())

    page.locator("input[type=file]").set_input_files({"name": "a.json", "mimeType": "", "buffer": exported.encode()})
    expect(leaderboard(page)).to_be_visible()
    button(page, "Edit in Compare").click()
    expect(page.get_by_role("heading", name=re.compile("keepsake"))).to_be_visible()
    page.get_by_label("Seconds a run", exact=True).fill("11")
    page.keyboard.press("Enter")
    expect(page.get_by_text(re.compile("up to 60 CPU seconds.*make run"))).to_be_visible()
