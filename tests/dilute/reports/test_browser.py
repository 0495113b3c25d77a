"""The report as Chromium shows it."""

import os
import shutil

import pytest
from selenium import webdriver

from dilute.reports.page import Requirement, render_report
from tests.audited import audit_of, hiding_of

HEADING, DECISION = "<h1 id=injected>job</h1>", '"><img id=injected src=x>'
SCRIPT, STYLE = "<script>document.title='ran'</script>", "</style><!-- &amp; {{ 7 * 7 }}"
LONG = "unbroken" * 30
STEP = "left out <b id=injected>name</b>: an identifier"
FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium, chromedriver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and chromedriver):
        (pytest.fail if "CI" in os.environ else pytest.skip)("needs chromium and chromedriver")
    folder = tmp_path_factory.mktemp("browser")
    (folder / "report.html").write_text(awkward_report(), encoding="utf-8")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in (*FLAGS, f"--user-data-dir={folder / 'profile'}"):
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium refuses to start as root without it
    with webdriver.Chrome(options, webdriver.ChromeService(chromedriver)) as driver:
        driver.get((folder / "report.html").as_uri())
        driver.execute_script("document.querySelectorAll('details').forEach(d => d.open = true)")
        yield driver


def awkward_report():
    jobs = [SCRIPT] * 20 + [STYLE] * 20
    original = {HEADING: jobs, LONG: [LONG, "Zoë"] * 20, DECISION: ["<i>"] * 20 + ["</i>"] * 20}
    released = {
        HEADING: [{SCRIPT, STYLE}, *jobs[1:-1], {SCRIPT, STYLE}],
        LONG: [{LONG, "Zoë"}] * 40,
    }
    audit = audit_of(hiding_of(original, released), budget=99, steps=(STEP,), quasi=[HEADING, LONG])
    files, asked = {HEADING + LONG: b""}, [Requirement(SCRIPT + LONG, STYLE, True)]
    return render_report(audit, files=files, requirements=asked)


def text_of(browser, selector):
    return browser.find_element("css selector", selector).text


def test_values_that_look_like_markup_stay_text(browser):
    assert browser.title == "Private: release report"
    assert browser.find_elements("css selector", "#injected, script, img") == []
    assert all(text in text_of(browser, "#rules") for text in (HEADING, DECISION, SCRIPT, STYLE))
    assert all(text in text_of(browser, "#sample") for text in (HEADING, SCRIPT, STYLE, "Zoë"))
    assert all(
        HEADING in text_of(browser, part) for part in ("#map", "#guessing", "#people", "#record")
    )
    assert DECISION in text_of(browser, "#verdict")
    assert STEP in text_of(browser, "#preparation")


def test_the_page_is_marked_private_and_loads_nothing(browser):
    assert text_of(browser, "body").startswith("PRIVATE.")
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


@pytest.mark.parametrize("width", [360, 1200])
def test_long_values_do_not_widen_the_page(browser, width):
    screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
