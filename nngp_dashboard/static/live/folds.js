// @ts-check
// The folds under a page. Python fills those that are open: see folds.py.

import { element, label, refill } from "../page/dom.js";
import { points } from "../page/points.js";
import { glossary } from "../page/terms.js";
import * as channel from "./channel.js";
import { exercises } from "./exercises.js";
import { prose, python } from "./markup.js";

/** @typedef {{ name: string, title: string, content: { kind: string } | null }} Fold */

/** @type {Record<string, (parent: HTMLElement, content: any) => void>} */
const KINDS = {
  exercises,
  glossary,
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

/** One that comes with content, as the exercises of a link with answers do, starts open. @param {Fold} fold */
function made({ name, title, content }) {
  const fold = element("details", { id: `nngp-fold-${name}`, className: "fold", open: Boolean(content) }, element("summary", {}, title), element("div"));
  if (content) channel.unfolded.add(name);
  fold.ontoggle = () => {
    if (!fold.open) channel.unfolded.delete(name);
    else if (!channel.unfolded.has(name)) channel.unfold(name);
  };
  return fold;
}

/** @param {HTMLElement} slot @param {Fold[]} offered */
export function folds(slot, offered) {
  const ids = offered.map(({ name }) => `nngp-fold-${name}`);
  for (const fold of [...slot.children]) if (!ids.includes(fold.id)) fold.remove();
  for (const [index, { content }] of offered.entries()) {
    const fold = slot.children.namedItem(ids[index]) ?? slot.appendChild(made(offered[index]));
    if (!content) continue;
    const className = `nngp-${content.kind}`;
    if (!fold.lastElementChild?.classList.contains(className)) fold.lastChild?.replaceWith(element("div", { className }));
    KINDS[content.kind](/** @type {HTMLElement} */ (fold.lastChild), content);
  }
}
