// Ties the list, the pages and the inspector to the URL, the toolbar and the keyboard.

import { byId, failure, get, loading, make, pageRange, phone, request, turns } from "./common.js";
import { inspect } from "./inspector.js";
import { arrive, go, note, place } from "./place.js";
import { listFiles, markChosen, moveBy, showResults } from "./results.js";
import { highlight, open, reveal, turnTo, viewer, zoomBy, zoomTo } from "./viewer.js";

const nextTurn = turns();
let hit = null;
let noting;

addEventListener("place", async ({ detail: changed }) => {
  const has = (...keys) => keys.some((key) => changed.includes(key));
  clearTimeout(noting);
  markChosen();
  document.title = place.q ? `${place.q} · Pincite` : "Pincite";
  if (has("hit", "file", "page")) read();
  else if (has("view")) inspect();
  if (!has("q", "in", "mode")) return;
  byId("query").value = place.q;
  byId("only").value = place.in;
  byId("mode").value = place.mode;
  const [best] = await showResults();
  if (best && !place.hit && !place.file && !phone.matches) go({ hit: best.id }, { replace: true });
});

// Opens the hit or file that the URL names. It is fetched anew each time, as the file may have changed.
async function read() {
  const signal = nextTurn();
  const { hit: hitId, file: fileId, page } = place;
  document.body.classList.toggle("is-reading", Boolean(hitId || fileId));
  hit = null;
  if (!hitId && !fileId) return showInstead(byId("welcome").content.cloneNode(true));
  if (!viewer.file) showInstead(loading("Opening the PDF…"));
  try {
    hit = hitId ? await get(`chunks/${encodeURIComponent(hitId)}`, {}, signal) : null;
    const file = await get(`files/${encodeURIComponent(hit?.file.id ?? fileId)}`, { digest: hit?.digest }, signal);
    byId("notice").replaceChildren();
    open(file);
    showToolbar(file);
    const boxes = highlight(hit?.locations ?? []);
    if (page || !boxes.length) turnTo(Number(page));
    else {
      if (phone.matches) zoomTo(boxes);
      reveal(boxes);
    }
    inspect();
  } catch (error) {
    if (!signal.aborted) showFailure(error);
  }
}

function showInstead(content, file) {
  open(null);
  inspect();
  showToolbar(file);
  byId("notice").replaceChildren(content);
}

function showFailure(error) {
  const notice = failure(error, () => arrive());
  if (hit) notice.append(make("h3", {}, "The passage as it was indexed"), make("blockquote", { dir: "auto" }, hit.text));
  showInstead(notice, error.file);
}

function showToolbar(file) {
  byId("toolbar").hidden = !place.hit && !place.file;
  byId("toolbar").classList.toggle("is-bare", !viewer.file);
  byId("title").textContent = file?.title || file?.name || "";
  byId("subtitle").replaceChildren(make("bdi", { title: file?.path ?? "" }, file?.name), hit ? ` · ${pageRange(hit)}` : "");
  byId("download").hidden = !hit;
}

// A plain link could not send the token.
async function download() {
  const { id, file } = hit;
  try {
    const href = URL.createObjectURL(await (await request(`chunks/${id}.pdf`, {})).blob());
    make("a", { href, download: `${file.name.replace(/\.pdf$/i, "")}-highlighted.pdf` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    showFailure(error);
  }
}

viewer.addEventListener("failure", ({ detail: error }) => showFailure(error));
viewer.addEventListener("page", () => {
  const { page, file } = viewer;
  byId("page-number").value = page;
  byId("page-count").textContent = `of ${file.sheets.length}`;
  byId("previous").disabled = page === 1;
  byId("next").disabled = page === file.sheets.length;
  clearTimeout(noting); // browsers limit how often the URL may change
  noting = setTimeout(notePage, 250);
  inspect();
});

// On its first page, a hit's link leads to its lines.
function notePage() {
  if (viewer.file) note({ page: viewer.page === (hit?.pages[0] ?? 1) ? "" : `${viewer.page}` });
}

async function share() {
  notePage();
  const toast = byId("toast");
  try {
    await navigator.clipboard.writeText(location.href);
    toast.textContent = "Link copied";
  } catch {
    toast.textContent = "Copy the link from the address bar";
  }
  setTimeout(() => toast.replaceChildren(), 2000);
}

function search(event) {
  event.preventDefault();
  const fields = Object.fromEntries(new FormData(byId("search")));
  go({ in: "", ...fields, q: fields.q.trim(), hit: "", file: "", page: "" });
  if (phone.matches) byId("query").blur();
}

const turnBy = (step) => viewer.file && turnTo(viewer.page + step);
const close = () => go({ hit: "", file: "", page: "", view: "" });
const toggleView = (view) => viewer.file && go({ view: place.view === view ? "" : view }, { replace: true });

byId("search").onsubmit = byId("only").onchange = byId("mode").onchange = search;
byId("back").onclick = close;
byId("previous").onclick = () => turnBy(-1);
byId("next").onclick = () => turnBy(1);
byId("smaller").onclick = () => zoomBy(-1);
byId("larger").onclick = () => zoomBy(1);
byId("share").onclick = share;
byId("download").onclick = download;
byId("page-number").onfocus = ({ target }) => target.select();
byId("page-number").onchange = ({ target }) => {
  const labelled = viewer.file.sheets.find(({ label }) => label === target.value.trim());
  turnTo(Number(target.value) || labelled?.page || viewer.page);
  target.value = viewer.page;
};
for (const choice of byId("views").children) choice.onclick = () => go({ view: choice.dataset.view }, { replace: true });

const KEYS = {
  "/": () => (byId("query").focus(), byId("query").select()),
  ArrowDown: () => moveBy(1),
  ArrowUp: () => moveBy(-1),
  j: () => moveBy(1),
  k: () => moveBy(-1),
  ArrowRight: () => turnBy(1),
  ArrowLeft: () => turnBy(-1),
  e: () => toggleView("elements"),
  c: () => toggleView("chunks"),
  "+": () => zoomBy(1),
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
if (place.q) listFiles().catch(() => {}); // the search tells of the same failure
if (!place.hit && !place.file && !phone.matches) byId("query").focus();
