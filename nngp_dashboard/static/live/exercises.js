// @ts-check
// Exercises. A checked answer goes into the address like any other choice, and Python marks it.

import { element, label, refill } from "../page/dom.js";
import * as address from "./address.js";
import * as answers from "./answers.js";
import * as channel from "./channel.js";
import * as kept from "./kept.js";

/**
 * See `card` in marking.py.
 * @typedef {{ name: string, question: string, hint: string, scene: address.Changes, label?: string, sets?: string, options?: string[][] }} Shape
 * @typedef {{ answer: string, right: boolean | null, remark: string, value: string | null }} Marked
 * @typedef {HTMLElement & { show: (marked: Marked) => void, draw: () => void }} Form
 */

/** @param {Shape} shape @param {number} index @param {() => void} changed @returns {Form} */
function exercise({ name, question, hint, scene, label: quantity = "", sets, options }, index, changed) {
  const inputs = options
    ? options.map(([value]) => element("input", { type: "radio", name, value, required: true }))
    : [element("input", { type: "text", name, required: true, autocomplete: "off", maxLength: 20 })];
  const fields = options
    ? options.map(([, text], at) => element("label", {}, inputs[at], element("span", {}, ...label(text))))
    : [element("label", {}, element("span", {}, ...label(quantity), " ="), inputs[0])];
  const verdict = element("p", { className: "verdict", role: "status" });
  const look = element("button", { type: "button" }, "Show it in the figure");
  const form = element(
    "form",
    {},
    element(
      "fieldset",
      {},
      element("legend", {}, element("b", {}, `${index + 1}. `), ...label(question)),
      element("div", { className: "answer" }, ...fields, element("button", { className: "check" }, "Check"), look),
    ),
    verdict,
    element("details", {}, element("summary", {}, "Hint"), ...label(hint)),
  );
  /** @type {Marked} */
  let marked;
  const entered = () => `${new FormData(form).get(name) ?? ""}`;
  const answerOf = (/** @type {string} */ text) => (options ? text : answers.tidied(text));

  look.onclick = () => {
    channel.lend({ ...scene, ...(sets && marked.value ? { [sets]: marked.value } : {}) }, Object.keys(scene));
    document.querySelector(".nngp-heading")?.scrollIntoView({ behavior: "smooth", block: "end" });
  };
  form.oninput = () => {
    inputs[0].setCustomValidity("");
    answers.keep(name, entered());
    changed();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    const answer = answerOf(entered());
    if (!answer) inputs[0].setCustomValidity("Give one number, such as 1.5.");
    if (!form.reportValidity()) return;
    answers.keep(name, entered(), answer);
    channel.jump({ [name]: answer }, address.get("axes"));
    changed();
  };

  const draw = () => {
    const [text, { answer, right, remark }] = [answers.shown()[name] ?? "", marked];
    for (const input of inputs) {
      if (options) input.checked = input.value === text;
      else if (input.value !== text) input.value = text;
    }
    // A mark is of one answer, and goes as soon as the field holds another.
    const isMarked = answer && [text, answerOf(text)].includes(answer);
    // The prediction comes first.
    look.hidden = !isMarked;
    form.dataset.mark = isMarked ? (right ? "right" : "wrong") : "";
    const said = () => (isMarked ? [element("b", {}, right ? "✓ Right. " : "✗ Not yet. "), ...label(remark)] : text ? ["Not checked yet."] : []);
    refill(verdict, [isMarked, right, remark, !text], said);
  };
  return Object.assign(form, { draw, show: (/** @type {Marked} */ latest) => (marked = latest) });
}

/** @param {HTMLElement[]} forms */
function handIn(forms) {
  const name = element("input", { type: "text", required: true, maxLength: 80, autocomplete: "name", pattern: ".*\\S.*" });
  const link = element("input", { type: "text", className: "link", readOnly: true, ariaLabel: "Link to hand in" });
  const [score, said] = [element("p", { className: "score" }), element("p", { role: "status" })];
  const copy = element("button", { className: "check" }, "Copy the link to hand in");
  const footer = element("form", { className: "hand-in" }, score, element("label", {}, "Your name", name), copy, link, said);
  const made = () => answers.handIn((page) => kept.recall(page).values);
  const several = (/** @type {number} */ count, /** @type {string} */ noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

  const draw = () => {
    const right = forms.filter((form) => form.dataset.mark === "right").length;
    score.textContent = `${right} of ${forms.length} right here. One link hands in your answers from every page, checked or not.`;
    if (name.value !== answers.student()) name.value = answers.student();
    if (!link.value || link.value !== made().link) [link.hidden, link.value, said.textContent] = [true, "", ""];
  };
  name.oninput = () => {
    answers.sign(name.value);
    draw();
  };
  footer.onsubmit = async (event) => {
    event.preventDefault();
    const { link: href, count, pages } = made();
    Object.assign(link, { hidden: false, value: href }).select();
    // Only a secure page has a clipboard.
    const copied = await (navigator.clipboard?.writeText(href).then(() => true, () => false) ?? document.execCommand("copy"));
    const holds = `${copied ? "Copied." : "Copy this link."} It holds ${several(count, "answer")} from ${several(pages, "page")}. `;
    said.replaceChildren(holds, element("a", { href, target: "_blank" }, "See what it shows"));
  };
  return Object.assign(footer, { draw });
}

/** @param {HTMLElement} parent @param {{ exercises: (Shape & Marked)[] }} content */
export function exercises(parent, { exercises }) {
  const parts = () => /** @type {Form[]} */ ([...parent.children]);
  const draw = () => {
    if (!address.isAhead()) for (const part of parts()) part.draw();
  };
  const shapes = exercises.map(({ answer, right, remark, value, ...shape }) => shape);
  refill(parent, shapes, () => {
    const forms = shapes.map((shape, index) => exercise(shape, index, draw));
    return [...forms, handIn(forms)];
  });
  for (const [index, marked] of exercises.entries()) parts()[index].show(marked);
  draw();
}
