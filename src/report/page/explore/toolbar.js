// The buttons that act on all the settings at once: reset, pin, and going back to the pinned result.

import { NO_SETTINGS } from "hpasim/explore/address.js";
import { byId } from "hpasim/explore/elements.js";

function entriesOf(settings) {
  const query = new URLSearchParams(settings);
  return Object.fromEntries(Object.keys(NO_SETTINGS).map((key) => [key, query.getAll(key)]));
}

export function enableToolbar(address) {
  const onClick = (id, entries) => {
    byId(id).onclick = () => {
      address.update(entries());
      address.finish();
    };
  };
  onClick("reset-settings", () => NO_SETTINGS);
  onClick("pin", () => ({ pin: address.settings }));
  onClick("unpin", () => ({ pin: null }));
  onClick("restore", () => entriesOf(address.pin));
}

export function showToolbar({ settings, pin }) {
  byId("reset-settings").disabled = settings === "";
  byId("unpin").hidden = pin === null;
  byId("pinned").hidden = pin === null;
  byId("restore").hidden = pin === settings;
  const words = [...new URLSearchParams(pin ?? "")].map(([key, value]) => (key === "set" ? value : `${key}=${value}`));
  byId("pinned-settings").textContent = words.join(", ") || "today's settings";
}
