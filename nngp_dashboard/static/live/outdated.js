// @ts-check
// Say so when the figures and numbers no longer belong to the controls, and the server is silent.

import { element } from "../page/dom.js";

// Milliseconds. A server that is only busy answers sooner, with a bar.
const PATIENCE = 1200;
const note = element("p", { className: "nngp-outdated", role: "status" }, "This picture is out of date. Waiting for the server…");
let timer = 0;

/** @param {boolean} outdated */
function show(outdated) {
  document.documentElement.toggleAttribute("data-outdated", outdated);
  if (outdated) document.body.append(note);
  else note.remove();
}

/** @param {boolean} waiting */
export function follow(waiting) {
  if (waiting) timer ||= setTimeout(show, PATIENCE, true);
  if (waiting || !timer) return;
  clearTimeout(timer);
  timer = 0;
  show(false);
}
