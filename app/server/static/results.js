// The list beside the pages: the hits of a question, or else the indexed files.

import { STATUSES, button, byId, command, count, failure, get, loading, make, pageRange, state, turns } from "./common.js";
import { go, href, place } from "./place.js";

const BATCH = 10;
const MOST_HITS = 100;
const MOST_FILES = 200;
const list = byId("results");
const nextTurn = turns();

// Resolves to the hits, once they are shown.
export async function showResults(k = BATCH) {
  const signal = nextTurn();
  const { q, mode, in: only } = place;
  if (k === BATCH) show("", loading(q ? "Searching…" : "Reading the index…"));
  try {
    if (!q) {
      showFiles(await listFiles(signal));
      return [];
    }
    const { hits } = await get("search", { q, mode, k, file: only }, signal);
    if (hits.length) showHits(hits, k);
    else showNothing(await listFiles(signal));
    return hits;
  } catch (error) {
    if (!signal.aborted) show("", failure(error, () => showResults()));
    return [];
  }
}

// Fetches the files, and brings the filter and the totals in line with them.
export async function listFiles(signal) {
  const { files } = await get("files", {}, signal);
  const options = files.filter((file) => file.chunks).map((file) => new Option(file.name, file.id));
  byId("only").replaceChildren(new Option("All files", ""), ...options);
  byId("only").value = place.in;
  const pages = files.reduce((sum, file) => sum + file.pages, 0);
  byId("totals").textContent = `${count(files.length, "file")} · ${count(pages, "page")}`;
  return files;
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
  list.replaceChildren(...nodes.filter(Boolean));
  markChosen();
}

function showHits(hits, k) {
  const more = async () => {
    await showResults(k + BATCH);
    list.querySelectorAll(".card")[k]?.focus();
  };
  const files = new Set(hits.map((hit) => hit.file.id));
  show(
    `${count(hits.length, "hit")} in ${count(files.size, "file")}`,
    make("ol", {}, hits.map(hitCard)),
    hits.length === k && k < MOST_HITS && button("Show more", more),
  );
}

function hitCard(hit) {
  const headings = hit.headings.slice(hit.headings.length > 1 && hit.headings[0] === hit.title ? 1 : 0);
  return card(
    hit.id,
    { hit: hit.id, file: "", page: "" },
    make("span.source", {}, make("bdi", { title: hit.source }, hit.file.name), make("span.cite", {}, pageRange(hit))),
    headings.length > 0 && make("span.headings", { dir: "auto" }, headings.join(" › ")),
    make("span.snippet", { dir: "auto" }, hit.snippet.map(({ text, match }) => (match ? make("mark", {}, text) : text))),
    statusBadge(hit.file),
  );
}

function showFiles(all) {
  if (!all.length) return showNothing(all);
  const files = all.filter((file) => !place.in || file.id === place.in);
  const cards = files.slice(0, MOST_FILES).map((file) =>
    card(
      file.id,
      { file: file.id, hit: "", page: "" },
      make("span.source", {}, make("bdi", { title: file.path }, file.name), make("span.cite", {}, count(file.pages, "page"))),
      file.title && make("span.headings", { dir: "auto" }, file.title),
      (file.error || file.problems) && make("span.snippet", {}, file.error || file.problems),
      statusBadge(file),
    ),
  );
  const rest = files.length - cards.length;
  show("Indexed files", make("ol", {}, cards), rest > 0 && make("p.state", {}, `Pick any of ${rest} more in the filter.`));
}

function showNothing(files) {
  if (!files.length) {
    const advice = make("p", {}, "Add a folder of PDFs. This page can stay open meanwhile.");
    return show("", state("The index is empty", advice, command("pincite index FOLDER"), button("Look again", () => showResults())));
  }
  const advice = make("p", {}, "Try other words, or fewer. A phrase in quotes has to match exactly.");
  show("No hits", state("Nothing found", advice, place.in && button("Search all files", () => go({ in: "" }))));
}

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

const statusBadge = (file) => file.status in STATUSES && make("span.badge.warning", {}, STATUSES[file.status]);
