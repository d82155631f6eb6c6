// The indexed files: their names, the filter and the totals.

import { byId, count, get, make } from "./common.js";
import { place } from "./place.js";

// The server's own commands. They are kept for when it no longer answers.
export const commands = {};
const POLL_MILLISECONDS = 2000;
const IDLE_POLL_MILLISECONDS = 15_000;
const MOST_PROBLEMS = 5;
let names = new Map();
let polling;

// Fetches the files, and brings the page in line with them.
export async function listFiles(signal) {
  const { files, state, problems, embedded_percent: percent, commands: given } = await get("files", {}, signal);
  Object.assign(commands, given);
  names = distinctNames(files);
  for (const node of document.querySelectorAll("[data-file]")) node.textContent = names.get(node.dataset.file) ?? node.textContent;
  fillFilter(files);
  const pages = files.reduce((sum, file) => sum + file.pages, 0);
  byId("totals").textContent = `${count(files.length, "file")} · ${count(pages, "page")}`;
  showProgress(state, problems, percent);
  return files;
}

// Says what the index lacks and why, and looks again: soon, if it is being filled.
function showProgress(state, problems, percent) {
  const filling = [state && `The index is ${state}.`, percent < 100 && `Search by meaning covers ${percent}% of the text so far.`];
  const more = problems.length > MOST_PROBLEMS && `And ${problems.length - MOST_PROBLEMS} more.`;
  const text = [...filling, ...problems.slice(0, MOST_PROBLEMS), more].filter(Boolean).join("\n");
  Object.assign(byId("progress"), { textContent: text, hidden: !text });
  clearTimeout(polling);
  const look = () => dispatchEvent(new CustomEvent("filling", { detail: Boolean(state) }));
  polling = setTimeout(look, filling.some(Boolean) ? POLL_MILLISECONDS : IDLE_POLL_MILLISECONDS);
}

export function fileName(file) {
  const node = make("bdi", { title: file.path }, names.get(file.id) ?? file.name);
  node.dataset.file = file.id;
  return node;
}

// Each file's name, after as many folders as tell it from the others.
function distinctNames(files) {
  const found = new Map();
  let unnamed = files;
  for (let depth = 1; unnamed.length; depth++) {
    const tail = ({ path }) => path.split(/[\\/]/).slice(-depth).join("/");
    const uses = new Map();
    for (const name of unnamed.map(tail)) uses.set(name, (uses.get(name) ?? 0) + 1);
    for (const file of unnamed) if (uses.get(tail(file)) === 1 || depth > file.path.length) found.set(file.id, tail(file));
    unnamed = unnamed.filter(({ id }) => !found.has(id));
  }
  return found;
}

// The options are left alone if they are the same, since the user may be choosing one.
function fillFilter(files) {
  const offered = files.filter((file) => file.chunks || file.id === place.in);
  const options = [new Option("All files", ""), ...offered.map(({ id }) => new Option(names.get(id), id))];
  if (place.in && !names.has(place.in)) options.push(new Option("An unknown file", place.in));
  const listing = (all) => [...all].map(({ value, text }) => value + text).join();
  if (listing(options) !== listing(byId("only").options)) byId("only").replaceChildren(...options);
  byId("only").value = place.in;
}

addEventListener("focus", () => listFiles().catch(() => {})); // back from a terminal, perhaps after a sync
