// @ts-check
// The folds under a page. Python fills those that are open: see folds.py.

import { element, label, refill } from "../page/dom.js";
import { points } from "../page/points.js";
import { glossary } from "../page/terms.js";
import * as channel from "./channel.js";
import { exercises } from "./exercises.js";
import { home } from "./home.js";
import { prose, python } from "./markup.js";

/** @typedef {{ name: string, title: string, content: { kind: string } | null }} Fold */

/** @type {Record<string, (parent: HTMLElement, content: any) => void>} */
const KINDS = {
  exercises,
  glossary,
  home,
  points,
  python,
  sentence: (parent, { sentence }) => parent.replaceChildren(...label(sentence)),
  derivation(parent, { steps, refused, sources }) {
    refill(parent, null, () => [element("p", { className: "caption" }, "Numbers in blue follow the controls."), element("div"), element("div")]);
    const [, above, below] = /** @type {HTMLElement[]} */ ([...parent.children]);
    prose(above, steps);
    prose(below, sources);
    above.querySelector(".refused")?.replaceChildren(...label(refused));
  },
};

/** The folds that have been open. @type {WeakSet<Element>} */
const opened = new WeakSet();

/** @param {Fold} fold */
function made({ name, title }) {
  const fold = element("details", { id: `nngp-fold-${name}`, className: "fold" }, element("summary", {}, title), element("div"));
  fold.ontoggle = () => {
    opened.add(fold);
    if (!fold.open) channel.unfolded.delete(name);
    else if (!channel.unfolded.has(name)) channel.unfold(name);
  };
  return fold;
}

/** @param {HTMLElement} slot @param {Fold[]} offered */
export function folds(slot, offered) {
  const ids = offered.map(({ name }) => `nngp-fold-${name}`);
  for (const fold of [...slot.children]) if (!ids.includes(fold.id)) fold.remove();
  fill(slot, offered);
}

/** Fill these folds, and dim those that wait for the last picture. @param {HTMLElement} slot @param {Fold[]} offered */
export function earlyFolds(slot, offered) {
  for (const fold of slot.children) fold.lastElementChild?.toggleAttribute("data-behind", true);
  fill(slot, offered);
}

/** @param {HTMLElement} slot @param {Fold[]} offered */
function fill(slot, offered) {
  for (const [index, { name, content }] of offered.entries()) {
    const fold = slot.children.namedItem(`nngp-fold-${name}`) ?? slot.appendChild(made(offered[index]));
    fold.lastElementChild?.removeAttribute("data-behind");
    if (!content) continue;
    // Content that comes unasked, as the exercises of a link with answers do, opens its fold.
    if (!opened.has(fold)) {
      opened.add(fold);
      channel.unfolded.add(name);
      fold.setAttribute("open", "");
    }
    const className = `nngp-${content.kind}`;
    if (!fold.lastElementChild?.classList.contains(className)) fold.lastChild?.replaceWith(element("div", { className }));
    KINDS[content.kind](/** @type {HTMLElement} */ (fold.lastChild), content);
  }
}
