// A control that holds points: as numbers, and as a table for the keyboard. See gestures.py.

import * as channel from "../live/channel.js";
import { element } from "./dom.js";
import { typed } from "./panel.js";

export function currentPoints({ name, points }) {
  const text = channel.current(name) || points;
  return text === "none" ? [] : text.split(",").map((pair) => pair.split(":").map(Number));
}

// Set the points, or return the reason why not.
export function setPoints({ name, fewest, most }, edited) {
  if (edited.length < fewest) return `This figure takes at least ${fewest} points.`;
  if (edited.length > most) return `This figure takes at most ${most} points.`;
  channel.change({ [name]: edited.map((point) => point.join(":")).join(",") || "none" });
  return "";
}

export function points(parent, control) {
  if (!parent.querySelector("ol")) {
    const add = element("button", { type: "button" }, "Add a point");
    parent.replaceChildren(element("ol"), add, element("p", { role: "alert" }));
  }
  const [list, add, hint] = parent.children;
  const apply = (edit) => {
    hint.textContent = setPoints(control, edit(currentPoints(control)));
    points(parent, control);
  };
  add.onclick = () => {
    apply((all) => [...all, all.at(-1) ?? [0, 0]]);
    list.lastChild.firstChild.select();
  };

  // Rows are kept and refilled, so that the focus stays where it is.
  const shown = currentPoints(control);
  while (list.children.length > shown.length) list.lastChild.remove();
  shown.forEach((point, index) => {
    const row = list.children[index] ?? list.appendChild(emptyRow(index + 1));
    row.lastChild.onclick = () => {
      apply((all) => all.toSpliced(index, 1));
      if (!row.isConnected) add.focus();
    };
    point.forEach((value, side) => {
      const box = row.children[side];
      if (box.defaultValue !== `${value}`) box.value = box.defaultValue = value;
      box.onchange = () => {
        const [text, number] = [box.value, typed(box.value, control.bound)];
        box.value = box.defaultValue;
        if (Math.abs(number) <= control.bound) apply((all) => all.with(index, all[index].with(side, number)));
        else hint.textContent = `“${text}” is not a number within ±${control.bound}.`;
      };
    });
  });
}

function emptyRow(number) {
  const boxes = ["x", "y"].map((side) => element("input", { type: "text", ariaLabel: `${side} of point ${number}` }));
  return element("li", {}, ...boxes, element("button", { type: "button", ariaLabel: `Remove point ${number}` }, "Remove"));
}
