"""The page of `hpasim explore` in headless Chromium."""

import contextlib
import json
import shlex
from urllib.parse import urlencode

import pytest
from explorer import ROOT, Page, serve
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

SALE = ROOT / "scenarios/flash-sale"
# Holds back each replay, the earlier ones longer, and counts how many are awaited at once.
SLOW_REPLAYS = """
const realFetch = fetch;
let delay = 400;
let awaited = 0;
window.mostAwaited = 0;
window.fetch = async (url) => {
  if (!url.startsWith('/api/replay')) return realFetch(url);
  window.mostAwaited = Math.max(window.mostAwaited, ++awaited);
  delay /= 2;
  await new Promise((resolve) => setTimeout(resolve, 2 * delay));
  return realFetch(url).finally(() => awaited--);
};
"""


@pytest.fixture
def explore(browser):
    """Opens a scenario's page, which must log no error."""
    with contextlib.ExitStack() as servers:
        browser.get_log("browser")
        yield lambda *arguments, **screen: Page(browser, servers.enter_context(serve(*arguments)), **screen)
        browser.get("about:blank")
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert browser.get_log("browser") == []


@pytest.fixture
def assert_equals_run(hpasim):
    def check(page, *arguments):
        expected = json.loads(hpasim("run", *arguments, "--json").stdout)
        shown = page.scores()
        assert {"pod_hours", "overload_seconds", "scale_events"} <= shown.keys()
        names = shown.keys() - {"cost"}
        assert {name: shown[name] for name in names} == pytest.approx({name: expected[name] for name in names})

    return check


def flags(page):
    return [word for change in page.query()["set"] for word in ("--set", change)]


