// A file's pages in one scrolling column. Only those near the window hold a picture.

import { byId, linger, make, request } from "./common.js";

const ZOOMS = [0.5, 0.75, 1, 1.5, 2, 3];
const WIDTH_STEP = 200; // pixels; a small resize needs no new picture
const MOST_PIXELS = 4000;
const MARGIN = 32;
const column = byId("pages");
const nearby = new Map(); // a sheet, and what aborts its picture
const watcher = new IntersectionObserver(
  (entries) => entries.forEach(({ target, isIntersecting }) => (isIntersecting ? paint(target) : release(target))),
  { root: column, rootMargin: "60% 100%" },
);
let sheets = [];
let zoom = 1;
let settledAt = null; // where our own last scroll ended
// The spot being read: `share` of the way down `sheet`, `level` of the way down the window, in a column of `length`.
let anchor = {};

// It sends "page" when another page is in view, and "failure" when the file can no longer be shown.
export const viewer = Object.assign(new EventTarget(), { file: null, page: 0 });
const send = (type, detail) => viewer.dispatchEvent(new CustomEvent(type, { detail }));

export function open(file) {
  if (file && viewer.file?.id === file.id && viewer.file.digest === file.digest) return;
  watcher.disconnect();
  [...nearby.keys()].forEach(release);
  Object.assign(viewer, { file, page: 0 });
  anchor = {};
  sheets = (file?.sheets ?? []).map(({ page, label, width, height }) => {
    const sheet = make("div.sheet", { number: page }, make("div.highlights", {}), make("div.overlay", {}));
    sheet.dataset.page = page;
    sheet.dataset.label = label;
    sheet.style.setProperty("--shape", width / height);
    watcher.observe(sheet);
    return sheet;
  });
  column.replaceChildren(...sheets);
  column.hidden = !file;
  byId("continues").hidden = true;
}

// Puts a box in a layer of its page, as shares of the page so that it holds at any size.
export function draw(layer, { page, bbox: [left, bottom, right, top] }, node) {
  const { width, height } = viewer.file.sheets[page - 1];
  const shares = { left: left / width, top: 1 - top / height, width: (right - left) / width, height: (top - bottom) / height };
  for (const [side, share] of Object.entries(shares)) node.style[side] = `${100 * share}%`;
  sheets[page - 1].querySelector(`.${layer}`).append(node);
  return node;
}

export function erase(layer) {
  column.querySelectorAll(`.${layer} > *`).forEach((node) => node.remove());
}

export function highlight(locations) {
  erase("highlights");
  return locations.map((location) => draw("highlights", location, make("div.highlight", {})));
}

// Centres the boxes if they fit in the window, and else starts at the first.
export function reveal(boxes) {
  const frame = column.getBoundingClientRect();
  const rects = boxes.map((box) => box.getBoundingClientRect());
  const shift = (start, end, size) => {
    const low = Math.min(...rects.map((rect) => rect[start]));
    const high = Math.max(...rects.map((rect) => rect[end]));
    const fits = high - low <= size - MARGIN;
    return (fits ? (low + high - size) / 2 : rects[0][start] - (start === "top" ? size / 5 : MARGIN / 2)) - frame[start];
  };
  column.scrollBy(shift("left", "right", column.clientWidth), shift("top", "bottom", column.clientHeight));
  settle(boxes[0].closest(".sheet").number, (boxes[0].getBoundingClientRect().top - frame.top) / column.clientHeight);
}

// A whole page is too small to read on a phone, so the boxes get the window's width.
export function zoomTo(boxes) {
  const rects = boxes.map((box) => box.getBoundingClientRect());
  const width = Math.max(...rects.map((rect) => rect.right)) - Math.min(...rects.map((rect) => rect.left));
  setZoom(Math.min(Math.max((zoom * (column.clientWidth - MARGIN - 2)) / width, 1), 2));
}

export function turnTo(number) {
  const sheet = sheets[Math.min(Math.max(Math.trunc(number) || 1, 1), sheets.length) - 1];
  column.scrollTop = sheet.offsetTop - MARGIN / 2;
  settle(sheet.number, (sheet.offsetTop - column.scrollTop) / column.clientHeight);
}

