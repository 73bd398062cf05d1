"""The Compare page as a visitor feels it, in Chromium: python -m benchmarks.pages [CITIES...]

Needs the `dev` extra and Chromium on PATH. Run it twice if the kernels have yet to be compiled.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.browser.conftest import running_app, running_browser
from tests.browser.steps import button, fill

CITIES = ["uniform:50:3", "clustered:200:3", "clustered:2000:3", "uniform:20000:3", "uniform:100000:3"]
RESULT = "document.querySelector('.verdict') && document.querySelectorAll('[class*=-tour-] .main-svg').length > 2"
PLAYER = "[...document.querySelectorAll('[class*=-player] *')].some(each => each.shadowRoot?.querySelector('canvas'))"

# Timed inside the page, from a click until the condition holds and that has been painted.
CLICK_UNTIL = """async (element, condition) => {
  const frame = () => new Promise(requestAnimationFrame), holds = new Function(`return ${condition}`);
  const began = performance.now();
  element.click();
  while (!holds() && performance.now() - began < 120_000) await frame();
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


def report(what, value, unit="s"):
    print(f"  {what:<44}{value:>8.2f} {unit}", flush=True)


def click(control, until):
    return control.evaluate(CLICK_UNTIL, until)


def has(selector):
    return f"document.querySelector('{selector}')"


def says(text):
    return f"document.body.textContent.includes('{text}')"


def visit(browser, address):
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(120_000)
    page.goto(address, wait_until="commit")
    page.wait_for_function(has(".chart .point"))
    return page, page.evaluate("performance.now() / 1000")


def settle(page):
    """Until the bound has been found, and with it a core is free again."""
    time.sleep(1)
    page.wait_for_function(f"!{says('Working out')}")
    time.sleep(1)


def default_comparison(browser, app):
    print("The default comparison")
    page, seconds = visit(browser, app)
    report("first page, on a server just started", seconds)
    time.sleep(4)
    page.close()
    page, seconds = visit(browser, app)
    report("first page, for the next visitor", seconds)
    report("Run to the leaderboard", click(button(page, "Run"), has(".verdict")))
    fill(page, "Runs", 1000)
    page.wait_for_function(says("3,000 runs"))
    click(button(page, "Run"), says("runs done"))
    time.sleep(2)
    report("Stop to the leaderboard", click(button(page, "Stop"), has(".verdict")))
    page.close()


def comparison(browser, app, cities):
    print(cities)
    page, seconds = visit(browser, f"{app}/?cities={cities}&solver=anneal&solver=climb&solver=ants&seconds=0.5&runs=2")
    report("first page", seconds)
    report("Run (3 CPU seconds) to leaderboard and maps", click(button(page, "Run"), RESULT))
    settle(page)
    entry, shown = page.locator("summary", has_text="Hill climbing"), says("Duplicate")
    waits = []
    for condition in [shown, f"!{shown}"] * 3:
        waits.append(click(entry, condition))
        time.sleep(0.7)
    report("opening a solver's parameters (median)", statistics.median(waits[::2]))
    axis = page.get_by_role("radio", name="Evaluations")
    report("switching the chart's axis", click(axis, f"{has('.xtitle')}.textContent == 'Evaluations'"))
    report("opening Statistics", click(page.get_by_role("tab", name="Statistics"), says("Holm")))
    report("opening Replay (1.5 CPU seconds of runs)", click(page.get_by_role("tab", name="Replay"), PLAYER))
    report("replay", button(page, "Play").evaluate(FRAMES_A_SECOND), "frames a second")
    page.close()


def main():
    with tempfile.TemporaryDirectory() as folder, running_browser() as browser, running_app(Path(folder)) as app:
        default_comparison(browser, app)
        for cities in sys.argv[1:] or CITIES:
            comparison(browser, app, cities)


if __name__ == "__main__":
    main()
