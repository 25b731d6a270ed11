// @ts-check
// Prose with formulas, and coloured Python. The HTML is made by markup.py, from our own text.

import { typesetter } from "../hosts/private.js";
import { element, refill } from "../page/dom.js";
import * as channel from "./channel.js";

/** @typedef {{ html: string, formulas: string[] }} Prose */

let script = "";
/** @type {ReturnType<typeof typesetter> | undefined} */
let loading;

export const setTypesetter = (/** @type {string} */ path) => (script = path);
const parsed = (/** @type {string} */ html) => [document.createRange().createContextualFragment(html)];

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
      refill(gaps[index], latex, () => [set(latex.replaceAll("$", ""), latex.startsWith("$$"))]);
    }
  });
}

/** @param {HTMLElement} parent @param {{ code: string, paragraphs: string[] }} piece */
export function python(parent, { code, paragraphs }) {
  refill(parent, paragraphs.length, () => [
    element("button", { type: "button" }, "Copy"),
    element("pre", { tabIndex: 0 }, element("code", {}, ...paragraphs.map(() => element("span")))),
  ]);
  const [copy, listing] = /** @type {HTMLElement[]} */ ([...parent.querySelectorAll("button, code")]);
  for (const [index, html] of paragraphs.entries()) refill(listing.children[index], html, () => parsed(html));
  copy.onclick = () => {
    getSelection()?.selectAllChildren(listing);
    // Only a secure page has a clipboard.
    if (navigator.clipboard) navigator.clipboard.writeText(code).catch(() => {});
    else document.execCommand("copy");
  };
}
