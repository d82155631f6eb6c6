// The file's headings, to move by.

import { byId, get, make } from "./common.js";
import { notePlace } from "./place.js";
import { draw, erase, reveal, spot, viewer } from "./viewer.js";

const NEAR = 0.02; // of a page's height

export async function outline(signal) {
  const { id, digest, sheets } = viewer.file;
  const { headings } = await get(`files/${id}/outline`, { digest }, signal);
  const levels = [...new Set(headings.map(({ level }) => level))].sort((a, b) => a - b);
  const rows = headings.map(({ level, text, locations: [location] }) => {
    const onclick = () => {
      notePlace();
      history.pushState(history.state, ""); // so that Back undoes the jump
      erase("overlay");
      reveal([draw("overlay", location, make("div.heading-mark", {}))], { atTop: true });
      mark(row);
    };
    const label = make("span.cite", {}, sheets[location.page - 1].label);
    const row = make("button.heading", { onclick, depth: location.page + 1 - location.bbox[3] / sheets[location.page - 1].height }, make("bdi", {}, text), label);
    row.style.setProperty("--indent", levels.indexOf(level));
    return make("li", {}, row);
  });
  const body = rows.length ? make("ol", { onkeydown: moveFocus }, rows) : make("p.state", {}, "No headings were found in this file.");
  return [make("header", {}, make("h2", {}, "Outline")), body];
}

const headings = () => [...byId("inspector").querySelectorAll(".heading")];

// Marks the last heading above the spot being read. Columns put several at one height, so one that is marked there stays.
export function markCurrent() {
  const { page, share } = spot();
  const rows = headings();
  const isAtSpot = ({ ariaCurrent, depth }) => ariaCurrent && Math.abs(depth - page - share) <= NEAR;
  if (rows.length && !rows.some(isAtSpot)) mark(rows.findLast(({ depth }) => depth <= page + share + NEAR) ?? rows[0]);
}

function mark(current) {
  if (current.ariaCurrent) return;
  for (const row of headings()) row.ariaCurrent = row === current ? "true" : null;
  current.scrollIntoView({ block: "nearest" });
}

function moveFocus(event) {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  headings()[headings().indexOf(event.target) + step]?.focus();
}

viewer.addEventListener("move", markCurrent);
