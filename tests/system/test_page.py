"""report.html in headless Chromium."""

import json
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

RANGES = "return charts.map((chart) => [chart.scales.x.min, chart.scales.x.max])"


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    quiet = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
    for flag in ["headless", "window-size=1400,1100", *quiet.split(), *(["no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def show(browser, hpasim, tmp_path):
    """Opens a command's page, which must stay quiet and ask for nothing until the test is over."""

    def open_page(*arguments, code=0):
        hpasim(*arguments, "--out", "o", code=code)
        browser.get("about:blank")
        browser.get_log("performance")
        browser.get((tmp_path / "o/report.html").as_uri())

    yield open_page
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
    assert [url for url in urls if not url.startswith("data:")] == [(tmp_path / "o/report.html").as_uri()]


def plot(browser):
    element = browser.find_element(By.CSS_SELECTOR, ".u-over")
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    return element


def test_charts_zoom_together(browser, show, scenarios):
    show("run", scenarios / "flash-sale")
    whole = browser.execute_script(RANGES)
    ActionChains(browser).move_to_element_with_offset(plot(browser), -200, 0).click_and_hold().move_by_offset(
        150, 0
    ).release().perform()
    first, *others = browser.execute_script(RANGES)
    assert others == [first, first] and first[1] - first[0] < (whole[0][1] - whole[0][0]) / 4
    browser.find_element(By.ID, "reset").click()
    assert browser.execute_script(RANGES) == whole


def test_pointing_shows_what_explain_says(browser, show, hpasim, scenarios):
    show("run", scenarios / "flash-sale")
    ActionChains(browser).move_to_element_with_offset(plot(browser), -235, 0).perform()
    elapsed = 15 * browser.execute_script("return charts[0].cursor.idx")
    expected = json.loads(hpasim("explain", scenarios / "flash-sale", "--at", elapsed, "--json").stdout)
    assert expected["outcome"] in browser.find_element(By.CSS_SELECTOR, "#moment h2").text
    shown = [entry.text for entry in browser.find_elements(By.CSS_SELECTOR, "#moment dd")]
    assert shown == [link["text"] for link in expected["chain"]]


def test_a_sweeps_table_sorts(browser, show, scenarios):
    show("sweep", scenarios / "sweep")
    values = "return [...document.querySelectorAll('#beside tbody td:nth-child(3)')].map((cell) => +cell.dataset.value)"
    assert browser.execute_script(values) != sorted(browser.execute_script(values))
    for reverse in (False, True):
        browser.find_element(By.CSS_SELECTOR, "#beside th:nth-child(3) button").click()
        assert browser.execute_script(values) == sorted(browser.execute_script(values), reverse=reverse)


def test_markup_in_a_name_shows_as_text(browser, show, tmp_path):
    name = "</script><b>x"
    metric = {
        "type": "External",
        "external": {"metric": {"name": name}, "target": {"type": "AverageValue", "averageValue": 1}},
    }
    spec = {"scaleTargetRef": {"kind": "Deployment", "name": "web"}, "maxReplicas": 9, "metrics": [metric]}
    hpa = {"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": {"name": name}, "spec": spec}
    (tmp_path / "m.json").write_text(json.dumps(hpa))
    (tmp_path / "t.csv").write_text(f"time,{name}\n0,1\n60,5\n600,5\n")
    show("run", "-f", "m.json", "--trace", "t.csv")
    ActionChains(browser).move_to_element(plot(browser)).perform()
    for selector in ("h1", "#verdict", ".u-title", "#moment dl"):
        assert name in browser.find_element(By.CSS_SELECTOR, selector).text
    assert browser.find_elements(By.TAG_NAME, "b") == []


def test_87_noisy_days_stay_small_and_keep_a_one_minute_peak(browser, show, scenarios, tmp_path):
    spike = [{"step": {"atSeconds": 4_000_020, "size": 900}}, {"step": {"atSeconds": 4_000_080, "size": -900}}]
    shapes = [
        {"constant": 25},
        {"daily": {"amplitude": 12}},
        {"noise": {"sigma": 4, "correlationSeconds": 120}},
        *spike,
    ]
    generate = {"durationSeconds": 87 * 86_400, "stepSeconds": 60, "series": {"cpu": shapes}}
    show(
        "run", scenarios / "flapping", "--set", f"trace.generate={json.dumps(generate)}", "--set", "hpa.maxReplicas=400"
    )
    assert (tmp_path / "o/report.html").stat().st_size < 5_000_000
    assert browser.execute_script("return Math.max(...charts[0].data[2])") > 900


@pytest.mark.parametrize(
    ("command", "scenario", "code"),
    [("tune", "kafka", 0), ("plan", "peak-event", 1), ("bench", "recipes/eager.yaml", 0), ("sweep", "sweep", 0)],
)
def test_fits_a_narrow_dark_screen(browser, show, scenarios, command, scenario, code):
    phone = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    browser.execute_cdp_cmd(
        "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
    )
    try:
        show(command, scenarios / scenario, code=code)
        assert browser.execute_script("return document.documentElement.scrollWidth") <= 390
        assert browser.execute_script("return getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 29)"
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})