def touch(page, element, *steps):
    """Each step gives where the fingers are, as shares of the element's width."""
    box = page.script("return arguments[0].getBoundingClientRect().toJSON()", element)
    for kind, shares in [("touchStart", steps[0]), *(("touchMove", step) for step in steps[1:]), ("touchEnd", [])]:
        points = [
            {"id": finger, "x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}
            for finger, share in enumerate(shares)
        ]
        page.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def test_typed_settings_give_what_run_gives(explore, assert_equals_run):
    page = explore(SALE)
    assert_equals_run(page, SALE)
    today = page.texts("#scores data")
    page.enter("minReplicas", 9)
    page.control("startupSeconds", "[type=range]").send_keys(Keys.HOME)
    page.enter("startupSeconds", 20)
    assert_equals_run(page, SALE, "--set", "hpa.minReplicas=9", "--set", "pods.startupSeconds=20")
    assert page.texts("#scores .today") == [f"today {text}" for text in today]
    assert page.texts(".changed label") == ["Minimum replicas", "Start-up time"]
    page.control("minReplicas", ".reset").click()
    assert page.query() == {"set": ["pods.startupSeconds=20"]}
    page.click("#reset-settings")
    assert page.texts("#scores data") == today


def test_policies_are_edited(explore, assert_equals_run):
    page = explore(SALE)
    today = page.scores()
    page.control("scaleUp.policies", ".symbol").click()
    page.enter("scaleUp.policies", 2)
    Select(page.control("scaleUp.policies", "select")).select_by_visible_text("Pods")
    policies = '[{"type":"Pods","value":2,"periodSeconds":15}]'
    assert_equals_run(page, SALE, "--set", f"hpa.behavior.scaleUp.policies={policies}")
    assert page.scores() != today


def test_a_quick_drag_ends_on_its_last_value_and_is_one_step_back(browser, explore, assert_equals_run):
    page = explore(SALE)
    today = page.scores()
    page.script(SLOW_REPLAYS)
    drag = ActionChains(browser, duration=0).click_and_hold(page.control("averageUtilization", "[type=range]"))
    for step in [8] * 6 + [-8] * 9:
        drag.move_by_offset(step, 0)
    drag.release().perform()
    last = page.control("averageUtilization", "[type=number]").get_property("value")
    assert flags(page)[1].endswith(f"={last}")
    assert_equals_run(page, SALE, *flags(page))
    assert page.scores() != today
    assert page.script("return mostAwaited") == 1
    browser.back()
    assert page.query() == {} and page.scores() == today


def test_reload_back_and_forward_restore_the_settings_and_the_zoom(browser, explore):
    page = explore(SALE, "--set", "hpa.minReplicas=9")

    def shown():
        return page.scores(), page.texts(".range"), page.control("minReplicas", "[type=number]").get_property("value")

    first = shown()
    page.control("minReplicas", "[type=range]").send_keys(Keys.ARROW_RIGHT)
    second = shown()
    ActionChains(browser).click_and_hold(page.find(".u-over")).move_by_offset(90, 0).release().perform()
    third = shown()
    assert second[2] == "10" and first[0] != second[0] and second[1] != third[1]
    moves = [(browser.refresh, third), (browser.back, second), (browser.back, first), (browser.forward, second)]
    for move, expected in moves:
        move()
        assert shown() == expected


def test_a_refusal_is_explained_at_its_control(browser, explore):
    page = explore(SALE)
    assert page.enter("minReplicas", 61) == "outdated"
    assert "maxReplicas" in page.find(".refused .refusal").text
    assert "not current" in page.find("#problem").text
    assert not page.find("[data-export=command] button").is_enabled()
    browser.refresh()
    assert page.settle() == "outdated"
    assert page.control("minReplicas", "[type=number]").get_property("value") == "61"
    assert page.enter("maxReplicas", 70) == "current"
    assert page.texts(".refused") == [] and page.texts("#problem") == [""]


@pytest.mark.parametrize("kind", ["deploy", "zoneLoss"])
def test_a_disruption_is_added_at_a_moment_and_removed(explore, assert_equals_run, kind):
    page = explore(SALE)
    calm = page.scores()
    page.click(".u-over")
    page.click(f"[data-disruption={kind}]")
    assert page.query()[kind] == page.query()["at"]
    assert abs(int(page.query()[kind][0]) - 2700) <= 30
    assert page.scores() != calm
    assert_equals_run(page, *shlex.split(page.texts("[data-export=command] pre")[0])[2:])
    page.click("#disruptions button")
    assert page.scores() == calm


def test_a_pinned_result_stays_beside_the_next(browser, explore):
    page = explore(SALE)
    page.enter("minReplicas", 9)
    pinned = page.texts("#scores data")
    page.click("#pin")
    page.enter("minReplicas", 2)
    browser.refresh()
    assert page.settle() == "current"
    assert page.texts("#scores .pinned") == [f"pinned {text}" for text in pinned]
    assert "Ready, pinned" in page.texts(".legend li")
    page.click("#restore")
    assert page.texts("#scores data") == pinned
    page.click("#unpin")
    assert page.texts("#scores .pinned") == []


def test_keys_zoom_a_week_to_single_reconciles_and_read_a_decision(explore, hpasim):
    week = ROOT / "scenarios/daily-cycle"
    page = explore(week, "--set", "hpa.minReplicas=7")
    assert page.find(".thinned").is_displayed()
    page.find(".u-over").send_keys("+" * 13, Keys.ARROW_RIGHT)
    page.settle()
    query = page.query()
    assert float(query["to"][0]) - float(query["from"][0]) < 90
    assert not page.find(".thinned").is_displayed()
    explained = hpasim("explain", week, "--set", "hpa.minReplicas=7", "--at", query["at"][0], "--json")
    page.wait_for("document.querySelector('#decision dd')")
    assert page.texts("#decision dd") == [link["text"] for link in json.loads(explained.stdout)["chain"]]


def test_fingers_slide_pinch_and_tap_on_a_phone(browser, explore, assert_equals_run):
    page = explore(SALE, width=390, height=844)
    assert page.script(
        "return [...document.querySelectorAll('html, main, aside')].every((part) => part.scrollWidth <= part.clientWidth)"
    )
    touch(page, page.control("averageUtilization", "[type=range]"), [0.6], [0.5], [0.4], [0.3])
    page.wait_for("location.search.includes('set=')")
    assert_equals_run(page, SALE, *flags(page))
    touch(page, page.find(".u-over"), [0.4, 0.6], [0.3, 0.7], [0.2, 0.8], [0.1, 0.9])
    page.wait_for("location.search.includes('from=')")
    assert float(page.query()["to"][0]) - float(page.query()["from"][0]) == pytest.approx(5400 / 4, rel=0.1)
    touch(page, page.find(".u-over"), [0.5])
    page.wait_for("document.querySelector('#decision dd')")
    browser.back()
    assert page.query().keys() == {"set"}


def test_the_diff_the_patch_and_the_command_are_copied(browser, explore):
    page = explore(SALE)
    browser.execute_cdp_cmd(
        "Browser.grantPermissions", {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}
    )
    page.enter("minReplicas", 9)
    for name, part in {
        "diff": "\n+  minReplicas: 9\n",
        "patch": "minReplicas: 9",
        "command": "hpa.minReplicas=9",
    }.items():
        page.click(f"[data-export={name}] button")
        page.wait_for(f"document.querySelector('[data-export={name}] output').value === 'Copied'")
        assert part in page.script("return navigator.clipboard.readText()")


def test_tune_gives_a_starting_point(explore, assert_equals_run):
    arguments = [ROOT / "scenarios/daily-cycle", "--set", "trace.generate.durationSeconds=86400"]
    page = explore(*arguments)
    page.click("#tune")
    page.wait_for("!document.querySelector('#tune').disabled")
    assert_equals_run(page, *arguments, *flags(page))
    assert "tune" in page.find("#advice").text and page.texts(".changed")


def test_markup_shows_as_text(browser, explore):
    markup = "<img src=x><b>bold"
    page = explore(SALE, "--set", f"description={markup}")
    assert page.texts("#description") == [markup]
    browser.get(f"{browser.current_url}?{urlencode({'set': f'{markup}=1', 'deploy': markup, 'pin': markup})}")
    assert page.settle() == "outdated"
    assert page.texts("#other-settings code") == [f"{markup}=1"]
    assert page.texts("img, b") == []


def test_a_server_that_has_gone_is_reported(browser):
    with serve(SALE) as address:
        page = Page(browser, address)
    assert page.enter("minReplicas", 9) == "outdated"
    assert "hpasim is not answering" in page.find("#problem").text
    browser.get_log("browser")
