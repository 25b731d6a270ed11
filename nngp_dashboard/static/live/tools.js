// Under the controls: the pin and the projector.

import { element, refill } from "../page/dom.js";
import * as pin from "./pin.js";
import * as projector from "./projector.js";

const button = (className, text, onclick) => element("button", { type: "button", className, onclick }, text);

export function tools(parent, { pinnable, pinned, differences }) {
  refill(parent, pinnable, () => [
    Object.assign(button("pin", "Pin", pin.toggle), { hidden: !pinnable, title: "Keep this picture in sight, to compare" }),
    Object.assign(button("projector", "Projector", projector.toggle), { title: "The figure and its controls alone" }),
    element("div", { className: "differences" }),
    button("swap", "Swap pinned and present", pin.swap),
  ]);
  const [toggle, , list, swap] = parent.children;
  toggle.ariaPressed = pinned;
  swap.hidden = !differences.length;
  refill(list, [pinned, differences], () => (pinned && pinnable ? [pin.table(differences)] : []));
  projector.follow();
}
