"""report.html in headless Chromium."""

import bisect
import csv
import json
import shlex

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

RANGES = "return charts.charts.map(({plot}) => [plot.scales.x.min, plot.scales.x.max])"
# The times that a chart hands to its plot, and the highest and lowest value of one curve from each to the next.
DRAWN = """
const [label] = arguments;
const chart = charts.charts.find(({panel}) => panel.marks.some((mark) => mark.label === label));
const index = chart.panel.marks.findIndex((mark) => mark.label === label);
return [0, 2 * index + 1, 2 * index + 2].map((series) => chart.plot.data[series]);
"""


def plot(browser, index=0):
    element = browser.find_elements(By.CSS_SELECTOR, ".u-over")[index]
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    return element


def point_at(browser, seconds, index=0, height=0.5):
    area = plot(browser, index)
    start, end = view(browser)
    x = ((seconds - start) / (end - start) - 0.5) * area.size["width"]
    return ActionChains(browser, duration=0).move_to_element_with_offset(area, x, (0.5 - height) * area.size["height"])


def view(browser):
    first, *others = browser.execute_script(RANGES)
    assert all(other == first for other in others)
    return first


def zoom(browser, start, end):
    browser.execute_script("charts.setZoom({from: arguments[0], to: arguments[1]})", start, end)


def pinned(browser):
    return browser.execute_script("return charts.pinned?.time")


def text(browser, selector):
    return browser.find_element(By.CSS_SELECTOR, selector).text


def legend(browser, label):
    return browser.find_element(By.XPATH, f"//*[@class='legend']/li[text()='{label}']/*[@class='value']").text


def timeline(folder, start, end):
    with (folder / "o/timeline.csv").open() as file:
        header = next(file).strip().split(",")
        lines = [line for line in file if start <= int(line.partition(",")[0]) < end]
    return {int(row["elapsed_seconds"]): row for row in csv.DictReader(lines, header)}


def drawn(browser, label, moments):
    """The lowest and the highest value that the curve is drawn with at each moment."""
    times, highs, lows = browser.execute_script(DRAWN, label)
    steps = [bisect.bisect_right(times, moment) - 1 for moment in moments]
    return [(lows[step], highs[step]) for step in steps]


def counts(rows, column):
    """A row has the Ready pods that its decision saw, of which a scale-down at once removes some."""
    return [(min(int(row[column]), int(row["desired"])),) * 2 for row in rows.values()]


def assert_explains(browser, hpasim, *arguments):
    expected = json.loads(hpasim("explain", *arguments, "--json").stdout)
    assert expected["outcome"] in text(browser, "#moment h2")
    shown = [entry.text for entry in browser.find_elements(By.CSS_SELECTOR, "#moment dd")]
    assert shown == [link["text"] for link in expected["chain"]]


def test_a_drag_zooms_every_chart_and_the_axis_has_the_date(browser, show, scenarios):
    show("run", scenarios / "flash-sale")
    whole = view(browser)
    point_at(browser, whole[1] / 4).click_and_hold().move_by_offset(150, 0).release().perform()
    start, end = view(browser)
    assert start == pytest.approx(whole[1] / 4, rel=0.02) and end - start < whole[1] / 4
    assert pinned(browser) is None
    date = text(browser, ".toolbar .range").split()[0]
    assert date in browser.execute_script("return charts.charts[0].plot.axes[0]._values[0]")
    browser.find_element(By.XPATH, "//button[text()='Show all']").click()
    assert view(browser) == whole


