// The charts, tied to the address: their zoom, their chosen moment and the pinned result's curves.

import { Charts } from "hpasim/charts.js";
import { byId } from "hpasim/explore/elements.js";

const PINNED_COLOUR = "#7c5cff";

/** Adds to each panel the front curve of the pinned result that is not there already. */
function withPinned(charts, pinned) {
  const panels = charts.panels.map((panel) => {
    const theirs = pinned.panels.find(({ title }) => title === panel.title)?.marks ?? [];
    const isRepeated = (mark) => panel.marks.some(({ steps }) => JSON.stringify(steps) === JSON.stringify(mark.steps));
    const curve = theirs.findLast((mark) => !mark.dashed && !mark.lower && !isRepeated(mark));
    if (!curve) return panel;
    const mark = { ...curve, label: `${curve.label}, pinned`, colour: PINNED_COLOUR, filled: false, run: null };
    return { ...panel, marks: [mark, ...panel.marks] };
  });
  return { ...charts, panels };
}

export class Timeline {
  #address;
  #scenario;
  #charts;

  constructor(scenario, address, onPoint) {
    this.#address = address;
    this.#scenario = scenario;
    // A swipe or a pinch zooms many times, and is one change.
    const pointersDown = new Set();
    const finishUnlessHeld = () => pointersDown.size === 0 && address.finish();
    const lift = (event) => pointersDown.delete(event.pointerId) && finishUnlessHeld();
    byId("charts").addEventListener("pointerdown", (event) => event.button === 0 && pointersDown.add(event.pointerId));
    addEventListener("pointerup", lift);
    addEventListener("pointercancel", lift);
    this.#charts = new Charts(byId("charts"), {
      onZoom(range) {
        address.update({ from: range?.from, to: range?.to });
        finishUnlessHeld();
      },
      onPin(moment) {
        address.update({ at: moment?.time });
        address.amend();
      },
      onPoint: (moment) => moment && onPoint(moment.time),
    });
  }

  /** What to ask the server for: the zoom and as much again on each side, so that panning has something to show. */
  get window() {
    const { end, syncPeriod } = this.#scenario;
    const width = byId("charts").clientWidth;
    const zoom = this.#zoom();
    if (!zoom) return { from: 0, to: end, width };
    const margin = Math.max(zoom.to - zoom.from, 4 * syncPeriod);
    return { from: Math.max(zoom.from - margin, 0), to: Math.min(zoom.to + margin, end), width: 3 * width };
  }

  showAddress() {
    const zoom = this.#zoom();
    const shown = this.#charts.zoom;
    if (zoom?.from !== shown?.from || zoom?.to !== shown?.to) this.#charts.setZoom(zoom);
    const time = this.#address.number("at");
    this.#charts.setPin(time === null ? null : { time, run: 0 });
  }

  show(replay, pinned) {
    this.#charts.setData(pinned ? withPinned(replay.charts, pinned.charts) : replay.charts);
  }

  /** Null for the whole run, and for a zoom that shows nothing of it. */
  #zoom() {
    const { end } = this.#scenario;
    const from = Math.max(this.#address.number("from") ?? 0, 0);
    const to = Math.min(this.#address.number("to") ?? end, end);
    return from < to && to - from < end ? { from, to } : null;
  }
}
