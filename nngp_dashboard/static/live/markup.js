// @ts-check
// Prose with formulas, and coloured Python. The HTML is made by markup.py, from our own text.

import { typesetter } from "../hosts/private.js";
import { element, refill } from "../page/dom.js";
import * as channel from "./channel.js";
import { saveNotebook } from "./home.js";

/** @typedef {{ html: string, formulas: string[] }} Prose */

let script = "";
/** @type {ReturnType<typeof typesetter> | undefined} */
let loading;

export const setTypesetter = (/** @type {string} */ path) => (script = path);
const parsed = (/** @type {string} */ html) => [document.createRange().createContextualFragment(html)];

// To set a page's formulas takes as long as to draw its figures. So each is set once, with a
// stand-in for the digits of each number that derivation.py colours, and a move changes only those.
const [LIVE, STAND_IN] = [/(?<=\\color\{#\w+\}-?)[\d.]+/g, /8080(\d+?)0808/g];

/** @param {Element} formula @param {string[]} numbers */
function fillIn(formula, numbers) {
  const texts = document.createTreeWalker(formula, NodeFilter.SHOW_TEXT);
  while (numbers.length && texts.nextNode()) {
    const text = /** @type {Text & { asSet?: string }} */ (texts.currentNode);
    text.asSet ??= text.data;
    const written = text.asSet.replace(STAND_IN, (_, place) => numbers[place]);
    if (written !== text.data) text.data = written;
  }
}

/** @param {HTMLElement} parent @param {Prose} piece */
export function prose(parent, { html, formulas }) {
  parent.classList.add("nngp-prose");
  refill(parent, html, () => (html ? parsed(html) : []));
  if (!formulas.length) return;
  const gaps = parent.querySelectorAll(".formula");
  channel.whileDrawing(async () => {
    loading ??= typesetter(script);
    const set = await loading;
    for (const [index, latex] of formulas.entries()) {
      const numbers = latex.match(LIVE) ?? [];
      let count = 0;
      const shape = latex.replace(LIVE, () => `8080${count++}0808`);
      refill(gaps[index], shape, () => [set(shape.replaceAll("$", ""), shape.startsWith("$$"))]);
      fillIn(gaps[index], numbers);
    }
  });
}

/** @param {HTMLElement} parent @param {{ code: string, paragraphs: string[] }} piece */
export function python(parent, { code, paragraphs }) {
  refill(parent, paragraphs.length, () => [
    element("div", { className: "buttons" }, element("button", { type: "button", onclick: saveNotebook }, "Notebook"), element("button", { type: "button", className: "copy" }, "Copy")),
    element("pre", { tabIndex: 0 }, element("code", {}, ...paragraphs.map(() => element("span")))),
  ]);
  const [copy, listing] = /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(".copy, code")]);
  for (const [index, html] of paragraphs.entries()) refill(listing.children[index], html, () => parsed(html));
  copy.onclick = () => {
    getSelection()?.selectAllChildren(listing);
    // Only a secure page has a clipboard.
    if (navigator.clipboard) navigator.clipboard.writeText(code).catch(() => {});
    else document.execCommand("copy");
  };
}