def test_the_legend_and_the_decision_are_of_the_step_under_the_cursor(browser, show, hpasim, scenarios, tmp_path):
    show("run", scenarios / "flash-sale")
    rows = timeline(tmp_path, 0, float("inf"))
    change = next(time for time, row in rows.items() if row["ready"] != rows[0]["ready"])
    zoom(browser, change - 60, change + 60)
    for time in (change - 15, change):
        # Nearer to the next reconcile than to its own.
        point_at(browser, time + 13).perform()
        assert legend(browser, "Ready").split()[-1] == rows[time]["ready"]
        assert legend(browser, "desired").split()[-1] == rows[time]["desired"]
        assert_explains(browser, hpasim, scenarios / "flash-sale", "--at", time)

    time, row = next((time, row) for time, row in rows.items() if int(row["desired"]) < int(row["ready"]))
    zoom(browser, time - 60, time + 60)
    point_at(browser, time + 7).perform()
    assert legend(browser, "Ready") == f"{row['ready']} → {row['desired']}"


def test_a_click_pins_a_decision(browser, show, hpasim, scenarios):
    show("run", scenarios / "flash-sale")
    zoom(browser, 600, 900)
    point_at(browser, 667).click().perform()
    point_at(browser, 800).perform()
    assert pinned(browser) == 660
    assert_explains(browser, hpasim, scenarios / "flash-sale", "--at", 660)


def test_keys_zoom_pan_and_read(browser, show, hpasim, scenarios):
    show("run", scenarios / "flash-sale")
    _, length = view(browser)
    area = plot(browser)
    area.send_keys("+")
    assert view(browser) == pytest.approx([length / 4, length * 3 / 4], abs=1)
    area.send_keys(Keys.SHIFT, Keys.ARROW_RIGHT)
    assert view(browser) == pytest.approx([length * 3 / 8, length * 7 / 8], abs=2)
    area.send_keys(Keys.ENTER)
    first = pinned(browser)
    area.send_keys(Keys.ARROW_LEFT, Keys.ARROW_LEFT)
    assert_explains(browser, hpasim, scenarios / "flash-sale", "--at", first - 30)
    assert pinned(browser) == first - 30
    area.send_keys(Keys.ESCAPE, "0")
    assert pinned(browser) is None and view(browser) == [0, length]


def touch(browser, *frames):
    """Each frame has the place of every finger, as a share of the first plot's width."""
    box = browser.execute_script("return arguments[0].getBoundingClientRect()", plot(browser))
    for index, shares in enumerate([*frames, []]):
        kind = "touchStart" if index == 0 else "touchMove" if shares else "touchEnd"
        points = [
            {"id": finger, "x": box["left"] + share * box["width"], "y": box["top"] + 50}
            for finger, share in enumerate(shares)
        ]
        browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def test_fingers_zoom_pan_and_read(browser, show, hpasim, scenarios):
    show("run", scenarios / "flash-sale")
    _, length = view(browser)
    touch(browser, [0.4, 0.6], [0.35, 0.65], [0.3, 0.7])
    assert view(browser) == pytest.approx([length / 4, length * 3 / 4], rel=0.02)
    touch(browser, [0.7], [0.6], [0.5])
    assert view(browser) == pytest.approx([length * 0.35, length * 0.85], rel=0.02)
    touch(browser, [0.5])
    assert pinned(browser) == pytest.approx(length * 0.6, rel=0.02)
    assert_explains(browser, hpasim, scenarios / "flash-sale", "--at", pinned(browser))


def test_a_far_maximum_is_named_and_left_off_the_scale(browser, show, scenarios):
    show("run", scenarios / "flash-sale", "--set", "hpa.maxReplicas=5000")
    assert "max 5,000 (off the scale)" in text(browser, "#charts")
    _, highs, _ = browser.execute_script(DRAWN, "desired")
    assert browser.execute_script("return charts.charts[1].plot.scales.y.max") < 1.1 * max(highs)


def test_each_curve_of_tune_explains_its_own_settings(browser, show, scenarios):
    show("tune", scenarios / "kafka")
    for index, settings in enumerate(["today's settings", "the tuned settings"]):
        point_at(browser, view(browser)[1] / 2, index).perform()
        assert f"With {settings}." in text(browser, "#moment")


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
    for selector in ("h1", "#verdict", ".chart h2", "#moment dl"):
        assert name in browser.find_element(By.CSS_SELECTOR, selector).text
    assert browser.find_elements(By.TAG_NAME, "b") == []


