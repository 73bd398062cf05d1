import io
from urllib.parse import urlsplit

from PIL import Image
from playwright.sync_api import expect

from tests.browser.steps import button, figure, upload
from tests.servers import PATIENCE
from tspdash.outputs.figures.maps import TILE_SERVER

STOPS = b"name,lat,lon\nA,50,8\nB,50.1,8.2\nC,50.2,8\nD,50.05,7.9\nE,50.15,8.1\n"


def test_the_street_map_asks_only_its_named_server_and_says_when_that_fails(app, browser):
    Image.new("RGB", (256, 256)).save(tile := io.BytesIO(), "png")
    hosts, errors, online = set(), [], False

    def answer(route):
        hosts.add(urlsplit(route.request.url).hostname)
        route.fulfill(body=tile.getvalue(), headers={"Access-Control-Allow-Origin": "*"}) if online else route.abort()

    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE)
        context.route(lambda address: address.startswith("http") and not address.startswith(app), answer)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(f"{app}/route")
        upload(page, "stops.csv", STOPS)
        expect(page.locator(".chart .point").first).to_be_visible()
        assert not hosts
        page.get_by_text("Street map", exact=True).click()
        expect(page.get_by_text(f"The street map did not load from {TILE_SERVER}")).to_be_visible()

        online = True
        button(page, "Run").click()
        expect(figure(page, "Guarantee")).to_have_text("proven optimal")
        # The tiles, the route and its start.
        page.wait_for_function("""() => {
            const plot = document.querySelector(".chart"), { map, traceHash } = plot?._fullLayout?.map._subplot ?? {};
            return map?.getLayer("streets") && map.areTilesLoaded() && Object.keys(traceHash).length === 2;
        }""")
        expect(page.locator(".map-note")).to_have_count(0)
    assert (hosts, errors) == ({TILE_SERVER}, [])
