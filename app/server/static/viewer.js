// A file's pages in one scrolling column. Only those near the window hold a picture.

import { byId, linger, make, phone, request } from "./common.js";
import { versionOf } from "./files.js";

const ZOOMS = [0.5, 0.75, 1, 1.5, 2, 3];
const WIDTH_STEP = 200; // pixels; a small resize needs no new picture
const MOST_PIXELS = 4000;
const MARGIN = 32;
const LEGIBLE_SCALE = 1.15; // pixels to a point, at which body text can be read on a phone
const WIDEST_PAPER = 800; // points; a wider page is a slide or a poster, with larger type
const column = byId("pages");
const nearby = new Map(); // a sheet, and what aborts its picture
const watcher = new IntersectionObserver(
  (entries) => entries.forEach(({ target, isIntersecting }) => (isIntersecting ? paint(target) : release(target))),
  { root: column, rootMargin: "60% 100%" },
);
let sheets = [];
let zoom = 1;
let rotation = 0; // degrees clockwise
let marked = []; // the boxes of the hit
let pinpoint = []; // those of its answer, or else all of them
let settledAt = null; // where our own last scroll ended
// The spot being read: `share` of the way down `sheet`, `level` of the way down the window, in a column of `length`.
let anchor = {};

// It sends "move" at any scroll or zoom, "page" when another page is in view, and "failure" when the file can no longer be shown.
export const viewer = Object.assign(new EventTarget(), { file: null, page: 0 });
const send = (type, detail) => viewer.dispatchEvent(new CustomEvent(type, { detail }));

