// Exercises. An answer goes into the address like any other choice, and Python marks it.

import * as address from "./address.js";
import * as channel from "./channel.js";
import { element, label, refill } from "../page/dom.js";
import { typed } from "../page/panel.js";

const button = (text, onclick, className = "") => element("button", { type: "button", className, onclick }, text);

function exercise({ name, question, hint, scene, label: quantity, sets, options }, index) {
  const inputs = options
    ? options.map(([value]) => element("input", { type: "radio", name, value, required: true }))
    : [element("input", { type: "text", name, required: true, autocomplete: "off", maxLength: 20 })];
  const fields = options
    ? options.map(([, text], at) => element("label", {}, inputs[at], element("span", {}, ...label(text))))
    : [element("label", {}, element("span", {}, ...label(quantity), " ="), inputs[0])];
  const verdict = element("p", { className: "verdict", role: "status" });
  const look = button("Show it in the figure", () => {
    const tried = sets && address.get(name) ? { [sets]: address.get(name) } : {};
    channel.jump({ ...scene, ...tried });
    document.querySelector(".nngp-heading").scrollIntoView({ behavior: "smooth", block: "end" });
  });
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
  form.oninput = () => inputs[0].setCustomValidity("");
  form.onsubmit = (event) => {
    event.preventDefault();
    const given = new FormData(form).get(name);
    const answer = options ? given : typed(given.replace(/%\s*$/, ""), Infinity);
    if (options || Number.isFinite(answer)) return channel.jump({ [name]: `${answer}` }, address.get("axes"));
    inputs[0].setCustomValidity("Give one number, such as 1.5.");
    form.reportValidity();
  };
  let shown;
  const show = ({ answer, right, remark }) => {
    // The prediction comes first.
    look.hidden = !answer;
    form.dataset.mark = answer ? (right ? "right" : "wrong") : "";
    refill(verdict, [answer, remark], () => (answer ? [element("b", {}, right ? "✓ Right. " : "✗ Not yet. "), ...label(remark)] : []));
    if (answer === shown) return;
    shown = answer;
    for (const input of inputs) Object.assign(input, options ? { checked: input.value === answer } : { value: answer });
  };
  return Object.assign(form, { show });
}

function handIn() {
  const link = element("input", { type: "text", readOnly: true, hidden: true, ariaLabel: "Link to hand in" });
  const copy = button("Copy the link to hand in", async () => {
    address.write();
    Object.assign(link, { hidden: false, value: location.href }).select();
    // Only a secure page has a clipboard; elsewhere the link stands selected.
    await navigator.clipboard?.writeText(link.value).catch(() => {});
  });
  return element("footer", {}, element("span", { className: "score" }), copy, link);
}

export function exercises(parent, { exercises }) {
  const shapes = exercises.map(({ answer, right, remark, ...shape }) => shape);
  refill(parent, shapes, () => [...shapes.map(exercise), handIn()]);
  exercises.forEach((marked, index) => parent.children[index].show(marked));
  const right = exercises.filter(({ right }) => right).length;
  parent.querySelector(".score").textContent = `${right} of ${exercises.length} right. The page's address holds your answers.`;
  parent.querySelector("footer input").hidden = true;
}
