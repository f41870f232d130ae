"""The report in a real browser."""

import shutil

import numpy as np
import pytest

import rima
from rima.report import write_report

NAME = "<b>a</b></title><script>document.body.remove()</script> {{ 7 * 7 }} голос"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the package playwright")
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    program = next(found, None) or pytest.skip("needs Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    made = rima.simulate_larynx(400, (96, 96), tilt_deg=10)
    segmentation = rima.Segmentation.from_masks(made.masks, made.fps)
    segmentation.method = "adaptive"
    segmentation.confidence[[333, 44]] = 0.1, 0.2
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(path, rima.measure_vibration(segmentation), made.video, NAME)
    return path


@pytest.fixture
def page(browser, report):
    """The open report, which must raise no error and ask for nothing but itself."""
    page, faults, asked = browser.new_page(offline=True), [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: asked.append(request.url))
    page.goto(report.as_uri())
    yield page
    page.close()
    assert not faults
    assert [url for url in asked if not url.startswith("data:")] == [report.as_uri()]


def test_everything_is_shown_and_the_name_stays_text(page):
    assert page.inner_text("h1") == NAME
    assert page.inner_text("#f0_hz").split()[2] == "190.0"
    for chart in ("overview", "waveform", "pvg", "gvg", "kymogram"):
        assert page.locator(f"#{chart} svg").bounding_box()["height"] > 100
    assert page.locator("#waveform polyline").count() == 3
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    captions = page.locator("#doubtful figcaption").all_inner_texts()
    assert [caption.partition(":")[0] for caption in captions[:2]] == ["Frame 333", "Frame 44"]


def test_the_player(page):
    shown, cursor = page.locator("#player figure:visible"), page.locator("#pvg .cursor")

    def state():
        frame = int(shown.inner_text().split()[1].rstrip(":"))
        return frame, cursor.evaluate("line => line.getBoundingClientRect().x")

    before = state()
    page.get_by_role("slider").fill("8")
    assert np.subtract(state(), before)[0] == 8
    assert state()[1] > before[1]
    assert shown.locator("img:visible").count() == 2
    page.get_by_role("checkbox").uncheck()
    assert shown.locator("img:visible").count() == 1
    page.get_by_role("button").click()
    page.locator("#player figure").nth(8).wait_for(state="hidden")


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
