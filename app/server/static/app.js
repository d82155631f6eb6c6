// Ties the list, the pages and the inspector to the URL, the toolbar and the keyboard.

import { byId, get, loading, make, phone, request, turns } from "./common.js";
import { failure } from "./failures.js";
import { library, versionOf } from "./files.js";
import { inspect } from "./inspector.js";
import { arrive, go, note, notePlace, place, QUOTE } from "./place.js";
import { listed, markChosen, moveBy, showResults } from "./results.js";
import { showToolbar, toast, turnBy } from "./toolbar.js";
import { highlight, land, linkedPage, open, restore, rotate, spot, turnTo, viewer, zoomBy } from "./viewer.js";

const nextTurn = turns();
let hit = null;
let opened = null; // the file that is shown, or whose failure is
let isShown = false; // whether the pages are those that the URL names
let noting;

addEventListener("place", async ({ detail: changed }) => {
  const has = (...keys) => keys.some((key) => changed.includes(key));
  markChosen();
  document.title = place.q ? `${place.q} · Pincite` : "Pincite";
  const isNewSearch = has("q", "in", "mode", "k");
  if (isNewSearch) showResults();
  if (has("hit", "file", "page")) read();
  else if (has("view")) inspect({ takesFocus: true });
  if (!isNewSearch) return;
  byId("query").value = place.q;
  byId("query").placeholder = place.mode === QUOTE ? "Paste a quote to check" : "Ask your PDFs a question";
  byId("only").value = place.in;
  byId("mode").value = place.mode;
  const [best] = (await listed()).hits;
  if (best && !place.hit && !place.file && !phone.matches) go({ hit: best.id }, { replace: true });
});

// The list follows the index. So does the open file, which is left alone unless it is the one that changed.
library.addEventListener("change", async () => {
  const { hits } = await showResults({ inPlace: true });
  if (library.error || !(place.hit || place.file)) return;
  const isQuote = place.hit.startsWith(QUOTE);
  const same = hits.find(({ id }) => id === place.hit);
  const file = library.files.find(({ id }) => id === opened?.id);
  if (file && versionOf(file) === versionOf(opened) && (!isQuote || same?.text === hit?.text)) return;
  const isNewVersion = file && file.digest !== opened.digest;
  if (isNewVersion) toast("The file has changed. This is its new version.");
  // An edited passage has another id, so the file's best hit takes its place.
  const successor = same ?? (isNewVersion && hits.find((one) => one.file.id === file.id));
  if (successor && (isNewVersion || isQuote)) go({ hit: successor.id, page: "" }, { replace: true });
  else read();
});

// The list has a hit's pinpoint, which depends on the question. Its chunk tells whether that is still up to date.
async function findHit(id, signal) {
  const { hits, error } = await listed();
  const found = hits.find((one) => one.id === id);
  if (!id.startsWith(QUOTE)) {
    const chunk = await get(`chunks/${encodeURIComponent(id)}`, {}, signal);
    return found?.digest === chunk.digest ? { ...chunk, pinpoint: found.pinpoint } : chunk;
  }
  if (error) throw error;
  return found ?? null;
}

// Opens the hit or file that the URL names. It is fetched anew each time, as the file may have changed.
async function read() {
  const signal = nextTurn();
  const { hit: hitId, file: fileId, page } = place;
  document.body.classList.toggle("is-reading", Boolean(hitId || fileId));
  hit = null;
  isShown = false;
  if (!hitId && !fileId) return showInstead(byId("welcome").content.cloneNode(true));
  if (!viewer.file) showInstead(loading("Opening the PDF…"));
  try {
    const found = hitId ? await findHit(hitId, signal) : null;
    if (signal.aborted) return;
    hit = found;
    if (hitId && !hit) return go({ hit: "" }, { replace: true });
    const file = await get(`files/${encodeURIComponent(hit?.file.id ?? fileId)}`, { digest: hit?.digest }, signal);
    byId("notice").replaceChildren();
    open((opened = file));
    showToolbar(file, hit);
    highlight(...marks());
    if (history.state) restore(history.state);
    else if (page || !hit?.locations.length) turnTo(Number(page));
    else land();
    isShown = true;
    inspect();
  } catch (error) {
    if (!signal.aborted) showFailure(error);
  }
}

