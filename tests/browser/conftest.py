"""The browsers that all browser tests share. Each page is a new visitor."""

import os
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import count
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.profiles import CHROMIUM, LIGHTEST, QUIET, SCREEN, Profile
from tests.servers import PATIENCE

expect.set_options(timeout=PATIENCE)


@contextmanager
def running_browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture(scope="session")
def profile(tmp_path_factory):
    """Gives the browser of a test's first, second or later visitor."""
    if LIGHTEST is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("browser tests need Chromium on PATH")
    with sync_playwright() as playwright:
        yield cache(lambda number: Profile(playwright, tmp_path_factory.mktemp("profile")))


@pytest.fixture(scope="session")
def browser(profile):
    return profile(0).context.browser


@pytest.fixture
def new_page(profile, browser):
    """Opens a page for a new visitor. A request beyond the app, a script error or a crashed page fails the test."""
    pages, problems, numbers = [], [], count()

    def note_request(request):
        parts = urlsplit(request.url)
        if parts.scheme in ("http", "https") and parts.hostname != "localhost":
            problems.append(f"request to {request.url}")

    def open_page(color_scheme=None, **options):
        if options:
            context = visits.enter_context(browser.new_context(**SCREEN | options))
        else:
            shared = profile(next(numbers))
            visits.callback(shared.forget_visitor)
            context = shared.context
        context.set_default_timeout(PATIENCE)
        context.on("request", note_request)
        visits.callback(context.remove_listener, "request", note_request)
        page = context.new_page()
        page.emulate_media(color_scheme=color_scheme)
        page.on("pageerror", lambda error: problems.append(f"script error: {error}"))
        pages.append(page)
        return page

    with ExitStack() as visits:
        yield open_page
        for page in pages:
            if not page.is_closed():
                problems += page.get_by_test_id("stException").all_inner_texts()
    assert not problems


@pytest.fixture
def page(new_page):
    return new_page()
