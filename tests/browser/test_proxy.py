"""A server with no setting, behind a real nginx under a base path, with its owner at the same computer."""

import os
import re
import shutil
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.steps import button, download, go, leaderboard, run, upload
from tests.servers import ROOT, answers
from tests.toys import until

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
AROUND = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off; client_body_temp_path .; proxy_temp_path .;
    fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; {location} }}
}}"""
QUICK = "solver=anneal&solver=climb&seconds=0.01&seed=0&runs=2"
LONG = "cities=eil51&solver=anneal&seconds=100000&runs=1"
STUDY = "study?cities=eil51&solver=ants:textbook&vary=beta=0,5&seconds=5&seed=0&runs=6"
ROWS = "\n".join(["name,x,y", *(f"stop{i},{i * 37 % 101},{i * 53 % 89}" for i in range(14))]).encode()


@pytest.fixture
def addresses(serve, tmp_path):
    """The owner's, and the one for visitors. nginx has the lines that the manual gives."""
    if not NGINX:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("this test needs nginx")
    direct = serve(STREAMLIT_SERVER_BASE_URL_PATH="tsp-study")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    location = re.search("```nginx(.*?)```", (ROOT / "docs/hosting.md").read_text("utf-8"), re.S)[1]
    (tmp_path / "nginx.conf").write_text(
        AROUND.format(port=port, location=location.replace("8501", str(urlsplit(direct).port)))
    )
    with subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            public = f"http://localhost:{port}/tsp-study"
            until(lambda: answers(f"{public}/_stcore/health"))
            yield direct, public
        finally:
            nginx.terminate()


def shared_link(page, create=False):
    button(page, "Share").click()
    if create:
        button(page, "Create link").click()
    return page.get_by_test_id("stPopoverBody").locator("code").inner_text()


def test_visitors_are_capped_and_their_links_and_uploads_work(addresses, new_page):
    (direct, public), visitor, other = addresses, new_page(), new_page()
    visitor.goto(f"{public}/?{LONG}")
    expect(visitor.get_by_text("up to 60 CPU seconds")).to_be_visible()
    other.goto(f"{direct}/?{LONG}")
    expect(button(other, "Run")).to_be_enabled()

    visitor.goto(f"{public}/{STUDY}")
    assert shared_link(visitor) == f"{public}/{STUDY}"
    visitor.goto(f"{public}?cities=eil51&{QUICK}")
    assert shared_link(visitor) == f"{public}/?cities=eil51&{QUICK}"
    visitor.keyboard.press("Escape")

    visitor.get_by_text("Upload", exact=True).click()
    upload(visitor, "stops.csv", ROWS)
    expect(visitor.get_by_role("heading", name="stops, 14 cities")).to_be_visible()
    run(visitor)
    go(visitor, "History")
    expect(button(visitor, "Export")).to_be_visible()
    upload(visitor, "again.json", download(visitor, "Export").read_bytes())
    expect(leaderboard(visitor)).to_be_visible()
    link = shared_link(visitor, create=True)
    assert link.startswith(f"{public}/?share=")
    other.goto(link)
    expect(leaderboard(other)).to_be_visible()
