// The words around the figure: title and tabs, notices, live numbers, presets.

import * as channel from "./channel.js";
import { element, label, refill } from "./dom.js";

export function heading(parent, { title, tabs, notices }) {
  refill(parent, [title, tabs?.options, notices], () => {
    const buttons = (tabs?.options ?? []).map(([value, text]) => {
      const onclick = () => channel.jump({ view: value });
      return element("button", { type: "button", value, onclick }, ...label(text));
    });
    const group = { className: "tabs", role: "group", ariaLabel: "Views" };
    return [
      element("h1", {}, title),
      ...(tabs ? [element("div", group, ...buttons)] : []),
      ...notices.map((text) => element("p", { className: "notice", role: "alert" }, text)),
    ];
  });
  for (const tab of parent.querySelectorAll("button")) tab.ariaPressed = tab.value === tabs.value;
}

export function numbers(parent, { readings }) {
  const item = ({ label: name, text }) =>
    element("div", {}, element("dt", {}, ...label(name)), element("dd", {}, ...label(text)));
  refill(parent, readings, () => [element("dl", {}, ...readings.map(item))]);
}

export function presets(parent, { presets, edit, run }) {
  const card = ({ title, why, source, changes }) => {
    const onclick = () => {
      channel.jump(changes, { unzoom: true });
      document.querySelector(".nngp-heading").scrollIntoView({ behavior: "smooth", block: "end" });
    };
    return element(
      "button",
      { type: "button", className: source ? "source" : "", onclick },
      element("small", {}, source || "Try this"),
      element("strong", {}, ...label(title)),
      element("span", {}, ...label(why)),
    );
  };
  const shapes = presets.map(({ active, ...shape }) => shape);
  refill(parent, shapes, () => presets.map(card));
  presets.forEach(({ active }, index) => (parent.children[index].ariaPressed = active));
  // Presets come after every figure, so their arrival marks the end of a run.
  setTimeout(channel.ended, 0, edit, run);
}