export function zoomBy(step) {
  setZoom((step > 0 ? ZOOMS.find((one) => one > zoom) : ZOOMS.findLast((one) => one < zoom)) ?? zoom);
}

function setZoom(wanted) {
  zoom = wanted;
  const across = (column.scrollLeft + column.clientWidth / 2) / column.scrollWidth;
  column.style.setProperty("--zoom", zoom);
  column.scrollLeft = across * column.scrollWidth - column.clientWidth / 2;
  refit();
}

async function paint(sheet) {
  const width = Math.min(Math.ceil((sheet.clientWidth * Math.max(devicePixelRatio, 1.5)) / WIDTH_STEP) * WIDTH_STEP, MOST_PIXELS);
  if (!width || width <= nearby.get(sheet)?.width) return;
  nearby.get(sheet)?.controller.abort();
  const controller = new AbortController();
  nearby.set(sheet, { width, controller });
  const { id, digest } = viewer.file;
  try {
    await linger();
    const response = await request(`files/${id}/pages/${sheet.number}.png`, { width, digest }, controller.signal);
    const picture = make("img", { src: URL.createObjectURL(await response.blob()), alt: `Page ${sheet.dataset.label}` });
    await picture.decode().finally(() => URL.revokeObjectURL(picture.src));
    if (!controller.signal.aborted) fill(sheet, picture);
  } catch (error) {
    if (controller.signal.aborted) return;
    if (error.code === "unreadable") fill(sheet, make("p.state", {}, `${error.message}. Turn to another page.`));
    else send("failure", error);
  }
}

function release(sheet) {
  nearby.get(sheet)?.controller.abort();
  nearby.delete(sheet);
  fill(sheet);
}

function fill(sheet, ...content) {
  sheet.querySelector("img, .state")?.remove();
  sheet.prepend(...content);
}

// Keeps the spot being read in its place once the pages have another size.
function refit() {
  if (!anchor.sheet?.isConnected || !column.clientHeight) return;
  column.scrollTop = anchor.sheet.offsetTop + anchor.share * anchor.sheet.offsetHeight - anchor.level * column.clientHeight;
  settle(viewer.page, anchor.level);
  [...nearby.keys()].forEach(paint);
}

// The page that was asked for stays the current one, even if the column cannot scroll far enough to centre it.
function settle(number, level) {
  settledAt = column.scrollTop;
  look(number, level);
}

function look(number, level) {
  const depth = column.scrollTop + level * column.clientHeight;
  const sheet = sheets[number - 1] ?? sheets.findLast((one) => one.offsetTop <= depth) ?? sheets[0];
  anchor = { sheet, share: (depth - sheet.offsetTop) / sheet.offsetHeight, level, length: column.scrollHeight };
  offerTheRest();
  if (sheet.number !== viewer.page) {
    viewer.page = sheet.number;
    send("page");
  }
}

// Where a hit goes on outside the window, a button leads there.
function offerTheRest() {
  const frame = column.getBoundingClientRect();
  const boxes = [...column.querySelectorAll(".highlight")];
  const isSeen = boxes.map((box) => box.getBoundingClientRect()).map((r) => r.top < frame.bottom - 8 && r.bottom > frame.top + 8);
  const next = isSeen.indexOf(false, isSeen.indexOf(true));
  const offer = byId("continues");
  offer.hidden = !isSeen.includes(true) || next < 0;
  if (offer.hidden) return;
  const arrow = boxes[next].getBoundingClientRect().top < frame.top ? "↑" : "↓";
  offer.textContent = `Continues on page ${boxes[next].closest(".sheet").dataset.label} ${arrow}`;
  offer.onclick = () => reveal(boxes.slice(next));
}

column.addEventListener("scroll", () => {
  if (!sheets.length || column.scrollTop === settledAt) return;
  if (column.scrollHeight !== anchor.length) return refit(); // a resize moved the column, not the user
  settledAt = null;
  // The middle of the window counts, but near either end that line moves out, so every page gets its turn.
  const [above, below] = [column.scrollTop, column.scrollHeight - column.clientHeight - column.scrollTop];
  const reach = column.clientHeight / 2;
  look(null, Math.min(above, reach) / (Math.min(above, reach) + Math.min(below, reach)) || 0);
});
new ResizeObserver(refit).observe(column);
