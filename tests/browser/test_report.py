from playwright.sync_api import expect

from tests.fakes import cities, experiment_on
from tspdash.outputs.report import report


def test_the_report_draws_offline_shows_names_as_text_and_saves_figures(page, tmp_path):
    name = "<img src=http://localhost:1/x>**b**"
    experiment = experiment_on([[[5, 6], [7, 8]]] * 2, [cities(0, name=name), cities(1)])
    (tmp_path / "report.html").write_text(report(experiment), "utf-8")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_role("heading", level=1)).to_contain_text(name)
    for plot in page.locator(".plot").all():
        expect(plot.locator(".trace path").first).to_be_attached()
    assert len(requests) == 1
    for format, start in (("SVG", b"<svg"), ("PNG", b"\x89PNG")):
        with page.expect_download() as saved:
            page.get_by_role("button", name=format).first.click()
        assert saved.value.path().read_bytes().startswith(start)
