// @ts-check
// The scene: figures, numbers and words. Plots outlive the slot that Streamlit gives them.

import * as channel from "../live/channel.js";
import { element, label, refill } from "./dom.js";
import { Plot } from "../figures/plot.js";
import { fit } from "../live/projector.js";
import { explain } from "./terms.js";

/**
 * @typedef {{ label: string, text: string, pinned: string }} Reading
 * @typedef {{ title: string, columns: [string, string[]][], remark: string }} Aside
 * @typedef {{ figures: string[], thumbnails: string[], numbers: Reading[][], note: string, credit: string,
 *   height?: number, aside?: Aside, meanings?: string[][], dark?: object }} Scene
 */

const part = (/** @type {string} */ className) => element("div", { className });
const rows = { figures: part("row"), thumbnails: part("row thumbnails") };
/** @type {{ figures: Plot[], thumbnails: Plot[] }} */
const plots = { figures: [], thumbnails: [] };
const [aside, numbers, credit] = [part("aside"), part("nngp-numbers"), element("p", { className: "credit" })];
const [note, refusal] = ["note", "refusal"].map((className) => element("p", { className, role: "status" }));
const [doing, done] = [element("span"), element("progress")];
const bar = element("label", { className: "nngp-bar" }, doing, done);
const chart = part("nngp-chart");
const box = part("stage");
chart.append(rows.figures, rows.thumbnails, refusal);
box.append(chart, aside, numbers, note, credit);

/** @type {Scene} */
const EMPTY = { figures: [], thumbnails: [], numbers: [], note: "", credit: "" };
let shown = { page: "", scene: EMPTY, epoch: -1 };
/** What the latest run has brought. @type {{ run: number, scene?: boolean, last?: boolean, sentence?: string }} */
let news = { run: 0 };

/** Take in a message's scene and its ending, and say whether they need drawing. @param {import("../live/inbox.js").Message} message */
export function take({ run, page, pieces }) {
  if (run !== news.run || pieces.folds) bar.remove();
  if (shown.page !== page) shown = { page, scene: EMPTY, epoch: -1 };
  else if (!("scene" in pieces || pieces.ending)) return false;
  if (run !== news.run) news = { run };
  if (pieces.scene) [shown, news.scene] = [{ page, scene: pieces.scene, epoch: channel.epoch }, true];
  if (pieces.ending) news = { ...news, last: true, sentence: pieces.ending.sentence };
  // A form that is not filled in has no picture, and says why itself.
  if (news.last && !news.scene && !news.sentence) shown.scene = EMPTY;
  return true;
}

export const onScreen = () => shown.scene;

/** @param {{ label: string, fraction: number }} state */
export function progress({ label, fraction }) {
  [doing.textContent, done.value] = [label, fraction];
  if (!bar.isConnected) document.body.append(bar);
}

/** @param {HTMLElement} slot */
export function draw(slot) {
  if (box.parentElement !== slot) slot.replaceChildren(box);
  const { scene } = shown;
  box.classList.toggle("awaited", scene === EMPTY && !news.last);
  // Figures that the controls have left behind stay, faded, and can still be dragged on.
  box.classList.toggle("behind", !news.scene);
  box.style.setProperty("--height", `${scene.height}px`);
  rows.thumbnails.style.setProperty("--height", `${Math.max(160, 400 - (scene.height ?? 0))}px`);
  const sentence = news.sentence ?? "";
  write(refusal, news.scene ? "" : sentence);
  write(note, `${scene.note} ${news.scene ? sentence : ""}`.trim());
  write(credit, scene.credit);
  refill(aside, scene.aside ?? null, () => (scene.aside ? table(scene.aside) : []));

  const swaps = isDark() ? scene.dark ?? {} : {};
  const changed = /** @type {const} */ (["figures", "thumbnails"]).flatMap((row) => {
    const [figures, drawn] = [scene[row], plots[row]];
    // A scene that is not complete may lack figures of the last one, which keep their places.
    const stays = (/** @type {any} */ plot) => (!news.last || sentence) && plot.epoch === shown.epoch;
    while (drawn.length > figures.length && !stays(drawn.at(-1))) drawn.pop()?.remove();
    while (drawn.length < figures.length) drawn.push(new Plot(rows[row], `${row === "figures" ? "" : "t"}${drawn.length}`));
    for (const [index, plot] of drawn.entries()) plot.box.toggleAttribute("data-behind", index >= figures.length);
    rows[row].dataset.count = `${drawn.length}`;
    return drawn.filter((plot, index) => index < figures.length && plot.take(figures[index], swaps, shown.epoch, Boolean(news.last)));
  });
  const titles = scene.numbers.map((_, index) => (scene.numbers.length > 1 ? /** @type {any} */ (plots.figures[index])?.figure?.layout.title.text : ""));
  refill(numbers, [scene.numbers, titles], () => scene.numbers.flatMap((line, index) => (line.length ? [readings(line, titles[index])] : [])));
  explain(box, scene.meanings ?? []);
  fit();
  // All are measured after all have taken their share of the row.
  channel.whileDrawing(() => Promise.all(changed.map((plot) => plot.draw())));
}

function isDark() {
  const [red, green, blue] = getComputedStyle(box).color.match(/[\d.]+/g)?.map(Number) ?? [];
  return red + green + blue > 384;
}

/** @param {Element} parent @param {string} text */
const write = (parent, text) => refill(parent, text, () => (text ? label(text) : []));
/** @param {keyof HTMLElementTagNameMap} tag @param {string} text */
const holding = (tag, text) => element(tag, {}, ...label(text));

/** @param {Reading[]} line @param {string | undefined} title Of the figure that they belong to, if not to all. */
function readings(line, title) {
  const item = (/** @type {Reading} */ { label: name, text, pinned }) =>
    element("div", {}, holding("dt", name), holding("dd", text), ...(pinned ? [holding("dt", "pinned"), holding("dd", pinned)] : []));
  const of = title ? [element("div", { className: "of" }, holding("dt", title), element("dd"))] : [];
  return element("dl", {}, ...of, ...line.map(item));
}

/** @param {Aside} aside */
function table({ title, columns, remark }) {
  /** @param {"th" | "td"} tag @param {string[]} cells */
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => holding(tag, cell)));
  const body = columns[0][1].map((_, index) => row("td", columns.map(([, cells]) => cells[index])));
  return [holding("p", title), element("table", {}, row("th", columns.map(([name]) => name)), ...body), holding("p", remark)];
}
