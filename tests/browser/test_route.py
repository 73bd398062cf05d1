import csv
import io
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.steps import button, download
from tspdash.inputs import read

FILES = Path(__file__).parents[1] / "inputs" / "files"


def upload(page, name, data):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})


def choose(page, label, option):
    page.get_by_role("combobox", name=label).fill(option)
    page.get_by_role("option", name=option).first.click()


def figure(page, label):
    return page.get_by_test_id("stMetric").filter(has_text=label).get_by_test_id("stMetricValue")


def run(page):
    button(page, "Run").click()


def test_a_planner_gets_2000_stops_back_in_order(app, page):
    points = np.random.default_rng(0).uniform((48, 8), (52, 13), (2000, 2))
    rows = [f"Kunde {n};{lat:.5f};{lon:.5f};{n:05}".replace(".", ",") for n, (lat, lon) in enumerate(points)]
    rows[7] = rows[7].replace("Kunde 7", "=Köln")
    data = "\r\n".join(["Name;Breitengrad;Längengrad;PLZ", *rows]).encode()
    page.goto(f"{app}/route")
    upload(page, "kunden.csv", data)
    expect(page.get_by_text("2,000 cities, haversine distances in km")).to_be_visible()
    expect(page.get_by_text("straight lines, not roads")).to_be_visible()
    choose(page, "Start", "Kunde 1234")
    expect(page.locator(".js-plotly-plot").get_by_text("Start")).to_be_visible()
    run(page)
    expect(figure(page, "Guarantee")).to_contain_text("at most")

    route = list(csv.DictReader(io.StringIO(download(page, "CSV").read_text("utf-8-sig"))))
    tour = [int(row["PLZ"]) for row in route]
    assert (tour[0], sorted(tour)) == (1234, list(range(2000)))
    assert (route[tour.index(7)]["Name"], route[tour.index(7)]["PLZ"]) == ("'=Köln", "00007")
    length = read(data, "kunden.csv").length(tour)
    assert float(route[-1]["running_total_km"]) == pytest.approx(length)
    assert float(figure(page, "Length").inner_text().removesuffix(" km").replace(",", "")) == pytest.approx(
        length, abs=0.01
    )
    assert float(figure(page, "Guarantee").inner_text().split()[2].rstrip("%")) < 2

    page.reload()
    expect(figure(page, "Guarantee")).to_contain_text("at most")


def test_questions_are_answered_and_rows_corrected_in_the_page(app, page):
    page.goto(f"{app}/route")
    upload(page, "roads.csv", (FILES / "matrix_minus_one.csv").read_bytes())
    expect(button(page, "Run")).to_be_disabled()
    page.get_by_role("button", name="-1 marks a forbidden leg").click()
    expect(page.get_by_text("5 cities in a symmetric distance matrix")).to_be_visible()
    run(page)
    expect(figure(page, "Guarantee")).to_have_text("proven optimal")
    expect(figure(page, "Length")).to_have_text(str(47 + 6 + 60 + 55 + 39))
    expect(page.get_by_text("Approximate layout")).to_be_visible()

    upload(page, "typo.csv", (FILES / "geo_latitude_out_of_range.csv").read_bytes())
    expect(page.get_by_text("latitude 148.208 is outside")).to_be_visible()
    expect(page.get_by_test_id("stMetric")).to_have_count(0)
    page.get_by_text("View and edit the rows").click()
    expect(page.get_by_test_id("glide-cell-3-2")).to_have_text("148.208")
    page.wait_for_timeout(600)  # the grid is a canvas, and slides into place
    grid = page.get_by_test_id("data-grid-canvas").bounding_box()
    page.mouse.click(grid["x"] + 0.6 * grid["width"], grid["y"] + 116)
    expect(page.get_by_test_id("glide-cell-3-2")).to_have_attribute("aria-selected", "true", timeout=10_000)
    page.keyboard.press("Enter")
    page.locator("#portal textarea").fill("48.208", timeout=20_000)
    page.keyboard.press("Enter")
    expect(page.get_by_text("7 cities, haversine distances in km")).to_be_visible()
    run(page)
    expect(figure(page, "Length")).to_have_text("9,421.78 km")
