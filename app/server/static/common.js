// What the parts of the page share. Text from a PDF only ever becomes a text node.

import { authorization } from "./token.js";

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
export async function request(path, parameters, signal, options) {
  const given = Object.entries(parameters).flatMap(([name, values]) => [values].flat().filter(Boolean).map((value) => [name, value]));
  let response;
  try {
    response = await fetch(`api/${path}?${new URLSearchParams(given)}`, { signal, headers: authorization(), ...options });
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

// The API's advice: sentences, each with a command in which the user may have a word to fill in.
export function steps(advice) {
  const words = (command) => command.split(/(?<= )(FOLDER|LANGUAGE)(?= )/).map((part, n) => (n % 2 ? make("var", {}, part) : part));
  return advice.flatMap(({ text, command }) => [make("p", {}, text), command && make("pre.command", {}, words(command))]);
}
