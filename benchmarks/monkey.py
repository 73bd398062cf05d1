"""Quick random actions on all pages, under CPU load. None may kill the page.

    python -m benchmarks.monkey [--actions 300] [--load 2] [--seed 0]

`--load 0` suits a machine that is busy already.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

from playwright.sync_api import Error

from tests.browser.conftest import running_browser
from tests.servers import running_app

PAGES = ["Compare", "Study", "Route", "History"]
PAUSES = [0, 0, 0.05, 0.1, 0.25, 0.5, 1, 2]  # seconds
PATIENCE = 60_000  # milliseconds, for a page to answer
CONTROLS = ":is(button:enabled, summary, [role=tab], [role=radio], label:has(input[type=checkbox]))"
STOPS = b"name,lat,lon\n" + b"".join(b"S%d,%.3f,%.3f\n" % (i, 50 + i * 7 % 31 / 40, 8 + i / 40) for i in range(30))

# What is wrong with the page, if anything.
TROUBLE = """() => {
  const text = (selector) => document.querySelector(selector)?.innerText;
  const dialog = text("[role=dialog]") ?? "";
  if (/Connection error|Bad message format/.test(dialog)) return `dead page: ${dialog}`;
  if (!document.querySelector("[data-testid=stApp]")) return "dead page: it is blank";
  const exception = text("[data-testid=stException]");
  return exception ? `exception: ${exception}` : "";
}"""
# The script has ended, and has left a heading and, where there are settings, Run.
WHOLE = """document.querySelector("[data-test-script-state=notRunning] h2")
  && (location.pathname === "/history" || document.querySelector(".st-key-run-bar button"))"""


class Monkey:
    """Each action is false if the page offers no such thing at the moment."""

    def __init__(self, page, rng):
        self.page, self.rng = page, rng

    def click(self, controls):
        """As a hand does: where the control is now, whether or not the page is being redrawn."""
        controls = controls.filter(visible=True)
        if count := controls.count():
            control = controls.nth(self.rng.randrange(count))
            control.click(force=True, timeout=2000)
            return control

    def press(self, pattern):
        return self.click(self.page.locator("button:enabled", has_text=re.compile(pattern)))

    def run(self):
        return self.click(self.page.locator(".st-key-run-bar button:enabled"))

    def afresh(self):
        return self.press("Run afresh|Work out how far|Open$|Undo changes")

    def stop(self):
        return self.press("Stop$")

    def tab(self):
        return self.click(self.page.get_by_role("tab"))

    def anything(self):
        return self.click(self.page.locator(f"[data-testid=stMain] {CONTROLS}").filter(has_not_text="Upload"))

    def choose(self):
        return self.click(self.page.get_by_role("combobox")) and self._pick("option")

    def example(self):
        return self.press("Examples") and self._pick("menuitem")

    def sample(self):
        return self.press("^Samples?$")

    def number(self):
        if field := self.click(self.page.locator("input[type=number]")):
            field.fill(str(self.rng.choice([1, 2, 3, 5, 20])), timeout=2000)
            self.page.keyboard.press("Enter")
        return field

    def upload(self):
        if (field := self.page.locator("input[type=file]")).count():
            field.first.set_input_files({"name": "stops.csv", "mimeType": "text/csv", "buffer": STOPS}, timeout=2000)
            return True

    def go(self):
        return self.click(self.page.get_by_role("link", name=self.rng.choice(PAGES)))

    def reload(self):
        self.page.reload()
        self.page.wait_for_function(WHOLE)
        return True

    def _pick(self, role):
        self.page.get_by_role(role).first.wait_for(timeout=2000)
        return self.click(self.page.get_by_role(role))

    def act(self):
        """The name of the action that was made, or None."""
        if (dialog := self.page.locator("[role=dialog], [role=listbox], [role=menu]")).count():
            if self.rng.random() < 0.5 and self.click(dialog.locator(CONTROLS)):
                return "dialog"
            self.page.keyboard.press("Escape")
        (name,) = self.rng.choices(list(WEIGHTS), list(WEIGHTS.values()))
        return name if getattr(self, name)() else None


WEIGHTS = {"run": 16, "afresh": 25, "stop": 6, "tab": 12, "anything": 20, "choose": 8, "example": 3, "sample": 6}
WEIGHTS |= {"number": 5, "upload": 5, "go": 8, "reload": 1}


def explore(page, address, actions, rng):
    """Yields each trouble, with the actions that led to it."""
    errors, made, monkey = [], [], Monkey(page, rng)
    page.set_default_timeout(PATIENCE)
    page.context.route(lambda url: url.startswith("http") and not url.startswith(address), lambda route: route.abort())
    page.on("pageerror", lambda error: errors.append(f"exception: {error}"))
    while len(made) < actions:
        page.goto(address)
        page.wait_for_function(WHOLE)
        trouble, checked = "", time.monotonic()
        while len(made) < actions and not trouble:
            with suppress(Error):  # the control has just left the page
                if name := monkey.act():
                    made.append(f"{name} on {Path(page.url.partition('?')[0][len(address) :]).name or 'compare'}")
                    if len(made) % 25 == 0:
                        print(f"{len(made)} actions made", file=sys.stderr)
                    time.sleep(rng.choice(PAUSES))
            trouble = page.evaluate(TROUBLE) or (errors and errors.pop())
            if not trouble and (time.monotonic() > checked + 10 or len(made) == actions):
                trouble, checked = _unfinished(page), time.monotonic()
        if trouble:
            yield " ".join(trouble.split())[:200], made[-8:]
            errors.clear()
    print("Actions:", dict(Counter(action.split()[-1] for action in made)), dict(Counter(a.split()[0] for a in made)))


def _unfinished(page):
    try:
        page.wait_for_function(WHOLE)
    except Error:
        return page.evaluate(TROUBLE) or "dead page: it never became whole"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--actions", type=int, default=300)
    parser.add_argument("--load", type=int, default=2, help="busy processes to run meanwhile")
    parser.add_argument("--seed", type=int, default=0)
    options, found = parser.parse_args(), Counter()
    with ExitStack() as stack:
        for _ in range(options.load):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"])).kill)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        address = stack.enter_context(running_app(folder))  # which fails at the end if the server logged a traceback
        browser = stack.enter_context(running_browser())
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        for trouble, actions in explore(page, address, options.actions, random.Random(options.seed)):
            print(f"{trouble}\n    after {', '.join(actions)}", flush=True)
            found[trouble.partition(":")[0]] += 1
        print(f"{options.actions} actions: {found['dead page']} dead pages, {found['exception']} exceptions; target 0")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
