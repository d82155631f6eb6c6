// The list beside the pages: the hits of a question, or else the indexed files.

import { STATUSES, button, byId, count, get, loading, make, pageRange, state, steps, turns } from "./common.js";
import { failure } from "./failures.js";
import { fileName, library, lookAtLibrary } from "./files.js";
import { arrive, go, href, note, place, QUOTE } from "./place.js";
import { fitToCard } from "./tables.js";
import { blocks } from "./text.js";

const BATCH = 10;
const MOST_HITS = 100;
const MOST_FILES = 200;
const list = byId("results");
const nextTurn = turns();
let listing;

export const showResults = (options) => (listing = fetchAndShow(options));

// Resolves to the `hits` once they are shown, or to the `error` that is shown in their place.
export const listed = () => listing;

// With `inPlace`, the old list stays until the new one is there, and keeps its scroll position and focus.
async function fetchAndShow({ inPlace = false } = {}) {
  const signal = nextTurn();
  const { q, mode, in: only } = place;
  const k = Math.min(Number.parseInt(place.k) || BATCH, MOST_HITS);
  if (!inPlace) show("", loading(q ? "Searching…" : "Reading the index…"));
  const searching = q && (mode === QUOTE ? cite(q, only, signal) : get("search", { q, mode, k, file: only }, signal));
  const [searched] = await Promise.allSettled([searching, lookAtLibrary()]);
  if (signal.aborted) return listing;
  const [{ files }, hits, error] = [library, searched.value?.hits ?? [], library.error ?? searched.reason];
  if (!library.error && only && !files.some(({ id }) => id === only)) show("", state("That file is not in the index", allFilesButton()));
  else if (error) showFailure(error);
  else if (!files.length) showEmpty();
  else if (!q) showFiles(files);
  else if (mode === QUOTE) showCitation(hits);
  else if (hits.length) showHits(hits, k);
  else showNothing();
  if (!inPlace) list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  return { hits, error };
}

function showFailure(error) {
  const mayGoByWords = error.code === "unavailable" && !library.error && place.mode !== "keyword";
  show("", failure(error, () => arrive()), mayGoByWords && button("Search by words only", () => go({ mode: "keyword" })));
}

// A citation is shown as a hit that is all pinpoint. Where no file has one, the nearest passages are.
async function cite(q, file, signal) {
  const asHit = (citation, id, differences) => ({ ...citation, id, differences, headings: [], digest: citation.file.digest, pinpoint: citation });
  for (const scope of new Set([file, ""])) {
    const { citation } = await get("cite", { q, file: scope }, signal);
    if (citation) return { hits: [asHit(citation, QUOTE)] };
  }
  const { evidence } = await get("evidence", { q, file }, signal);
  return { hits: evidence.map(({ citation, differences }, rank) => asHit(citation, `${QUOTE}-${rank + 1}`, differences)) };
}

export function markChosen() {
  for (const card of list.querySelectorAll(".card")) {
    card.ariaCurrent = card.dataset.id === (place.q ? place.hit : place.file) ? "true" : null;
  }
}

// Chooses the card `step` after the one with the focus, or after the chosen one.
export function moveBy(step) {
  const cards = [...list.querySelectorAll(".card")];
  const from = cards.includes(document.activeElement) ? document.activeElement : list.querySelector("[aria-current]");
  const card = cards[cards.indexOf(from) + step];
  if (card) {
    card.focus();
    card.click();
  } else if (step < 0) byId("query").focus();
}

function show(summary, ...nodes) {
  byId("summary").textContent = summary;
  byId("check").hidden = !place.q || place.mode === QUOTE;
  const { scrollTop } = list;
  const focused = list.querySelector(".card:focus")?.dataset.id;
  list.replaceChildren(...nodes.filter(Boolean));
  list.querySelectorAll(".table").forEach(fitToCard);
  list.scrollTop = scrollTop;
  [...list.querySelectorAll(".card")].find((card) => card.dataset.id === focused)?.focus({ preventScroll: true });
  markChosen();
}

function showHits(hits, k) {
  const more = async () => {
    note({ k: `${k + BATCH}` });
    await showResults({ inPlace: true });
    list.querySelectorAll(".card")[k]?.focus();
  };
  const files = new Set(hits.map((hit) => hit.file.id));
  show(
    `${count(hits.length, "hit")} in ${count(files.size, "file")}`,
    hits.every(({ weak }) => weak) && verdict("is-doubtful", "No hit fits well", "These are only the nearest passages. The PDFs may not hold the answer."),
    make("ol", {}, hits.map(hitCard)),
    hits.length === k && k < MOST_HITS && button("Show more", more),
  );
}

