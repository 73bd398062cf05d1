from playwright.sync_api import expect

from tests.browser.steps import button, figure, go, upload


def test_a_route_comes_back_to_its_own_page_by_a_link_and_from_history(app, new_page):
    owner, driver = new_page(), new_page()
    owner.goto(f"{app}/route")
    upload(owner, "stops.csv", b"name,x,y\nA,0,0\nB,3,4\nC,3,0\nD,0,4")
    button(owner, "Run").click()
    expect(figure(owner, "Guarantee")).to_have_text("proven optimal")
    button(owner, "Share").click()
    button(owner, "Create link").click()
    driver.goto(owner.locator("code", has_text="share=").inner_text())
    expect(figure(driver, "Length")).to_have_text("14")

    owner.keyboard.press("Escape")
    owner.get_by_text("Open path").click()
    expect(figure(owner, "Length")).to_have_count(0)
    go(owner, "History")
    button(owner, "Open").click()
    button(owner, "Edit in Route").click()
    expect(owner.get_by_role("radio", name="Round trip")).to_be_checked()
    expect(figure(owner, "Length")).to_have_text("14")
