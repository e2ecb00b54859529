// The page of `hpasim explore`. Every action changes the address, and every part of the page follows the address.

import { Address } from "hpasim/explore/address.js";
import { Controls } from "hpasim/explore/controls.js";
import { Decision } from "hpasim/explore/decision.js";
import { Disruptions } from "hpasim/explore/disruptions.js";
import { byId, prose } from "hpasim/explore/elements.js";
import { enableCopyButtons } from "hpasim/explore/exports.js";
import { followAddress, showError } from "hpasim/explore/replays.js";
import { ask } from "hpasim/explore/server.js";
import { Timeline } from "hpasim/explore/timeline.js";
import { enableToolbar, showToolbar } from "hpasim/explore/toolbar.js";
import { enableTune } from "hpasim/explore/tune.js";
import { when } from "hpasim/format.js";

function start(scenario) {
  document.title = `${scenario.name} · hpasim explore`;
  byId("name").textContent = scenario.name;
  byId("autoscaler").textContent = scenario.autoscaler;
  byId("description").append(...prose(scenario.description ?? ""));

  const address = new Address(showAddress);
  const controls = new Controls(scenario.controls, address);
  const decision = new Decision(address, showError);
  const timeline = new Timeline(scenario, address, (seconds) => decision.pointAt(seconds));
  const disruptions = new Disruptions(address, (seconds) => when(seconds, scenario.epoch), scenario.end);
  const replay = followAddress(address, controls, timeline);
  const dropOldAdvice = enableTune(address, showError);
  enableToolbar(address);
  enableCopyButtons();

  function showAddress() {
    replay();
    decision.refresh();
    controls.showAddress();
    timeline.showAddress();
    disruptions.show();
    showToolbar(address);
    dropOldAdvice();
  }
  showAddress();
}

ask("scenario").then(start).catch(showError);
