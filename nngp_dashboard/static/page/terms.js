// A term's meaning, in a bubble: on hover, on a tap, and when the keyboard reaches it.

import { element, label, refill } from "./dom.js";

const bubble = element("div", { id: "nngp-meaning", role: "tooltip", popover: "manual" });
document.body.append(bubble);

const LABELS = ".slider > label, .choice > label, .seed > span, dt, dd, figcaption > :first-child, .legend span > span";
let explained, leaving;

const entry = (name, meaning) => [element("dt", {}, ...label(name)), element("dd", {}, ...label(meaning))];

// Let the labels in `part` explain themselves. Python has marked the terms in Markdown already.
export function explain(part, meanings) {
  const byText = new Map(meanings.map(([text, meaning]) => [element("p", {}, ...label(text)).textContent, meaning]));
  for (const caption of part.querySelectorAll(LABELS)) {
    const meaning = byText.get(caption.textContent);
    byText.delete(caption.textContent);
    if (meaning === caption.dataset.meaning) continue;
    if (meaning) [caption.dataset.meaning, caption.tabIndex] = [meaning, 0];
    else for (const name of ["data-meaning", "tabindex"]) caption.removeAttribute(name);
  }
}

export function glossary(parent, { entries }) {
  refill(parent, entries, () => [element("dl", {}, ...entries.map((pair) => element("div", {}, ...entry(...pair))))]);
}

function show(term) {
  clearTimeout(leaving);
  if (term === explained) return;
  explained?.removeAttribute("aria-describedby");
  explained = term;
  bubble.togglePopover(Boolean(term));
  if (!term) return;
  term.setAttribute("aria-describedby", bubble.id);
  const lines = term.dataset.meaning.split("\n").map((line) => line.split(/: (.*)/, 2));
  bubble.replaceChildren(element("dl", {}, ...lines.flatMap((pair) => entry(...pair))));
  place(term);
}

// Above the term, where it hides neither a slider nor what is read next.
function place(term) {
  const [at, { width, height }] = [term.getClientRects()[0], bubble.getBoundingClientRect()];
  bubble.style.left = `${Math.max(8, Math.min(at.left, innerWidth - width - 8))}px`;
  bubble.style.top = `${at.top > height + 14 ? at.top - height - 6 : at.bottom + 6}px`;
}

const termAt = ({ target }) => target.closest?.("[data-meaning]") ?? null;

addEventListener("pointerover", (event) => {
  if (event.pointerType === "touch" || event.buttons) return;
  clearTimeout(leaving);
  // A pointer that is only passing opens nothing, and one on its way to the bubble closes nothing.
  if (!bubble.contains(event.target)) leaving = setTimeout(show, 300, termAt(event));
});
addEventListener("pointerdown", (event) => termAt(event) || bubble.contains(event.target) || show(null), true);
addEventListener("focusin", (event) => show(termAt(event)));
addEventListener("click", (event) => {
  if (!termAt(event)) return;
  // A label would pass the focus to its control.
  event.preventDefault();
  show(termAt(event));
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape") show(null);
  if (!termAt(event) || !["Enter", " "].includes(event.key)) return;
  event.preventDefault();
  show(explained ? null : termAt(event));
});
addEventListener("scroll", () => (explained?.isConnected && explained === document.activeElement ? place(explained) : show(null)), true);
