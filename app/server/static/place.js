// All that the page shows follows from its URL, so any view can be shared, reloaded and gone back to.

const KEYS = ["q", "in", "mode", "hit", "file", "page", "view"];

export const place = {};

export function href(changes) {
  const given = Object.entries({ ...place, ...changes }).filter(([, value]) => value);
  return given.length ? `?${new URLSearchParams(given)}` : location.pathname;
}

// Changes the URL to match what is shown already.
export function note(changes) {
  history.replaceState(null, "", href(changes));
  Object.assign(place, changes);
}

// A "place" event tells which keys changed. Those in `changes` count as changed even if they are the same.
export function go(changes, { replace = false } = {}) {
  const url = new URL(href(changes), location.href).href;
  history[replace || url === location.href ? "replaceState" : "pushState"](null, "", url);
  arrive(Object.keys(changes));
}

export function arrive(forced = KEYS) {
  const parameters = new URLSearchParams(location.search);
  const now = Object.fromEntries(KEYS.map((key) => [key, parameters.get(key) ?? ""]));
  const changed = KEYS.filter((key) => forced.includes(key) || now[key] !== place[key]);
  Object.assign(place, now);
  dispatchEvent(new CustomEvent("place", { detail: changed }));
}

addEventListener("popstate", () => arrive([]));
