// Tables that are wider than their place. No number may be shown in part, or under another column's name.

import { count, make } from "./common.js";

const FEWEST_COLUMNS = 4; // that a card shows of a wide table, if it has so many

// The table in a frame that scrolls sideways. A cell that the frame's edge would cut shows an ellipsis.
export function scrolling(table) {
  const frame = make("div.table", {}, table);
  const hideIfCut = ({ target, boundingClientRect: cell, intersectionRect: seen, rootBounds }) =>
    target.classList.toggle("is-cut", seen.width < cell.width - 1 && cell.width < rootBounds?.width);
  const watcher = new IntersectionObserver((entries) => entries.forEach(hideIfCut), { root: frame, threshold: [0, 0.98, 0.99, 1] });
  table.querySelectorAll("th, td").forEach((cell) => watcher.observe(cell));
  return frame;
}

// A card cannot be scrolled, so a table that is too wide for it is turned: each row's label, and under it a line for each column.
export function fitToCard(frame) {
  if (frame.scrollWidth <= frame.clientWidth) return;
  const all = [...frame.querySelectorAll("tr")].map((row) => [...row.cells]);
  const [header, rows] = [all.filter(([cell]) => cell.matches("th")), all.filter(([cell]) => cell.matches("td"))];
  const names = header.filter((cells) => cells.length > 1).length === 1 ? header.find((cells) => cells.length > 1) : [];
  const titles = header.filter((cells) => cells.length === 1).map(([cell]) => make("p.headings", {}, contentOf(cell)));
  frame.replaceWith(...titles, ...rows.map((cells) => record(cells, names)));
}

// The columns that match the question best are all shown, and then others up to the fewest.
function record([label, ...values], [corner, ...names]) {
  const columns = values.map((value, n) => ({ name: names[n], value, score: matches(names[n]) + matches(value) })).filter(({ value }) => value.textContent);
  const ranked = columns.toSorted((a, b) => b.score - a.score);
  const shown = ranked.filter(({ score }, rank) => rank < FEWEST_COLUMNS || score === ranked[0].score);
  const lines = shown.flatMap(({ name, value }) => [make("dt", {}, contentOf(name)), make("dd", { className: value.className }, contentOf(value))]);
  return make(
    "div.record",
    { dir: "auto" },
    make("p", {}, make("b", {}, contentOf(label)), corner?.textContent && make("span.headings", {}, contentOf(corner))),
    make("dl", {}, lines),
    shown.length < columns.length && make("p.headings", {}, `and ${count(columns.length - shown.length, "more column")}`),
  );
}

const contentOf = (cell) => [...(cell?.cloneNode(true).childNodes ?? [])];
const matches = (cell) => cell?.querySelectorAll("mark").length ?? 0;
