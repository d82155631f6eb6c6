// The page's one source of what the index holds. It follows the server, and shows the filter, the totals and what is lacking.

import { byId, count, get, make } from "./common.js";
import { place } from "./place.js";

const SHORTEST_PAUSE_MILLISECONDS = 2000;
const LONGEST_PAUSE_MILLISECONDS = 10_000;
const PAUSE_FACTOR = 10; // a large library is slow to list, so it is asked for less often
const MOST_PROBLEMS = 5;
let names = new Map();
let latest = Promise.resolve();
let known; // a summary of what the last look found

// It sends "change" when a file changes, or the server fails or recovers. The `commands` outlast a failure.
export const library = Object.assign(new EventTarget(), { files: [], followed: [], commands: {}, error: null });

// Differs once what is shown of the file no longer holds.
export const versionOf = (file) => file && JSON.stringify([file.id, file.digest, file.status, file.reading, file.problems, file.error]);

// Brings `library` up to date. Looks take turns, so an old answer never replaces a newer one.
export const lookAtLibrary = () => (latest = latest.then(look));

async function look() {
  try {
    Object.assign(library, await get("files", {}), { error: null });
  } catch (error) {
    library.error = error;
  }
  showLibrary(library);
  const before = known;
  known = library.error?.message ?? (library.files.map(versionOf).join() || Boolean(library.state));
  if (before !== undefined && before !== known) library.dispatchEvent(new Event("change"));
}

function showLibrary({ files, error }) {
  names = distinctNames(files);
  for (const node of document.querySelectorAll("[data-file]")) node.textContent = names.get(node.dataset.file) ?? node.textContent;
  fillFilter(files);
  const pages = files.reduce((sum, file) => sum + file.pages, 0);
  byId("totals").textContent = error ? "" : `${count(files.length, "file")} · ${count(pages, "page")}`;
  const text = error ? "" : lacking(library).filter(Boolean).join("\n");
  if (byId("progress").textContent !== text) Object.assign(byId("progress"), { textContent: text, hidden: !text });
}

function lacking({ state, problems, embedded_percent: percent, is_embedding: isEmbedding }) {
  return [
    state && `The index is ${state}.`,
    percent < 100 && `Search by meaning covers ${percent}% of the text${isEmbedding ? " so far." : ". Index.embed() does the rest."}`,
    ...problems.slice(0, MOST_PROBLEMS),
    problems.length > MOST_PROBLEMS && `And ${problems.length - MOST_PROBLEMS} more.`,
  ];
}

async function keepLooking() {
  const start = performance.now();
  if (!document.hidden) await lookAtLibrary();
  const pause = Math.min(PAUSE_FACTOR * (performance.now() - start), LONGEST_PAUSE_MILLISECONDS);
  setTimeout(keepLooking, Math.max(pause, SHORTEST_PAUSE_MILLISECONDS));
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

addEventListener("focus", lookAtLibrary); // back from a terminal, perhaps after a sync
setTimeout(keepLooking, SHORTEST_PAUSE_MILLISECONDS);
