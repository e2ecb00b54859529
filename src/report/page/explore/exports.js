// What a user takes away: the manifest's diff, the patches and the command.

import { byId } from "hpasim/explore/elements.js";
import { element } from "hpasim/format.js";

const DIFF_CLASSES = { "+": "added", "-": "removed" };

function lines(text, isDiff) {
  const line = (words) => element("span", { className: (isDiff && DIFF_CLASSES[words[0]]) || "" }, words);
  return text.split(/(?<=\n)/).map(line);
}

export function showExports(replay) {
  for (const section of document.querySelectorAll("[data-export]")) {
    const text = replay[section.dataset.export];
    section.hidden = !text;
    section.querySelector("pre").replaceChildren(...lines(text ?? "", section.dataset.export === "diff"));
    section.querySelector("output").value = "";
  }
  byId("unchanged").hidden = Boolean(replay.diff || replay.patch || replay.workloadPatch);
}

/** What is on screen must not be copied while it belongs to other settings. */
export function allowCopying(isAllowed) {
  for (const button of document.querySelectorAll("[data-export] button")) button.disabled = !isAllowed;
}

export function enableCopyButtons() {
  for (const section of document.querySelectorAll("[data-export]")) {
    const outcome = section.querySelector("output");
    section.querySelector("button").onclick = async () => {
      try {
        await navigator.clipboard.writeText(section.querySelector("pre").textContent);
        outcome.value = "Copied";
      } catch {
        outcome.value = "The browser refused. Select the text to copy it.";
      }
    };
  }
}