export function open(file) {
  if (file && versionOf(viewer.file) === versionOf(file)) return;
  watcher.disconnect();
  [...nearby.keys()].forEach(release);
  Object.assign(viewer, { file, page: 0 });
  anchor = {};
  marked = pinpoint = [];
  sheets = (file?.sheets ?? []).map(({ page, label }) => {
    const paper = make("div.paper", {}, make("div.highlights", {}), make("div.overlay", {}));
    const doubt = file.unsure[page];
    const sheet = make("div.sheet", { number: page, paper }, paper, doubt && make("p.doubt", {}, `Unsure page: ${doubt}`));
    sheet.dataset.page = page;
    sheet.dataset.label = label;
    watcher.observe(sheet);
    return sheet;
  });
  setRotation(0);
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

export function highlight(locations, answer) {
  erase("highlights");
  marked = locations.map((location) => draw("highlights", location, make(answer.length ? "div.highlight.is-rest" : "div.highlight", {})));
  pinpoint = answer.length ? answer.map((location) => draw("highlights", location, make("div.pinpoint", {}))) : marked;
}

// Opens on the answer. A whole page is too small to read on a phone, so there it is zoomed, as far as the answer's width allows.
export function land() {
  if (phone.matches) {
    const sheet = pinpoint[0].closest(".sheet");
    const { width, height } = viewer.file.sheets[sheet.number - 1];
    const legible = LEGIBLE_SCALE * Math.min(rotation % 180 ? height : width, WIDEST_PAPER);
    const rects = pinpoint.map((box) => box.getBoundingClientRect());
    const answerWidth = Math.max(...rects.map(({ right }) => right)) - Math.min(...rects.map(({ left }) => left));
    const growth = Math.min(legible / sheet.clientWidth, (column.clientWidth - MARGIN - 2) / answerWidth);
    setZoom(Math.max(zoom * growth, 1));
  }
  reveal(marked); // as much of the hit as fits, as long as its answer is well in view
  if (pinpoint.every((box) => isInWindow(box, { inset: MARGIN, whole: true }))) settleOn(pinpoint[0]);
  else reveal(pinpoint);
}

// Centres the boxes if they fit in the window, and else starts at the first.
export function reveal(boxes, { atTop = false } = {}) {
  const frame = column.getBoundingClientRect();
  const rects = boxes.map((box) => box.getBoundingClientRect());
  const shift = (start, end, size, lead, mayCentre) => {
    const low = Math.min(...rects.map((rect) => rect[start]));
    const high = Math.max(...rects.map((rect) => rect[end]));
    const fits = mayCentre && high - low <= size - MARGIN;
    return (fits ? (low + high - size) / 2 : rects[0][start] - lead) - frame[start];
  };
  const { clientWidth: width, clientHeight: height } = column;
  column.scrollBy(shift("left", "right", width, MARGIN / 2, !atTop), shift("top", "bottom", height, atTop ? MARGIN : height / 5, !atTop));
  settleOn(boxes[0]);
}

// 12.5 is halfway down page 12.
export function turnTo(number) {
  const sheet = sheets[Math.min(Math.max(Math.trunc(number) || 1, 1), sheets.length) - 1];
  const share = number % 1 || 0;
  column.scrollTop = sheet.offsetTop + share * sheet.offsetHeight - MARGIN / 2;
  if (share) lookAtMiddle();
  else settle(sheet.number, (sheet.offsetTop - column.scrollTop) / column.clientHeight);
}

// The page that a link should name: none while the hit is in view, or the user has scrolled only a little past it.
export function linkedPage() {
  const inset = settledAt === null ? -column.clientHeight : 0;
  if (marked.length ? marked.some((box) => isInWindow(box, { inset })) : column.scrollTop < MARGIN) return "";
  const top = column.scrollTop + MARGIN / 2 + 1;
  const sheet = sheets.findLast((one) => one.offsetTop <= top) ?? sheets[0];
  return `${Number((sheet.number + Math.max(top - sheet.offsetTop, 0) / sheet.offsetHeight).toFixed(2))}`;
}

export const spot = () => ({ page: viewer.page, share: anchor.share, level: anchor.level, across: across(), zoom, rotation });

export function restore(saved) {
  anchor = { sheet: sheets[saved.page - 1] ?? sheets[0], share: saved.share, level: saved.level };
  setRotation(saved.rotation);
  setZoom(saved.zoom, saved.across);
}

export function zoomBy(step) {
  keepingTheAnswer(() => setZoom((step > 0 ? ZOOMS.find((one) => one > zoom) : ZOOMS.findLast((one) => one < zoom)) ?? zoom));
}

export function rotate() {
  keepingTheAnswer(() => {
    setRotation((rotation + 90) % 360);
    refit();
  });
}

function keepingTheAnswer(resize) {
  const wasSeen = pinpoint.some((box) => isInWindow(box));
  resize();
  if (wasSeen && !pinpoint.every((box) => isInWindow(box, { whole: true }))) reveal(pinpoint);
}

const across = () => (column.scrollLeft + column.clientWidth / 2) / column.scrollWidth;

function setZoom(wanted, middle = across()) {
  zoom = wanted;
  column.style.setProperty("--zoom", zoom);
  column.scrollLeft = middle * column.scrollWidth - column.clientWidth / 2;
  refit();
}

function setRotation(degrees) {
  rotation = degrees;
  const isSideways = rotation % 180 > 0;
  column.style.setProperty("--rotation", `${rotation}deg`);
  column.classList.toggle("is-sideways", isSideways);
  for (const sheet of sheets) {
    const { width, height } = viewer.file.sheets[sheet.number - 1];
    sheet.style.setProperty("--shape", isSideways ? height / width : width / height);
  }
}

// Whether the box reaches into the window, less `inset` pixels on each side; or with `whole`, lies inside it.
function isInWindow(box, { inset = 8, whole = false } = {}) {
  const [frame, rect] = [column.getBoundingClientRect(), box.getBoundingClientRect()];
  const fits = (start, end, size) => rect[whole ? start : end] > frame[start] + inset && rect[whole ? end : start] < frame[start] + size - inset;
  return fits("top", "bottom", column.clientHeight) && fits("left", "right", column.clientWidth);
}

async function paint(sheet) {
  const width = Math.min(Math.ceil((sheet.paper.clientWidth * Math.max(devicePixelRatio, 1.5)) / WIDTH_STEP) * WIDTH_STEP, MOST_PIXELS);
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
  sheet.paper.prepend(...content);
}

// Keeps the spot being read in its place once the pages have another size.
function refit() {
  if (!anchor.sheet?.isConnected || !column.clientHeight) return;
  column.scrollTop = anchor.sheet.offsetTop + anchor.share * anchor.sheet.offsetHeight - anchor.level * column.clientHeight;
  settle(anchor.sheet.number, anchor.level);
  [...nearby.keys()].forEach(paint);
}

// The page that was asked for stays the current one, even if the column cannot scroll far enough to centre it.
function settle(number, level) {
  settledAt = column.scrollTop;
  look(number, level);
}

function settleOn(box) {
  settle(box.closest(".sheet").number, (box.getBoundingClientRect().top - column.getBoundingClientRect().top) / column.clientHeight);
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
  send("move");
}

// The middle of the window counts, but near either end that line moves out, so every page gets its turn.
function lookAtMiddle() {
  settledAt = null;
  const [above, below] = [column.scrollTop, column.scrollHeight - column.clientHeight - column.scrollTop];
  const reach = column.clientHeight / 2;
  look(null, Math.min(above, reach) / (Math.min(above, reach) + Math.min(below, reach)) || 0);
}

// A button leads to where a hit goes on outside the window, or back to it.
function offerTheRest() {
  const isPartlySeen = new Set(pinpoint.map((box) => isInWindow(box))).size > 1;
  const passage = isPartlySeen ? pinpoint : marked;
  const isSeen = passage.map((box) => isInWindow(box));
  const isAway = !isSeen.includes(true);
  const next = isSeen.indexOf(false, isSeen.indexOf(true));
  const offer = byId("continues");
  offer.hidden = !marked.length || (!isAway && next < 0);
  if (offer.hidden) return;
  const boxes = isAway ? pinpoint : passage.slice(next);
  const [frame, { top, bottom, left }] = [column.getBoundingClientRect(), boxes[0].getBoundingClientRect()];
  const arrows = [[bottom < frame.top + 8, "↑"], [top > frame.bottom - 8, "↓"], [left < frame.left, "←"], [true, "→"]];
  const words = isAway ? "Back to the highlight" : `Continues on page ${boxes[0].closest(".sheet").dataset.label}`;
  offer.textContent = `${words} ${arrows.find(([applies]) => applies)[1]}`;
  offer.onclick = () => reveal(boxes);
}

column.addEventListener("scroll", () => {
  if (!anchor.sheet) return;
  if (column.scrollHeight !== anchor.length) refit(); // a resize moved the column, not the user
  else if (column.scrollTop === settledAt) look(viewer.page, anchor.level);
  else lookAtMiddle();
});
new ResizeObserver(refit).observe(column);
