// Lays a page's elements or chunks over it, and lists their text beside it under the page's report.

import { button, byId, count, failure, get, linger, loading, make, pageRange, turns } from "./common.js";
import { place } from "./place.js";
import { draw, erase, reveal, viewer } from "./viewer.js";

const CHUNK_COLOURS = 5;
const FLAGS = {
  empty: "Nothing is printed on this page.",
  scanned: "The page is a picture of text.",
  garbled: "A font on this page does not say which letters it shows.",
  sparse: "Little of what is printed here came out as text.",
  "ragged table": "A table's rows do not agree on their columns.",
  repaired: "The file is damaged, and was repaired in memory.",
};
const panel = byId("inspector");
const nextTurn = turns();

export async function inspect() {
  const signal = nextTurn();
  const { file, page } = viewer;
  const view = ["elements", "chunks"].includes(place.view) && file && page ? place.view : "";
  for (const choice of byId("views").children) choice.ariaPressed = choice.dataset.view === view;
  erase("overlay");
  panel.hidden = !view;
  if (!view) return;
  panel.replaceChildren(loading("Reading the page. The first one of a long file takes a few seconds."));
  try {
    await linger();
    const found = await get(`files/${file.id}/pages/${page}`, { digest: file.digest }, signal);
    const entries = view === "elements" ? found.elements.map(elementEntry) : found.chunks.map(chunkEntry);
    const nothing = make("p.state", {}, `No ${view} on this page. The report above says what was read.`);
    panel.replaceChildren(report(found, view), entries.length ? make("ol", {}, entries.map((entry) => lay(entry, page))) : nothing);
    panel.scrollTop = 0;
    if (view === "chunks") panel.querySelector(".is-hit")?.scrollIntoView({ block: "nearest" });
  } catch (error) {
    if (signal.aborted) return;
    if (error.file && error.code !== "unreadable") viewer.dispatchEvent(new CustomEvent("failure", { detail: error }));
    else panel.replaceChildren(failure(error, inspect));
  }
}

function report(found, view) {
  const { page, report: about, is_alone: isAlone, [view]: entries } = found;
  const { label } = viewer.file.sheets[page - 1];
  const method = `${about.ocr ? "OCR" : "Text layer"}, ordered by ${about.method === "tags" ? "the PDF's tags" : "layout"}`;
  const flags = about.flags.map((flag) => make("p.flag", {}, make("span.badge.warning", {}, flag), FLAGS[flag]));
  return make(
    "header",
    {},
    make("h2", {}, `Page ${label}`, make("span", {}, count(entries.length, view.slice(0, -1)))),
    make("p", {}, method, flags.length ? "." : ". No flags."),
    flags,
    about.unread && make("p.flag", {}, make("span.badge.warning", {}, "unread"), about.unread),
    isAlone && make("p", {}, "Read on its own, so heading levels and running headers may differ from the index's."),
    about.set_aside.length > 0 && setAside(about),
  );
}

// Reasons and counts. The words may be blacked out on the page, so they are fetched only on request.
function setAside({ page, set_aside: parts, characters }) {
  const { id, digest } = viewer.file;
  const row = (reason, text) => make("li", {}, make("span.badge", {}, reason), make("bdi", {}, text));
  const reasons = [...new Set(parts.map(({ reason }) => reason))];
  const list = make("ul", {}, reasons.map((reason) => row(reason, count(characters.set_aside[reason] ?? 0, "character"))));
  const show = button("Show the words", async () => {
    try {
      const { report } = await get(`files/${id}/pages/${page}`, { digest, hidden_text: "true" });
      list.replaceChildren(...report.set_aside.map(({ reason, text }) => row(reason, text)));
      show.remove();
    } catch (error) {
      panel.replaceChildren(failure(error, inspect));
    }
  });
  return make("details", {}, make("summary", {}, `${count(parts.length, "text")} set aside`), list, show);
}

function elementEntry({ order, type, level, text, font, font_size: size, in_chunks: inChunks, locations }) {
  const facts = [font && `${font} ${Math.round(size * 10) / 10} pt`, !inChunks && "in no chunk"];
  return { number: order, name: level ? `${type} ${level}` : type, colour: type, facts, text, locations };
}

function chunkEntry(chunk) {
  const { id, order, tokens, headings, text, locations } = chunk;
  const facts = [count(tokens, "token"), pageRange(chunk)];
  const context = chunk.embed_text.endsWith(text) ? chunk.embed_text.slice(0, -text.length).trim() : headings.join(" › ");
  return { number: order, name: "chunk", colour: order % CHUNK_COLOURS, facts, context, text, locations, isHit: id === place.hit };
}

// Draws an entry's boxes and returns its row. Choosing either one marks both.
function lay({ number, name, colour, facts, context, text, locations, isHit }, page) {
  const boxes = locations
    .filter((location) => location.page === page)
    .map((location) => draw("overlay", location, make("div.box", {}, make("span", {}, `${number}`), make("b", {}, name))));
  const row = make(
    "button.entry",
    {},
    make("span.about", {}, make("span.number", {}, `${number}`), make("b", {}, name), make("span", {}, facts.filter(Boolean).join(" · "))),
    context && make("span.context", { dir: "auto", title: "Embedded before the text" }, context),
    text && make("span.text", { dir: "auto" }, text),
  );
  row.classList.toggle("is-hit", Boolean(isHit));
  const both = [row, ...boxes];
  for (const node of both) {
    node.dataset.colour = colour;
    node.onpointerenter = node.onpointerleave = ({ type }) => both.forEach((one) => one.classList.toggle("is-near", type === "pointerenter"));
    node.onclick = () => {
      document.querySelectorAll(".is-chosen").forEach((one) => one.classList.remove("is-chosen"));
      both.forEach((one) => one.classList.add("is-chosen"));
      if (node !== row) row.scrollIntoView({ block: "nearest" });
      else if (boxes.length) reveal(boxes);
    };
  }
  return make("li", {}, row);
}
