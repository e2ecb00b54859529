// One decision, stage by stage.

import { element } from "hpasim/format.js";

/** A decision is {when, outcome, chain: [{stage, text}], note}. For null, it says how to see one. */
export function showDecision(holder, decision) {
  if (!decision) {
    holder.replaceChildren(element("h2", {}, "Point at a moment, or tap it, to see that decision."));
    return;
  }
  const entries = decision.chain.flatMap(({ stage, text }) => [element("dt", {}, stage), element("dd", {}, text)]);
  holder.replaceChildren(element("h2", {}, `At ${decision.when} ${decision.outcome}.`), element("dl", {}, ...entries));
  if (decision.note) holder.append(element("p", { className: "faint" }, decision.note));
}
