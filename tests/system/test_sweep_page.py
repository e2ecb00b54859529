"""The pages of sweep and tune in headless Chromium."""

import csv
import json
import shlex
import shutil

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait


TARGET = "hpa.metrics[0].resource.target.averageUtilization"
VARY = ["--vary", "hpa.minReplicas=2,12,30", "--vary", f"{TARGET}=40,55,90"]


@pytest.fixture
def shop(scenarios, tmp_path):
    """A scenario at a relative path that needs quoting."""
    shutil.copytree(scenarios / "flash-sale", tmp_path / "Bob's shop")
    return "Bob's shop"


@pytest.fixture
def sweep(show, shop):
    show("sweep", shop, *VARY, "--set", "objectives.overload_share=0.02", "--from", "60", "--svg")


def find(browser, selector):
    element = browser.find_element(By.CSS_SELECTOR, selector)
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    return element


def command(browser):
    return shlex.split(browser.find_element(By.ID, "choice-command").text)


def chosen(browser):
    """Each setting and score of the chosen configuration, by name."""
    rows = "[...document.querySelectorAll('#choice tr')]"
    return dict(
        browser.execute_script(f"return {rows}.map(({{cells}}) => [cells[0].textContent, cells[1].textContent])")
    )


def settings(browser):
    shown = chosen(browser)
    return shown["minReplicas"], shown["target"]


def read_rows(tmp_path):
    with (tmp_path / "o/sweep.csv").open() as file:
        return {(row["hpa.minReplicas"], row[TARGET]): row for row in csv.DictReader(file)}


def front(tmp_path):
    rows = read_rows(tmp_path)
    return sorted((key for key in rows if rows[key]["pareto"] == "true"), key=lambda key: float(rows[key]["cost"]))


def replay(hpasim, words):
    assert words[:2] == ["hpasim", "explore"]
    return json.loads(hpasim("run", *words[2:], "--set", "objectives=null", "--json", "--out", "again").stdout)


def test_it_states_the_objectives_and_today(browser, sweep):
    text = browser.find_element(By.ID, "sweep").text
    assert "Objectives: overload_share at most 2%." in text
    assert "Today's settings are minReplicas 4, target 70." in text
    assert "% of the time. That misses the objectives" in text


@pytest.mark.parametrize("table", ["body > .table", "#beside"])
def test_a_row_gives_a_command_that_repeats_it(browser, sweep, shop, hpasim, tmp_path, table):
    find(browser, f"{table} th:last-child button").click()
    row = find(browser, f"{table} tbody tr:nth-child(2)")
    row.click()
    minimum, target = (cell.text for cell in row.find_elements(By.TAG_NAME, "td")[-2:])
    assert settings(browser) == (minimum, target)
    typed = [shop, "--from", "60", "--set", "objectives.overload_share=0.02"]
    assert command(browser)[2:] == [*typed, "--set", f"hpa.minReplicas={minimum}", "--set", f"{TARGET}={target}"]
    expected = read_rows(tmp_path)[minimum, target]
    assert replay(hpasim, command(browser))["pod_hours"] == pytest.approx(float(expected["pod_hours"]))
    assert float(chosen(browser)["pod-hours"]) == pytest.approx(float(expected["pod_hours"]), rel=0.005)
    assert str(tmp_path) not in browser.page_source


def test_the_mouse_previews_and_a_click_chooses(browser, sweep, tmp_path):
    before = settings(browser)
    cheapest = find(browser, "#scatter circle.front")
    ActionChains(browser).move_to_element(cheapest).perform()
    assert settings(browser) == front(tmp_path)[0] != before
    away = browser.find_element(By.ID, "scatter-hint")
    ActionChains(browser).move_to_element(away).perform()
    assert settings(browser) == before
    ActionChains(browser).click(cheapest).move_to_element(away).perform()
    assert settings(browser) == front(tmp_path)[0]
    marked = browser.find_elements(By.CSS_SELECTOR, "tr[aria-current] td")
    assert tuple(cell.get_attribute("textContent") for cell in marked[-2:]) == front(tmp_path)[0]


