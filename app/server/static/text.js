// Builds the API's `blocks`: paragraphs and tables, with formulas and matching words. No markup is ever parsed.

import { make } from "./common.js";
import { scrolling } from "./tables.js";

const MATHML = "http://www.w3.org/1998/Math/MathML";

export const blocks = (given) => given.map((block) => (block.rows ? table(block.rows) : words("p", block)));

function table(rows) {
  const columns = Math.max(...rows.map((cells) => cells.length));
  // In a chunk, a line without cells is a label or a piece of a long cell, and belongs to no one column.
  const cell = (one, _, cells) =>
    words(one.is_header ? "th" : "td", one, { rowSpan: one.row_span ?? 1, colSpan: one.column_span ?? (cells.length > 1 ? 1 : columns) });
  return scrolling(make("table", { dir: "auto" }, rows.map((cells) => make("tr", {}, cells.map(cell)))));
}

function words(tag, { runs, repeated }, properties = { dir: "auto" }) {
  const node = make(tag, properties, runs.flatMap(run));
  if (tag === "td" && node.textContent.startsWith("≈")) Object.assign(node, { className: "estimate", title: "An estimate" });
  node.classList.toggle("is-repeated", Boolean(repeated));
  return node;
}

function run({ text, match, math }, n, all) {
  if (math) return formula(math);
  const [before, after] = [all.slice(0, n), all.slice(n + 1)].map((some) => some.map((one) => one.text).join(""));
  const isPartOfNumber = (/\d[.,]$/.test(before) && /^\d/.test(text)) || (/\d$/.test(text) && /^[.,]\d/.test(after)); // as the 000 of 1,000
  return match && !isPartOfNumber ? make("mark", {}, text) : withDoubts(text);
}

// OCR writes [?] after a word that it is not sure of.
const withDoubts = (text) => text.split(/(\S*\[\?\])/).map((part, n) => (n % 2 ? make("span.doubtful", { title: "OCR may have misread this" }, part) : part));

function formula([tag, attributes, ...children]) {
  const node = document.createElementNS(MATHML, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.map((child) => (Array.isArray(child) ? formula(child) : child)));
  return node;
}
