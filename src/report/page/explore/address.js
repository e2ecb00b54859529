// The page's whole state is its address, so that reload, Back and a bookmark all work.

/** The keys that decide a replay's result. The others (from, to, at, pin) only say how it is shown. */
export const NO_SETTINGS = { set: null, load: null, deploy: null, zoneLoss: null };

export class Address {
  /** Runs ahead of the browser's address during a drag. */
  #query = new URLSearchParams(location.search);
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
    this.amend();
    addEventListener("popstate", () => {
      this.#query = new URLSearchParams(location.search);
      onChange();
    });
  }

  /** The part of the query that decides the result. */
  get settings() {
    const entries = Object.keys(NO_SETTINGS).flatMap((key) => this.all(key).map((value) => [key, value]));
    return new URLSearchParams(entries).toString();
  }

  /** The settings of the pinned result, or null. */
  get pin() {
    return this.#query.get("pin");
  }

  /** What differs from today, as a map from each setting's path to its value. */
  get changes() {
    const changes = new Map(this.#query.getAll("set").map(splitAssignment));
    if (this.#query.has("load")) changes.set("load", this.#query.get("load"));
    return changes;
  }

  number(key) {
    const value = Number.parseFloat(this.#query.get(key));
    return Number.isFinite(value) ? value : null;
  }

  all(key) {
    return this.#query.getAll(key);
  }

  /** Gives each key a value, a list of values, or none for null. The history is untouched until `finish`. */
  update(entries) {
    for (const [key, values] of Object.entries(entries)) {
      this.#query.delete(key);
      for (const value of [values ?? []].flat()) this.#query.append(key, value);
    }
    this.#onChange();
  }

  /** Changes one setting. Null goes back to today's value. */
  assign(path, value) {
    if (path === "load") {
      this.update({ load: value });
      return;
    }
    const others = this.all("set").filter((assignment) => splitAssignment(assignment)[0] !== path);
    this.update({ set: value === null ? others : [...others, `${path}=${value}`] });
  }

  /** Makes one entry in the history of all the updates since the last. */
  finish() {
    if (this.#url() !== location.href) history.pushState(null, "", this.#url());
  }

  /** Keeps the updates for a reload, where they are too slight for Back to stop at. */
  amend() {
    history.replaceState(null, "", this.#url());
  }

  #url() {
    const url = new URL(location.href);
    this.#query.sort();
    url.search = this.#query;
    return url.href;
  }
}

function splitAssignment(assignment) {
  const [path, ...value] = assignment.split("=");
  return [path, value.join("=")];
}
