// Deploys and lost zones, added at the moment that is chosen on the charts.

import { byId, symbolButton } from "hpasim/explore/elements.js";
import { element } from "hpasim/format.js";

const NAMES = { deploy: "Deploy", zoneLoss: "Zone lost" };

export class Disruptions {
  #address;
  #when;
  #end;
  #buttons = document.querySelectorAll("[data-disruption]");

  /** `when` words a number of seconds since the run's start, and the run lasts `end` seconds. */
  constructor(address, when, end) {
    this.#address = address;
    this.#when = when;
    this.#end = end;
    for (const button of this.#buttons) {
      const kind = button.dataset.disruption;
      button.onclick = () => this.#change(kind, (times) => times.add(`${Math.floor(address.number("at"))}`));
    }
  }

  show() {
    const at = this.#address.number("at");
    const isChosen = at !== null && this.#isInRun(at);
    byId("disruption-hint").textContent = isChosen ? `At ${this.#when(at)}:` : "Click a chart to pin a moment, then:";
    for (const button of this.#buttons) button.disabled = !isChosen;
    const chips = Object.keys(NAMES).flatMap((kind) => this.#address.all(kind).map((time) => this.#chip(kind, time)));
    byId("disruptions").replaceChildren(...chips);
  }

  #isInRun(seconds) {
    return seconds >= 0 && seconds <= this.#end;
  }

  #chip(kind, time) {
    const name = `${NAMES[kind]} at ${this.#isInRun(Number(time)) ? this.#when(Number(time)) : time}`;
    const remove = () => this.#change(kind, (times) => times.delete(time));
    return element("li", {}, name, symbolButton("×", `Remove: ${name}`, remove));
  }

  #change(kind, edit) {
    const times = new Set(this.#address.all(kind));
    edit(times);
    this.#address.update({ [kind]: [...times] });
    this.#address.finish();
  }
}
