// @ts-check
// What a visitor sees of kept.js and of homework.py: work that is set aside, the way to clear it all, and a link's marks.

import { scroller } from "../hosts/private.js";
import { element, label, plain, refill } from "../page/dom.js";
import * as address from "./address.js";
import * as channel from "./channel.js";
import * as kept from "./kept.js";
import { inBrowser } from "./storage.js";

/** @param {string} text @param {() => void} onclick */
const button = (text, onclick) => element("button", { type: "button", onclick }, text);

/** @param {HTMLElement} slot */
export function aside(slot) {
  const discard = () => {
    kept.discard();
    aside(slot);
  };
  const some = Object.keys(kept.setAside()).length > 0;
  const offer = [button("Bring them back", () => channel.jump(kept.setAside())), button("Discard them", discard)];
  refill(slot, some, () => (some ? [element("span", { role: "status" }, "Your own edits of this figure are set aside."), ...offer] : []));
}

/** @param {HTMLElement} slot */
export function keeping(slot) {
  const ask = () => {
    const keep = button("Keep it", offer);
    slot.replaceChildren(element("span", { role: "alert" }, "Clear your name, answers and edits on every page?"), button("Yes, clear it", kept.clear), keep);
    keep.focus();
  };
  const offer = () => {
    const words = inBrowser.works()
      ? "This browser keeps your answers and edits. On a shared computer, clear them before you leave."
      : "This browser may not keep your answers and edits here. Copy your link before you leave.";
    slot.replaceChildren(element("span", {}, words), button("Clear my work", ask));
  };
  if (!slot.querySelector("button")) offer();
}

/**
 * See `summary` in homework.py.
 * @typedef {{ title: string, link: string, marks: { question: string, answer: string, right: boolean | null }[] }} Row
 * @param {HTMLElement} slot @param {{ name: string, total: string, problems: string[], pages: Row[] } | null} summary
 */
export function marks(slot, summary) {
  /** @param {Row["marks"][0]} mark */
  const cell = ({ question, answer, right }) => {
    const [className, sign] = right === null ? ["", "–"] : right ? ["right", "✓"] : ["wrong", "✗"];
    return element("li", { className, title: plain(question) }, element("b", {}, sign), " ", ...(answer ? label(answer) : ["no answer"]));
  };
  /** @param {Row} page */
  const row = ({ title, link, marks }) =>
    element("div", {}, element("a", { href: address.split().base + link }, title), element("ol", {}, ...marks.map(cell)));
  // Wherever the page was left, a link that is handed in opens on its marks.
  if (summary && !slot.firstChild) requestAnimationFrame(() => scroller()?.scrollTo(0, 0));
  refill(slot, summary, () =>
    summary
      ? [
          element("h2", {}, ...(summary.name ? ["Homework of ", element("bdi", {}, summary.name)] : ["Homework without a name"])),
          element("p", { role: "status" }, summary.total),
          ...summary.problems.map((text) => element("p", { className: "notice", role: "alert" }, text)),
          ...summary.pages.map(row),
        ]
      : [],
  );
}
