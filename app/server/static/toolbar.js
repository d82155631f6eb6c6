// The toolbar's name, page box and link button.

import { byId, make, pageRange } from "./common.js";
import { fileName } from "./files.js";
import { notePlace, place } from "./place.js";
import { rotate, turnTo, viewer, zoomBy } from "./viewer.js";

const box = byId("page-number");
let toasting;

export const turnBy = (step) => viewer.file && turnTo(viewer.page + step);

export function showToolbar(file, hit) {
  byId("toolbar").hidden = !place.hit && !place.file;
  byId("toolbar").classList.toggle("is-bare", !viewer.file);
  byId("title").textContent = file?.title || file?.name || "";
  const isConverted = viewer.file && !file.is_added && !/\.pdf$/i.test(file.name); // its pages are not the file's own
  const parts = [file && fileName(file), hit && make("span", {}, ` · ${pageRange(hit)}`), isConverted && make("span", {}, " · as a PDF")];
  byId("subtitle").replaceChildren(...parts.filter(Boolean));
}

function showPage() {
  const { page, file: { sheets } } = viewer;
  const { label } = sheets[page - 1];
  box.value = label;
  byId("page-count").textContent = label === `${page}` ? `of ${sheets.length}` : `(${page} of ${sheets.length})`;
  byId("previous").disabled = page === 1;
  byId("next").disabled = page === sheets.length;
}

// A printed label comes first: the nearest, as a file may count from 1 more than once. "#12" is the PDF's page 12.
function pageNamed(text) {
  const { sheets } = viewer.file;
  const distance = ({ page }) => Math.abs(page - viewer.page);
  const nearest = (matches) => sheets.filter(matches).sort((a, b) => distance(a) - distance(b))[0];
  const exact = nearest(({ label }) => label === text);
  return exact ?? nearest(({ label }) => label.toLowerCase() === text.toLowerCase()) ?? sheets[text.replace(/^#/, "") - 1];
}

export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toasting);
  toasting = setTimeout(() => byId("toast").replaceChildren(), 4000);
}

async function share() {
  notePlace();
  try {
    await navigator.clipboard.writeText(location.href);
    toast("Link copied");
  } catch {
    toast("Copy the link from the address bar");
  }
}

viewer.addEventListener("page", showPage);
box.onfocus = () => box.select();
box.onchange = () => {
  const text = box.value.trim();
  const sheet = pageNamed(text);
  if (sheet) turnTo(sheet.page);
  else if (text) toast(`There is no page ${text}`);
  showPage();
};
box.onkeyup = ({ key }) => key === "Enter" && box.blur(); // so that a phone's keyboard closes, and shortcuts work
byId("previous").onclick = () => turnBy(-1);
byId("next").onclick = () => turnBy(1);
byId("smaller").onclick = () => zoomBy(-1);
byId("larger").onclick = () => zoomBy(1);
byId("rotate").onclick = rotate;
byId("share").onclick = share;
