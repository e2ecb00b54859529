// Asks `tune` for a starting point.

import { byId, prose } from "hpasim/explore/elements.js";
import { ask } from "hpasim/explore/server.js";

export function enableTune(address, onError) {
  const button = byId("tune");
  const say = (...parts) => byId("advice").replaceChildren(...parts);
  let advisedFor = null;
  button.onclick = async () => {
    const asked = address.settings;
    button.disabled = true;
    advisedFor = null;
    say("Searching for better settings. A long trace takes some seconds.");
    try {
      const advice = await ask("tune", asked);
      if (address.settings !== asked) {
        say("The settings changed during the search, so its answer was not applied.");
      } else if (advice.refusal) {
        say(...prose(advice.refusal.reason));
      } else {
        address.update({ set: advice.set });
        address.finish();
        say(...prose(advice.text));
      }
      advisedFor = address.settings;
    } catch (error) {
      say();
      onError(error);
    }
    button.disabled = false;
  };
  /** The advice describes one set of settings, and goes when they do. */
  return function dropOldAdvice() {
    if (advisedFor !== null && advisedFor !== address.settings) say();
  };
}