def test_a_finger_chooses(browser, sweep, tmp_path):
    box = browser.execute_script("return arguments[0].getBoundingClientRect()", find(browser, "#scatter circle.front"))
    touch = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [touch]})
    browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    WebDriverWait(browser, 5).until(lambda _: settings(browser) == front(tmp_path)[0])


def test_keys_reach_every_point_and_follow_the_front(browser, sweep, tmp_path):
    scatter = find(browser, "#scatter")

    def walk(key, steps):
        seen = []
        for press in [Keys.HOME, *[key] * (steps - 1)]:
            scatter.send_keys(press)
            seen.append(settings(browser))
        return seen

    assert sorted(walk(Keys.ARROW_RIGHT, 9)) == sorted(read_rows(tmp_path))
    assert walk(Keys.ARROW_DOWN, len(front(tmp_path))) == front(tmp_path)
    find(browser, "#beside tbody tr").send_keys(Keys.ARROW_DOWN)
    cells = browser.find_elements(By.CSS_SELECTOR, "#beside tbody tr:nth-child(2) td")
    assert settings(browser) == tuple(cell.text for cell in cells[-2:])


def test_a_curve_never_shows_anothers_decision(browser, sweep, hpasim, tmp_path):
    def pinned(run):
        browser.execute_script(f"location.hash = '#from=0&to=3000&at=900&run={run}'")
        WebDriverWait(browser, 5).until(lambda _: ("today" in find(browser, "#moment").text) == (run == 0))
        return find(browser, "#moment")

    assert pinned(0).find_elements(By.TAG_NAME, "dd")
    other = pinned(1)
    assert not other.find_elements(By.TAG_NAME, "dd")
    words = shlex.split(other.find_element(By.TAG_NAME, "pre").text)
    minimum, target = front(tmp_path)[0]
    assert words[-6:-2] == ["--set", f"hpa.minReplicas={minimum}", "--set", f"{TARGET}={target}"]
    assert json.loads(hpasim(*words[1:], "--json").stdout)["outcome"]


def test_the_button_copies_the_command(browser, sweep):
    find(browser, "#choice-copy").click()
    WebDriverWait(browser, 5).until(lambda _: browser.find_element(By.ID, "choice-copied").text == "Copied.")
    field = browser.execute_script("return document.body.appendChild(document.createElement('textarea'))")
    field.send_keys(Keys.CONTROL, "v")
    assert shlex.split(field.get_property("value")) == command(browser)


def test_the_command_can_vary_a_disruption_that_a_flag_added(browser, show, shop, hpasim, tmp_path):
    show("sweep", shop, "--disrupt", "podLoss@900,share=0.2", "--vary", "disruptions[0].podLoss.share=0.9")
    find(browser, "tr.choosable").click()
    (entry,) = json.loads((tmp_path / "o/summary.json").read_text())["front"]
    assert replay(hpasim, command(browser))["pod_hours"] == entry["scores"]["pod_hours"]


def test_a_large_sweep_is_thinned_but_keeps_its_front(browser, show, shop, tmp_path):
    show("sweep", shop, "--vary", "hpa.minReplicas={from: 1, to: 60}", "--vary", f"{TARGET}={{from: 20, to: 99}}")
    drawn = len(browser.find_elements(By.CSS_SELECTOR, "#scatter circle:is(.other, .meets)"))
    assert drawn < 2400
    assert f"{drawn:,} of the 4,800 configurations are drawn" in browser.find_element(By.ID, "scatter-hint").text
    assert len(browser.find_elements(By.CSS_SELECTOR, "#scatter circle.front")) == len(front(tmp_path))


def test_the_tune_page_has_the_patch_the_confidence_and_no_local_path(browser, hpasim, shop, tmp_path):
    hpasim("tune", tmp_path / shop, "--out", tmp_path / "o")
    browser.get((tmp_path / "o/report.html").as_uri())
    text = browser.find_element(By.TAG_NAME, "body").text
    assert (tmp_path / "o/patch.yaml").read_text().strip() in text
    assert "--patch-file patch.yaml" in text
    assert "Confidence is low" in text
    assert str(tmp_path) not in browser.page_source
