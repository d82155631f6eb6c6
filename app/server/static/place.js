// All that the page shows follows from its URL, so any view can be shared, reloaded and gone back to.
// The zoom and the exact scroll position suit one window only, so they are kept in `history.state`.

const KEYS = ["q", "in", "mode", "k", "hit", "file", "page", "view"];

export const place = {};
export const QUOTE = "quote"; // the `mode` that checks a quote, and how the `hit` of its citation or evidence starts

export function href(changes) {
  const given = Object.entries({ ...place, ...changes }).filter(([, value]) => value);
  return given.length ? `?${new URLSearchParams(given)}` : location.pathname;
}

// Changes the URL to match what is shown already.
export function note(changes, spot = history.state) {
  history.replaceState(spot, "", href(changes));
  Object.assign(place, changes);
}

// Asks whoever shows the pages to `note` where they stand.
export const notePlace = () => dispatchEvent(new Event("note"));

// A "place" event tells which keys changed. Those in `changes` count as changed even if they are the same.
export function go(changes, { replace = false } = {}) {
  notePlace();
  const url = new URL(href(changes), location.href).href;
  history[replace || url === location.href ? "replaceState" : "pushState"]("hit" in changes ? null : history.state, "", url);
  arrive(Object.keys(changes));
}

export function arrive(forced = KEYS) {
  const parameters = new URLSearchParams(location.search);
  const now = Object.fromEntries(KEYS.map((key) => [key, parameters.get(key) ?? ""]));
  const changed = KEYS.filter((key) => forced.includes(key) || now[key] !== place[key]);
  Object.assign(place, now);
  dispatchEvent(new CustomEvent("place", { detail: changed }));
}

addEventListener("popstate", () => arrive(["page"]));
