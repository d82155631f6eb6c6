// The file's headings, to move by.

import { byId, get, make } from "./common.js";
import { draw, erase, reveal, spot, viewer } from "./viewer.js";

export async function outline(signal) {
  const { id, digest, sheets } = viewer.file;
  const { headings } = await get(`files/${id}/outline`, { digest }, signal);
  const levels = [...new Set(headings.map(({ level }) => level))].sort((a, b) => a - b);
  const rows = headings.map(({ level, text, locations: [location] }) => {
    const onclick = () => {
      erase("overlay");
      reveal([draw("overlay", location, make("div.heading-mark", {}))], { atTop: true });
    };
    const label = make("span.cite", {}, sheets[location.page - 1].label);
    const row = make("button.heading", { onclick, depth: location.page + 1 - location.bbox[3] / sheets[location.page - 1].height }, make("bdi", {}, text), label);
    row.style.setProperty("--indent", levels.indexOf(level));
    return make("li", {}, row);
  });
  const body = rows.length ? make("ol", {}, rows) : make("p.state", {}, "No headings were found in this file.");
  return [make("header", {}, make("h2", {}, "Outline")), body];
}

// Marks the last heading above the spot being read.
export function markCurrent() {
  const { page, share } = spot();
  const rows = [...byId("inspector").querySelectorAll(".heading")];
  const current = rows.findLast(({ depth }) => depth <= page + share + 0.02) ?? rows[0];
  if (!current || current.ariaCurrent) return;
  for (const row of rows) row.ariaCurrent = row === current ? "true" : null;
  current.scrollIntoView({ block: "nearest" });
}

viewer.addEventListener("move", markCurrent);
