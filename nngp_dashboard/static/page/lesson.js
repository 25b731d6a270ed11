// The words around the figure: title and tabs, notices, presets.

import * as channel from "../live/channel.js";
import { element, label, refill } from "./dom.js";
import { scroller } from "../hosts/private.js";
import { choosing } from "./panel.js";

let shown;

export function heading(parent, { title, tabs, notices }) {
  refill(parent, [title, tabs?.options, notices], () => {
    const buttons = (tabs?.options ?? []).map(([value, text]) => {
      const onclick = () => channel.jump({ view: value });
      return element("button", { type: "button", value, onclick }, ...label(text));
    });
    const group = { className: "tabs", role: "group", ariaLabel: "Views" };
    return [
      element("h1", { tabIndex: -1 }, title),
      ...(tabs ? [element("div", group, ...buttons)] : []),
      ...notices.map((text) => element("p", { className: "notice", role: "alert" }, text)),
    ];
  });
  for (const tab of parent.querySelectorAll("button")) tab.ariaPressed = tab.value === tabs.value;
  // Streamlit opens the next page where the last one was left, with the focus on its link.
  if (shown && shown !== title) {
    scroller().scrollTo(0, 0);
    parent.firstChild.focus({ preventScroll: true });
  }
  shown = title;
}

export function presets(parent, presets) {
  const card = ({ title, why, source, changes, insists }) => {
    const onclick = () => {
      channel.lend(Object.assign({}, ...Object.entries(changes).map(([name, value]) => choosing(name, value)), changes), insists);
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
}