def long_noisy_run(scenarios, days, spike_at):
    shapes = [
        {"constant": 25},
        {"daily": {"amplitude": 12}},
        {"noise": {"sigma": 4, "correlationSeconds": 120}},
        {"step": {"atSeconds": spike_at, "size": 900}},
        {"step": {"atSeconds": spike_at + 900, "size": -900}},
    ]
    generate = {"durationSeconds": days * 86_400, "stepSeconds": 60, "series": {"cpu": shapes}}
    return [scenarios / "flapping", "--set", f"trace.generate={json.dumps(generate)}", "--set", "hpa.maxReplicas=400"]


@pytest.mark.parametrize("days", [14, 87])
def test_a_long_noisy_run_is_small_and_true_at_every_zoom(browser, show, hpasim, scenarios, tmp_path, days):
    spike_at = 1_000_020
    arguments = long_noisy_run(scenarios, days, spike_at)
    show("run", *arguments)
    assert (tmp_path / "o/report.html").stat().st_size < 3_000_000
    assert max(browser.execute_script(DRAWN, "demand")[1]) > 900

    # Around the longest overload, everything is exact.
    browser.find_element(By.CSS_SELECTOR, ".overloads a").click()
    start, end = view(browser)
    assert start < spike_at < spike_at + 900 < end < start + 3600
    rows = timeline(tmp_path, start, end)
    for label, column in [("desired", "desired"), ("Ready", "ready")]:
        assert drawn(browser, label, rows) == counts(rows, column)
    for (low, high), row in zip(drawn(browser, "demand", rows), rows.values(), strict=True):
        assert low == high == pytest.approx(float(row["demand_cpu"]), abs=1e-3)
    assert "thinned" not in text(browser, "#charts")
    assert_explains(browser, hpasim, *arguments, "--at", pinned(browser))

    # Elsewhere the counts are exact, and the band of demand holds every value.
    plot(browser).send_keys(Keys.ESCAPE)
    zoom(browser, 300_000, 307_200)
    rows = timeline(tmp_path, 300_000, 307_200)
    assert len({row["desired"] for row in rows.values()}) > 1
    for label, column in [("desired", "desired"), ("Ready", "ready")]:
        assert drawn(browser, label, rows) == counts(rows, column)
    for (low, high), row in zip(drawn(browser, "demand", rows), rows.values(), strict=True):
        assert low - 1e-3 <= float(row["demand_cpu"]) <= high + 1e-3
    assert "thinned" in text(browser, "#charts")

    # No decision stands in for one that was not kept.
    kept = browser.execute_script("return JSON.parse(data.textContent).runs[0].rows.map(([time]) => time)")
    missing = min(rows.keys() - set(kept))
    zoom(browser, missing - 60, missing + 60)
    point_at(browser, missing + 7).perform()
    assert "was not kept" in text(browser, "#moment h2")
    _, *command = shlex.split(text(browser, "#moment pre"))
    explained = json.loads(hpasim(*command, "--json").stdout)
    assert explained["elapsed_seconds"] == missing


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


@pytest.mark.parametrize(
    ("command", "scenario", "code"), [("plan", "peak-event", 1), ("bench", "recipes/eager.yaml", 0)]
)
def test_tables_fit_and_drawings_are_legible_at_1280_pixels(browser, show, scenarios, command, scenario, code):
    laptop = {"width": 1280, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", laptop)
    try:
        show(command, scenarios / scenario, code=code)
        cut_off = "return [...document.querySelectorAll('.scroll')].filter((box) => box.scrollWidth > box.clientWidth)"
        assert browser.execute_script(cut_off) == []
        scales = "return [...document.querySelectorAll('figure svg')].map((svg) => svg.getScreenCTM().a)"
        assert min(browser.execute_script(scales)) > 0.79
        assert "`" not in text(browser, "body")
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
