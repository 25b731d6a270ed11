// The buttons above the figures: options, the page's own, and a slider's play button. See gestures.py.

import * as channel from "../live/channel.js";
import { element, refill } from "./dom.js";
import { own } from "./own.js";
import { choosing } from "./panel.js";
import { playButtons } from "./play.js";

const bar = element("div", { className: "toolbar" });
const show = () => [...bar.children].forEach((group) => group.show());

function optionButtons({ name, label, options }) {
  const button = ([value, text]) =>
    element("button", { type: "button", value, onclick: () => channel.jump(choosing(name, value)) }, text);
  const buttons = options.map(button);
  const group = element("div", { className: "options", role: "group", ariaLabel: label }, ...buttons);
  return Object.assign(group, { show: () => buttons.forEach((b) => (b.ariaPressed = b.value === channel.current(name))) });
}

export function equip(plot) {
  own.equip?.(plot);
  // The first figure of a scene says which tools there are.
  if (plot.name !== "0") return;
  const { options, play, own: described } = plot.figure.layout.meta;
  const groups = () => [options && optionButtons(options), described && own.buttons?.(described), play && playButtons(play)];
  refill(bar, [options, described, play], () => groups().filter(Boolean));
  if (!bar.parentElement) plot.box.parentElement.before(bar);
  show();
}

// A change of tool, or Back, need not change any figure.
new MutationObserver(show).observe(document.documentElement, { attributeFilter: ["data-settled"] });
