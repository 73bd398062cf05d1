"""The page, as a visitor feels it in Chromium.

`python -m benchmarks.pages` times a server's first minute. The rest is the part of `benchmarks.features` that goes
through the page.
"""

import argparse
import math
import os
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from tests.browser.conftest import running_browser
from tests.browser.steps import button, download, fill
from tests.servers import running_app
from tspdash.outputs.routes import ROUTE_FORMATS
from tspdash.runs.rehearsal import compile_everything

IDLE = "document.querySelector('[data-test-script-state=notRunning]')"
RESULT = "document.querySelector('.verdict') && document.querySelector('[class*=-tour-] .main-svg')"
PLAYER = "[...document.querySelectorAll('[class*=-player] *')].some(each => each.shadowRoot?.querySelector('canvas'))"

# Timed inside the page, from a click until the condition holds and that has been painted. Looking at every frame
# would keep the browser making frames, on the cores that the solvers need.
CLICK_UNTIL = """async (element, condition) => {
  const frame = () => new Promise(requestAnimationFrame), holds = new Function(`return ${condition}`);
  const began = performance.now();
  element.click();
  while (!holds() && performance.now() - began < 60_000) await new Promise((look) => setTimeout(look, 10));
  if (!holds()) throw new Error(`Never came true: ${condition}`);
  await frame();
  return (performance.now() - began) / 1000;
}"""
FRAMES_A_SECOND = """async (play) => {
  const slider = play.parentElement.querySelector("input"), seen = new Set(), began = performance.now();
  play.click();
  while (play.textContent === "Pause") seen.add(slider.value) && (await new Promise(requestAnimationFrame));
  return (1000 * seen.size) / (performance.now() - began);
}"""


def click(control, until):
    return control.evaluate(CLICK_UNTIL, until)


def until(page, condition, action=lambda: None):
    began = time.perf_counter()
    action()
    page.wait_for_function(condition)
    return time.perf_counter() - began


def has(selector):
    return f"document.querySelector('{selector}')"


def says(text):
    return f"document.body.textContent.includes('{text}')"


def tab(page, name, shown):
    return click(page.get_by_role("tab", name=name), shown)


def saved(page, label):
    return until(page, "true", partial(download, page, label))


def choose(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).fill(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def settle(page):
    page.wait_for_timeout(100)
    page.wait_for_function(IDLE)


def visit(browser, address, ready=".chart .point"):
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: print(error.stack, file=sys.stderr))
    page.goto(address, wait_until="commit")
    page.wait_for_function(has(ready))
    return page, page.evaluate("performance.now() / 1000")


def comparison(app, cities, solvers, runs, seconds):
    return f"{app}/?cities={cities}&solver={'&solver='.join(solvers)}&seconds={seconds}&runs={runs}"


def widget(page):
    entry, shown, waits = page.locator("summary", has_text="Hill climbing"), says("Duplicate"), []
    for condition in [shown, f"!{shown}"] * 3:
        waits.append(click(entry, condition))
        settle(page)
    return statistics.median(waits[::2])


def other_axis(page):
    return click(page.get_by_role("radio", name="Evaluations"), f"{has('.xtitle')}.textContent == 'Evaluations'")


def against_targets(browser, app, seed):
    page, seconds = visit(browser, app)
    yield "First page, on a server just started", seconds, 1.5
    time.sleep(3)  # a visitor reads the page, while the server loads the solvers
    yield "The default comparison, from Run to the leaderboard", click(button(page, "Run"), has(".verdict")), 2
    fill(page, "Runs", 1000)
    page.wait_for_function(says("3,000 runs"))
    click(button(page, "Run"), says("runs done"))
    time.sleep(1)
    yield "Stop answers", click(button(page, "Stop"), f"!{says('runs done')}"), 0.3
    page.close()

    # A circle's optimum is known, so no bound is being worked out in the background.
    page, seconds = visit(browser, comparison(app, f"circle:200:{seed}", ("anneal", "climb", "ants"), 1, 0.2))
    yield "First page, for the next visitor", seconds, 1.5
    click(button(page, "Run"), RESULT)
    tab(page, "Replay", PLAYER)
    yield "Replay of 3 solvers on 200 cities", button(page, "Play").evaluate(FRAMES_A_SECOND), 30, "frames a second"
    page.close()

    page, seconds = visit(browser, comparison(app, f"uniform:100000:{seed}", ("climb", "lk"), 1, 1))
    yield "100,000 cities: first page", seconds, None
    yield "100,000 cities: two runs of 1 s, from Run to the maps", click(button(page, "Run"), RESULT), None
    time.sleep(1)
    yield "100,000 cities: a widget answers", widget(page), None
    page.close()


def through_page(browser, app, case):
    yield from route_page(browser, app, case)
    yield from compare_page(browser, app, case)


