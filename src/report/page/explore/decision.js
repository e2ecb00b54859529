// The decision at the chosen moment, or else at the last one that was pointed at.

import { showDecision } from "hpasim/decision.js";
import { byId } from "hpasim/explore/elements.js";
import { ask, latestOnly } from "hpasim/explore/server.js";

export class Decision {
  #pointedAt = null;

  constructor(address, onError) {
    this.refresh = latestOnly(async () => {
      const at = address.number("at") ?? this.#pointedAt;
      const decision = at === null ? null : await ask("decision", address.settings, { at });
      showDecision(byId("decision"), decision?.refusal ? null : decision);
    }, onError);
  }

  pointAt(seconds) {
    this.#pointedAt = seconds;
    this.refresh();
  }
}