// The boxes of the hit, and those of its answer.
const marks = () => [hit?.locations.slice(hit.header_boxes) ?? [], hit?.pinpoint?.locations ?? []];

function showInstead(content, file) {
  isShown = false;
  opened = file ?? (opened && { ...opened, status: "closed" }); // its next version may still have the answer
  open(null);
  inspect();
  showToolbar(file, hit);
  byId("notice").replaceChildren(content);
}

function showFailure(error) {
  const notice = failure(error, () => arrive());
  if (hit) notice.append(make("h3", {}, "The passage as it was indexed"), make("blockquote", { dir: "auto" }, hit.text));
  showInstead(notice, error.file);
}

// A plain link could not send the token.
async function download() {
  const { id, digest, name } = viewer.file;
  const mark = marks().filter(({ length }) => length).map((locations) => JSON.stringify(locations));
  try {
    const href = URL.createObjectURL(await (await request(`files/${id}.pdf`, { digest, mark })).blob());
    make("a", { href, download: `${name.replace(/\.\w+$/, "")}${hit ? "-highlighted" : ""}.pdf` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    showFailure(error);
  }
}

viewer.addEventListener("failure", ({ detail: error }) => showFailure(error));
viewer.addEventListener("move", () => {
  clearTimeout(noting); // browsers limit how often the URL may change
  noting = setTimeout(notePlace, 150);
});
addEventListener("note", () => isShown && note({ page: linkedPage() }, spot()));

function search(event) {
  event.preventDefault();
  const fields = Object.fromEntries(new FormData(byId("search")));
  go({ in: "", ...fields, q: fields.q.trim(), k: "", hit: "", file: "", page: "" });
  if (phone.matches) byId("query").blur();
}

// In a narrow window the PDF covers the question.
function focusQuestion() {
  if (phone.matches && (place.hit || place.file)) close();
  byId("query").focus();
  byId("query").select();
}

const close = () => go({ hit: "", file: "", page: "", view: "" });
const toggleView = (view) => viewer.file && go({ view: place.view === view ? "" : view }, { replace: true });

byId("search").onsubmit = byId("only").onchange = byId("mode").onchange = search;
byId("back").onclick = close;
byId("download").onclick = download;
for (const choice of byId("views").children) choice.onclick = () => toggleView(choice.dataset.view);

const KEYS = {
  "/": focusQuestion,
  ArrowDown: () => moveBy(1),
  ArrowUp: () => moveBy(-1),
  j: () => moveBy(1),
  k: () => moveBy(-1),
  ArrowRight: () => turnBy(1),
  ArrowLeft: () => turnBy(-1),
  n: () => byId("continues").hidden || byId("continues").click(),
  r: () => viewer.file && rotate(),
  o: () => toggleView("outline"),
  e: () => toggleView("elements"),
  c: () => toggleView("chunks"),
  "+": () => zoomBy(1),
  "=": () => zoomBy(1),
  "-": () => zoomBy(-1),
  Escape: () => (place.view ? toggleView(place.view) : close()),
};

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const scrollsDown = /Arrow(Up|Down)/.test(key) && target.closest("#pages, #inspector");
  const scrollsAcross = /Arrow(Left|Right)/.test(key) && target.id === "pages" && target.scrollWidth > target.clientWidth;
  let action = !target.matches("input, select") && !scrollsDown && !scrollsAcross && KEYS[key.length > 1 ? key : key.toLowerCase()];
  if (target.id === "query" && key === "ArrowDown") action = () => document.querySelector(".card")?.focus();
  if (!action) return;
  event.preventDefault();
  action();
});

arrive();
if (!place.q) get("search", { q: "warm", k: 1 }).catch(() => {}); // loads the model while the user types
if (!place.hit && !place.file && !phone.matches) byId("query").focus();
