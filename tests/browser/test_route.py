from pathlib import Path

from playwright.sync_api import expect

from tests.browser.steps import button, figure, go, press, upload

FILES = Path(__file__).parents[1] / "inputs" / "files"


def test_questions_are_answered_and_rows_corrected_in_the_page(app, page):
    page.goto(f"{app}/route")
    upload(page, "roads.csv", (FILES / "matrix_minus_one.csv").read_bytes())
    expect(button(page, "Run")).to_be_disabled()
    page.get_by_role("button", name="-1 marks a forbidden leg").click()
    expect(page.get_by_text("5 cities in a symmetric distance matrix")).to_be_visible()
    button(page, "Run").click()
    expect(figure(page, "Guarantee")).to_have_text("proven optimal")
    expect(figure(page, "Length")).to_have_text(str(47 + 6 + 60 + 55 + 39))
    expect(page.get_by_text("Approximate layout")).to_be_visible()

    upload(page, "typo.csv", (FILES / "geo_latitude_out_of_range.csv").read_bytes())
    expect(page.locator(".st-key-run-bar")).to_contain_text("latitude 148.208 is outside")
    expect(page.get_by_test_id("stMetric")).to_have_count(0)
    button(page, "View and edit the rows").click()
    cell = page.get_by_role("dialog").get_by_test_id("glide-cell-3-2")
    expect(cell).to_have_text("► 148.208")
    page.get_by_label("Correct row 3, column 2").fill("48.208")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("7 cities")
    button(page, "Done").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_text("7 cities, haversine distances in km")).to_be_visible()
    button(page, "Run").click()
    expect(figure(page, "Length")).to_have_text("9,421.78 km")

    page.reload()
    expect(figure(page, "Length")).to_have_text("9,421.78 km")
    button(page, "View and edit the rows").click()
    expect(cell).to_have_text("48.208")
    grid = page.get_by_role("dialog").locator(".dvn-scroller")
    grid.click(position={"x": 0.55 * grid.bounding_box()["width"], "y": 116})
    expect(cell).to_have_attribute("aria-selected", "true", timeout=10_000)
    page.keyboard.press("Enter")
    page.locator("#portal textarea").fill("north", timeout=20_000)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("'north' is not a latitude")


def test_pasted_rows_are_run_without_leaving_the_field(app, page):
    page.goto(f"{app}/route")
    page.get_by_text("Paste", exact=True).click()
    rows = page.get_by_label("Rows from a spreadsheet")
    rows.fill("name\tx\ty\nA\t0\t0\nB\t3\t4\nC\t3\t0\nD\t0\t4")
    press(page, "Run")
    expect(figure(page, "Length")).to_have_text("14")

    rows.fill("name\tx\ty\nA\t0\t0\nB\t6\tfour\nC\t6\t0\nD\t0\t4")
    rows.blur()
    expect(page.get_by_role("alert")).to_contain_text("four")
    expect(page.get_by_test_id("stMetric")).to_have_count(0)
    rows.fill(rows.input_value().replace("four", "4"))
    press(page, "Run")
    expect(figure(page, "Length")).to_have_text("20")

    rows.press("ControlOrMeta+a")
    rows.press("ControlOrMeta+x")
    rows.blur()
    expect(button(page, "Run")).to_be_disabled()
    rows.press("ControlOrMeta+v")
    expect(page.get_by_role("heading", name="pasted, 4 stops")).to_be_visible()

    go(page, "Compare")
    expect(page.get_by_role("heading", name="Solvers")).to_be_visible()
    button(page, "Reuse pasted (4 cities)").click()
    expect(page.get_by_role("heading", name="pasted, 4 cities")).to_be_visible()