function showCitation(hits) {
  const [best] = hits;
  if (!best) {
    const advice = make("p", {}, `No passage ${place.in ? "of this file" : "in the index"} has any of its words.`);
    return show("", state("The quote was not found", advice, button("Search for its meaning", () => go({ mode: "" })), place.in && allFilesButton()));
  }
  let heading = verdict("is-sure", "Printed word for word");
  if (best.differences) heading = verdict("is-doubtful", "Not printed in these words", "These passages are nearest. Compare them before you rely on it.");
  else if (place.in && place.in !== best.file.id) heading = verdict("is-doubtful", "Not in the chosen file", `Another file prints it${best.exact ? "" : ", with words skipped"}.`);
  else if (!best.exact) heading = verdict("is-doubtful", "Printed, with words skipped", "Read the whole sentence before you rely on it.");
  show("Quote", heading, make("ol", {}, hits.map(hitCard)));
}

const verdict = (kind, title, text) => make(`p.verdict.${kind}`, {}, make("b", {}, title), text);

function hitCard(hit) {
  const headings = hit.headings.slice(hit.headings.length > 1 && hit.headings[0] === hit.title ? 1 : 0);
  const snippet = make("div.snippet", {}, blocks(hit.blocks));
  return card(
    hit.id,
    { hit: hit.id, file: "", page: "" },
    make("span.source", {}, fileName(hit.file), make("span.cite", {}, pageRange(hit))),
    headings.length > 0 && make("span.headings", { dir: "auto" }, headings.join(" › ")),
    snippet,
    ...(hit.differences ?? []).map((text) => warning(text.startsWith("unsure") ? text.replace("u", "U") : `Differs in ${text}`)),
    hit.differences?.length === 0 && make("span.badge", {}, "No difference found, which is no proof"),
    hit.types?.includes("chart") && !hit.types.includes("table") && snippet.querySelector("table") && make("span.badge", {}, "Read from a chart"),
    snippet.querySelector(".estimate") && warning("≈ is an estimate, and is not printed"),
    snippet.querySelector(".doubtful") && warning("[?] follows what OCR may have misread"),
    hit.unsure && warning(`Unsure page: ${hit.unsure}`),
    statusBadge(hit.file) || (hit.weak && make("span.badge", {}, "Weak fit")),
  );
}

function showFiles(all) {
  const files = all.filter((file) => !place.in || file.id === place.in);
  const cards = files.slice(0, MOST_FILES).map((file) =>
    card(
      file.id,
      { file: file.id, hit: "", page: "" },
      make("span.source", {}, fileName(file), file.pages > 0 && make("span.cite", {}, count(file.pages, "page"))),
      file.title && make("span.headings", { dir: "auto" }, file.title),
      (file.error || file.problems) && make("span.snippet", {}, file.error || file.problems),
      statusBadge(file),
    ),
  );
  const rest = files.length - cards.length;
  show("Indexed files", make("ol", {}, cards), rest > 0 && make("p.state", {}, `Pick any of ${rest} more in the filter.`));
}

function showEmpty() {
  const { followed, commands } = library;
  if (library.state) return show("", state("Nothing is indexed yet", make("p", {}, "Files will appear here as they are read.")));
  const step = followed.length
    ? { text: `Copy PDFs into ${followed.join(" or ")}, and they will appear here.` }
    : { text: "Add a folder of PDFs, with its name as FOLDER, and they will appear here.", command: commands.index };
  show("", state("The index is empty", steps([step])));
}

function showNothing() {
  const advice = make("p", {}, "Try other words, or fewer. A phrase in quotes has to match exactly.");
  show("No hits", state("Nothing found", advice, place.in && allFilesButton()));
}

const allFilesButton = () => button("Search all files", () => go({ in: "" }));

function card(id, changes, ...parts) {
  const link = make("a.card", { href: href(changes) }, ...parts);
  link.dataset.id = id;
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  };
  return make("li", {}, link);
}

byId("check").onclick = () => go({ mode: QUOTE, k: "", hit: "", file: "", page: "" });

const warning = (text) => make("span.badge.warning", { dir: "auto" }, text);
const statusBadge = (file) => file.status in STATUSES && warning(file.is_locked ? "Locked: open it to give the password" : STATUSES[file.status]);
