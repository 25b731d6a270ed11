// @ts-check
// The fold that saves a view as a notebook, or as a figure that needs no server. See export.py.

import { presentLink, save } from "../figures/files.js";
import { element, refill } from "../page/dom.js";
import { onScreen } from "../page/scene.js";

/** @typedef {{ about: { name: string }, pinned: string[][], notebook: string }} Content */

/** @type {Content} */
let latest;
let notebookWanted = false;

function notebook() {
  const text = latest.notebook.replace("@link@", () => JSON.stringify(presentLink()).slice(1, -1));
  save(new Blob([text], { type: "application/x-ipynb+json" }), `${latest.about.name}.ipynb`);
}

/** It is made of what is on the screen, so it can show an uploaded table too. */
async function figure() {
  const frames = [{ scene: onScreen(), sentence: "", link: presentLink(), pinned: latest.pinned }];
  const [{ name }, content] = [latest.about, JSON.stringify({ ...latest.about, frames, start: 0 })];
  const blank = await fetch(new URL("../../../blank-export", import.meta.url));
  if (!blank.ok) throw new Error(blank.statusText);
  const html = (await blank.text()).replace("@content@", () => content.replaceAll("<", "\\u003c"));
  save(new Blob([html], { type: "text/html" }), `${name}.html`);
}

/** @param {string} title @param {() => unknown} make @param {string} words */
function offer(title, make, words) {
  const trouble = element("p", { role: "status" });
  async function onclick() {
    try {
      await settled();
      await make();
      trouble.textContent = "";
    } catch {
      trouble.textContent = "The server could not be reached. Reload the page, and try again.";
    }
  }
  return element("div", {}, element("button", { type: "button", onclick }, title), element("p", {}, words), trouble);
}

/** While a move is being computed, the link is ahead of the picture. */
async function settled() {
  while (!("settled" in document.documentElement.dataset)) await new Promise((done) => setTimeout(done, 50));
}

/** @param {HTMLElement} parent @param {Content} content */
export function home(parent, content) {
  latest = content;
  refill(parent, null, () => [
    offer("Save as .ipynb", notebook, "A Jupyter notebook of this view: the text, the code that computes and draws the figure, the derivation and the exercises."),
    offer("Save as .html", figure, "This figure with hover and zoom, in one file that opens with no network, for slides and course sites. To keep a slider working, use the command nngp export with --sweep."),
  ]);
  if (notebookWanted) notebook();
  notebookWanted = false;
}

/** For the button of the Python fold. Python writes a notebook only while this fold is open. */
export function saveNotebook() {
  const fold = /** @type {HTMLDetailsElement} */ (document.getElementById("nngp-fold-home"));
  if (fold.open) fold.querySelector("button")?.click();
  else [notebookWanted, fold.open] = [true, true];
}
