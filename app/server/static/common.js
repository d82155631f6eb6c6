// What the parts of the page share. Text from a PDF only ever becomes a text node.

import { authorization, keepToken } from "./token.js";

export const byId = (id) => document.getElementById(id);
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const phone = matchMedia("(max-width: 820px)");

// `make("p.note", {title}, "text", child)`. Children that are false or empty are left out.
export function make(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...children.flat().filter(Boolean));
  return node;
}

// Rejects with an Error that has the API's `code` and, where a file is the cause, its `file`.
export async function request(path, parameters, signal) {
  const given = Object.entries(parameters).filter(([, value]) => value);
  let response;
  try {
    response = await fetch(`api/${path}?${new URLSearchParams(given)}`, { signal, headers: authorization() });
  } catch {
    throw Object.assign(new Error("No answer"), { code: "offline" });
  }
  if (response.ok) return response;
  const details = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Error(details.error), details);
}

// A moment's wait before a request, so that pages that only scroll by cost the server nothing.
export const linger = () => new Promise((resolve) => setTimeout(resolve, 60));

export const get = async (...parts) => (await request(...parts)).json();

// Each call gives a fresh signal and aborts the one before, so a slow answer never replaces a newer one.
export function turns() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

export function pageRange({ pages, page_labels: labels }) {
  const range = (values) => (values.length > 1 ? `pp. ${values[0]}–${values.at(-1)}` : `p. ${values[0]}`);
  return range(labels) + (range(labels) === range(pages) ? "" : ` (PDF ${range(pages)})`);
}

export const STATUSES = { changed: "Changed since indexed", missing: "Moved or deleted", failed: "Cannot be read" };

export const state = (title, ...parts) => make("div.state", {}, make("h2", {}, title), ...parts);
export const loading = (text) => make("div.state.loading", {}, make("span.spinner", {}), make("p", {}, text));
export const button = (text, onclick) => make("button.action", { onclick }, text);
export const command = (text) => make("pre.command", {}, text);

function signInForm() {
  const token = make("input", { type: "password", placeholder: "Token", ariaLabel: "Token", required: true, pattern: "\\s*[!-~]+\\s*" });
  const onsubmit = (event) => {
    event.preventDefault();
    keepToken(token.value.trim());
    location.reload();
  };
  return make("form.sign-in", { onsubmit }, token, make("button.action", {}, "Sign in"));
}

// What went wrong and what to do next.
export function failure(error, retry) {
  const { file } = error;
  const say = (text) => make("p", {}, text);
  const reindex = file && command(file.reindex);
  const [title, ...parts] = {
    offline: ["The server does not answer", say("Start it again, then try once more."), command("pincite serve")],
    unauthorized: [
      "This browser is not signed in",
      say("Open the newest link that pincite serve printed; each works once. Or give the server's token:"),
      signInForm(),
    ],
    changed: [
      "This PDF has changed since it was indexed",
      say("Its lines may have moved, so nothing is drawn on it. Index it again:"),
      reindex,
    ],
    outdated: ["This PDF was just indexed again", say("Load its new version to go on.")],
    missing: [
      "This PDF has been moved or deleted",
      say(`It is no longer at ${file?.path}. Put it back, or index the folder that now holds it:`),
      reindex,
    ],
    failed: ["This PDF could not be read", say(`${error.message}. Once that is put right, index it again:`), reindex],
    locked: ["This PDF is locked", say("Start the server with its password:"), command("pincite serve --password …")],
    unknown: [
      "This is no longer in the index",
      say("Its file was edited, moved or removed after this link was made. Search for it again."),
    ],
  }[error.code] ?? ["That did not work", say(error.message)];
  const node = state(title, ...parts, error.code !== "unknown" && button("Try again", retry));
  node.classList.add("failure");
  return node;
}
