// The panel beside the pages. It lays a page's elements or chunks over it and lists them under its report, or shows the outline.

import { button, byId, count, get, linger, loading, make, pageRange, steps, turns } from "./common.js";
import { failure } from "./failures.js";
import { markCurrent, outline } from "./outline.js";
import { place } from "./place.js";
import { blocks } from "./text.js";
import { draw, erase, reveal, viewer } from "./viewer.js";

const CHUNK_COLOURS = 5;
const FLAGS = {
  empty: "Nothing is printed on this page.",
  scanned: "The page is a picture of text.",
  garbled: "A font on this page does not say which letters it shows.",
  sparse: "Little of what is printed here came out as text.",
  "ragged table": "A table's rows do not agree on their columns.",
  transcribed: "A vision model wrote this text from a picture of the page.",
  "unsure formula": "A formula on this page may have been misread.",
  repaired: "The file is damaged, and was repaired in memory.",
};
const ORIGINS = {
  "text layer": "Read from the text layer",
  "old OCR layer": "Read from an old OCR layer that came with the scan",
  OCR: "Read by OCR",
  "text layer and OCR": "Read from the text layer, with only a picture read by OCR",
};
const ENDINGS = { document: "This is the file's last chunk.", section: "Ends with its section." };
const PLACES = {
  section: "before a heading",
  element: "between elements",
  row: "between table rows",
  item: "between list items",
  sentence: "between sentences",
  word: "inside a long sentence or row",
};
const REASONS = {
  limit: "what follows would not fit",
  boundary: "the rest of the section would not fit, and this is the best break within the limit",
  "short rest": "the rest of the section would not fit, and a later cut would leave a very short chunk",
};
const panel = byId("inspector");
const nextTurn = turns();

viewer.addEventListener("page", () => place.view === "outline" || inspect());

export async function inspect({ takesFocus = false } = {}) {
  const signal = nextTurn();
  const { file, page } = viewer;
  const view = ["outline", "elements", "chunks"].includes(place.view) && file && page ? place.view : "";
  for (const choice of byId("views").children) choice.ariaPressed = choice.dataset.view === view;
  erase("overlay");
  if (!view && panel.contains(document.activeElement)) byId("pages").focus();
  panel.hidden = !view;
  if (!view) return;
  panel.replaceChildren(loading("Reading the file…"));
  try {
    await linger();
    panel.replaceChildren(...(view === "outline" ? await outline(signal) : await pageView(view, signal)));
    panel.scrollTop = 0;
    panel.querySelector(".is-hit")?.scrollIntoView({ block: "nearest" });
    markCurrent();
    if (takesFocus) panel.querySelector(".heading[aria-current]")?.focus();
  } catch (error) {
    if (signal.aborted) return;
    if (error.file && error.code !== "unreadable") viewer.dispatchEvent(new CustomEvent("failure", { detail: error }));
    else panel.replaceChildren(failure(error, inspect));
  }
}

async function pageView(view, signal) {
  const { file, page } = viewer;
  const found = await get(`files/${file.id}/pages/${page}`, { digest: file.digest }, signal);
  const entries = view === "elements" ? found.elements.map(elementEntry) : found.chunks.map((chunk) => chunkEntry(chunk, found));
  const nothing = make("p.state", {}, `No ${view} on this page. The report above says what was read.`);
  return [report(found, view), entries.length ? make("ol", {}, entries.map((entry) => lay(entry, page))) : nothing];
}

function report(found, view) {
  const { page, report: about, [view]: entries } = found;
  const { label } = viewer.file.sheets[page - 1];
  const method = `${ORIGINS[found.text_from]}, and ordered by ${about.method === "tags" ? "the PDF's tags" : "layout"}`;
  const flags = about.flags.map((flag) => make("p.flag", {}, make("span.badge.warning", {}, flag), flag === "unsure" ? about.unsure : FLAGS[flag]));
  return make(
    "header",
    {},
    make("h2", {}, `Page ${label}`, make("span", {}, count(entries.length, view.slice(0, -1)))),
    make("p", {}, method, flags.length ? "." : ". No flags."),
    flags,
    about.unread && make("p.flag", {}, make("span.badge.warning", {}, "unread"), about.unread),
    steps(found.advice),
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

function elementEntry({ order, type, level, blocks: content, font, font_size: size, in_chunks: inChunks, locations }) {
  const facts = [type === "chart" && "read from the drawing", font && `${font} ${Math.round(size * 10) / 10} pt`, !inChunks && "in no chunk"];
  return { number: order, name: level ? `${type} ${level}` : type, colour: type, facts, content, locations };
}

function chunkEntry(chunk, { max_tokens: limit }) {
  const { id, order, tokens, headings, text, repeated, locations, blocks: content } = chunk;
  const facts = [limit ? `${tokens} of ${limit} tokens` : count(tokens, "token"), pageRange(chunk)];
  const context = chunk.embed_text.endsWith(text) ? chunk.embed_text.slice(0, -text.length).trim() : headings.join(" › ");
  const remark = `${repeated ? "Repeats the text in grey. " : ""}${ending(chunk)}`;
  const repeatedBoxes = locations.slice(0, chunk.header_boxes);
  return { number: order, name: "chunk", colour: order % CHUNK_COLOURS, facts, context, content, remark, locations, repeatedBoxes, isHit: id === place.hit };
}

function ending({ ends_with: end, cut_for: reason }) {
  if (reason) return `Cut ${PLACES[end]}: ${REASONS[reason]}.`;
  return ENDINGS[end] ?? "Cut by another version or with other settings. Index the file again to see why it ends here.";
}

// Draws an entry's boxes and returns its row. Choosing either one marks both.
function lay({ number, name, colour, facts, context, content, remark, locations, repeatedBoxes = [], isHit }, page) {
  const box = (location) =>
    repeatedBoxes.includes(location)
      ? make("div.box.is-repeated", {}, make("b", {}, `repeated in chunk ${number}`))
      : make("div.box", {}, make("span", {}, `${number}`), make("b", {}, name));
  const boxes = locations.filter((location) => location.page === page).map((location) => draw("overlay", location, box(location)));
  const row = make(
    "button.entry",
    {},
    make("span.about", {}, make("span.number", {}, `${number}`), make("b", {}, name), make("span", {}, facts.filter(Boolean).join(" · "))),
    context && make("span.context", { dir: "auto", title: "Embedded before the text" }, context),
    make("div.text", {}, blocks(content)),
    remark && make("span.remark", {}, remark),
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
