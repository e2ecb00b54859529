"""The controls that `hpasim explore` has for a scenario with `serving`."""

import json

import pytest
from explorer import ROOT, Page, serve

LOOP = ROOT / "scenarios/crash-loop"
STORM = ROOT / "scenarios/retry-storm"


def test_a_patient_probe_ends_the_restarts_and_is_not_lost_from_the_diff(browser, hpasim):
    with serve(LOOP) as address:
        page = Page(browser, address)
        assert page.scores()["restarts"] > 0
        page.enter("livenessProbe.failureThreshold", 60)
        expected = json.loads(hpasim("run", LOOP / "cured.yaml", "--json").stdout)
        assert page.scores()["restarts"] == 0
        assert page.scores()["failed_share"] == pytest.approx(expected["failed_share"])
        text = page.texts("body")[0]
        assert "failureThreshold: 60" in text or "leaves out the changed livenessProbe" in text


def test_a_limit_on_waiting_can_be_set_and_taken_away(browser):
    with serve(STORM) as address:
        page = Page(browser, address)
        box = page.control("maxWaiting", "[type=number]")
        assert box.get_property("value") == ""
        page.enter("maxWaiting", 10)
        assert page.scores()["failed_share"] < 0.02
        assert "leaves out the timeout, the retries and the waiting places" in page.texts("body")[0]
        page.control("maxWaiting", ".reset").click()
        assert page.scores()["failed_share"] > 0.5
        assert box.get_property("value") == ""


def test_retries_and_the_timeout_give_what_run_gives(browser, hpasim):
    with serve(STORM) as address:
        page = Page(browser, address)
        page.enter("serving.retries", 1)
        page.enter("serving.timeoutSeconds", 4.5)
        flags = ["--set", "serving.retries=1", "--set", "serving.timeoutSeconds=4.5"]
        expected = json.loads(hpasim("run", STORM, *flags, "--json").stdout)
        assert page.scores()["failed_share"] == pytest.approx(expected["failed_share"])