def route_page(browser, app, case):
    page, _ = visit(browser, f"{app}/route", "input[type=file]")
    for kind, path in reversed(case.files.items()):  # ends with the plain stops
        upload = partial(page.locator("input[type=file]").set_input_files, path)
        yield f"Read: {kind}", until(page, f"{says(path.stem + ', ')} && {IDLE} && {has('.chart .point')}", upload)
    for problem, options in case.problems.items():
        if "metric" in options:
            choose(page, "Metric", options["metric"].title())
        elif "open" in options:
            page.get_by_text("Open path", exact=True).click()
        else:
            typed = page.get_by_role("textbox", name="Start").count()  # a menu would be too long
            for end, name in options.items():
                (fill if typed else choose)(page, end.title(), name)
        page.wait_for_function(f"{says('Check that the stops')} && {IDLE}")
        settle(page)
        yield f"First route: {problem}", click(button(page, "Run"), says("Saving on"))
        page.evaluate("[...document.querySelectorAll('button')].find(each => /Stop$/.test(each.innerText))?.click()")
        page.wait_for_function(says("TSPLIB tour"))
    for form in ROUTE_FORMATS.values():
        yield f"Route file: {form.title}", saved(page, form.title)
    page.close()


def compare_page(browser, app, case):
    page, seconds = visit(browser, comparison(app, case.generated, case.solvers, case.runs, case.seconds))
    yield "Generate", seconds
    yield "Compare", click(button(page, "Run"), RESULT)
    yield "Lower bound", until(page, f"!{says('Working out')} && {IDLE}")
    time.sleep(0.5)
    yield "Widget: open a solver's parameters", widget(page)
    yield "Figures", other_axis(page)
    yield "Statistics", tab(page, "Statistics", says("Holm"))
    yield "Replay", tab(page, "Replay", PLAYER)
    tab(page, "Export", f"{says('Download report')} && {IDLE}")
    for feature, label in ("table", "CSV"), ("experiment", "Download experiment"), ("report", "Download report"):
        yield f"Export: {feature}", saved(page, label)
    click(page.get_by_role("link", name="History").first, f"{says('Rename')} && {IDLE}")
    yield "History: open", click(button(page, "Open").first, RESULT)
    page.close()


@contextmanager
def new_server(**environment):
    with tempfile.TemporaryDirectory() as folder, running_app(Path(folder), **environment) as app:
        yield app


def warm_start(browser):
    """With the kernels on disk."""
    began = time.perf_counter()
    with new_server() as app:
        yield "Starting the server", time.perf_counter() - began, None
        page, seconds = visit(browser, app)
        yield "First page, on a server just started", seconds, 1.5
        time.sleep(3)  # a visitor reads the page, while the server loads the solvers
        yield "The default comparison, from Run to the leaderboard", click(button(page, "Run"), has(".verdict")), 2
        page.wait_for_function(f"!{says('Working out')} && {IDLE}")
        page.close()
        page, seconds = visit(browser, app)
        yield "First page, for the next visitor", seconds, 1.5
        page.close()


def cold_start(browser):
    """With nothing compiled. The race is ready when the last of the kernels that it uses is on disk."""
    with tempfile.TemporaryDirectory() as cache:

        def last_compiled():
            return max((file.stat().st_mtime for file in Path(cache).rglob("*.nbc")), default=math.inf)

        began = time.time()
        with new_server(NUMBA_CACHE_DIR=cache, TSPDASH_PRECOMPILE="0") as app:
            page, seconds = visit(browser, app)
            yield "Nothing compiled: first page", seconds, None
            while time.time() < last_compiled() + 8:
                time.sleep(0.5)
            yield "Nothing compiled: from starting the server until the race is ready", last_compiled() - began, 6
            yield "Nothing compiled: then from Run to the leaderboard", click(button(page, "Run"), has(".verdict")), 2
            page.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="of which the median is shown")
    parser.add_argument("--only", choices=["warm", "cold"])
    parser.add_argument("--streamlit", action="store_true", help="start with `streamlit run`, not `tspdash app`")
    options, figures = parser.parse_args(), defaultdict(list)
    os.environ["TSPDASH_PROGRAM"] = "" if options.streamlit else str(Path(sys.executable).with_name("tspdash"))
    parts = [part for name, part in [("warm", warm_start), ("cold", cold_start)] if options.only in (None, name)]
    if warm_start in parts:
        compile_everything()
    with running_browser() as browser:
        for part in parts * options.repeats:
            for what, seconds, target in part(browser):
                figures[what, target].append(seconds)
    for (what, target), times in figures.items():
        wanted = f"; target {target} s" if target else ""
        print(f"{what}: {statistics.median(times):.2f} s ({min(times):.2f} to {max(times):.2f}){wanted}")


if __name__ == "__main__":
    main()
