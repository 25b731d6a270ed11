// @ts-check
// Keep each uploaded file for a server that has lost it, and say why one was turned away. See uploads.py.

import { element } from "../page/dom.js";
import { isEmbedded, onReconnect } from "./private.js";

/**
 * @typedef {{ slot: string, memory: string, held: boolean, needed: boolean, megabytes: number, choices: object | null }} Told
 * @typedef {{ file: Promise<File>, memory: string, choices: object }} Kept `memory` names the server's copy.
 */

/** By slot: the file that was last chosen, until the server has it. @type {Map<string, Kept["file"]>} */
const offered = new Map();
/** @type {Map<string, Kept>} */
const kept = new Map();
/** @type {Map<string, { told: Told, box: Element, sentence: HTMLElement, tell: (choices: object) => void }>} */
const uploaders = new Map();

/** @param {{ data: Told, parentElement: HTMLElement, setStateValue: (name: string, value: unknown) => void }} part */
export default function mount({ data: told, parentElement, setStateValue }) {
  const { slot, memory } = told;
  const box = parentElement.closest(`.st-key-upload-${slot}`);
  if (!box) return;
  const sentence = uploaders.get(slot)?.sentence ?? element("p", { className: "nngp-turned-away", role: "alert" });
  if (!sentence.hasChildNodes()) sentence.append(...reason(true, told.megabytes));
  parentElement.replaceChildren(sentence);
  // With the time, since only a new value makes Streamlit run the page.
  const tell = (/** @type {object} */ choices) => setStateValue("choices", { ...choices, at: Date.now() });
  uploaders.set(slot, { told, box, sentence, tell });

  const mine = kept.get(slot);
  if (told.held) {
    const isTurnedAway = sentence.checkVisibility();
    const file = (isTurnedAway ? undefined : offered.get(slot)) ?? mine?.file;
    if (file) kept.set(slot, { file, memory, choices: told.choices ?? mine?.choices ?? {} });
    offered.delete(slot);
  } else if (mine?.memory === memory) {
    kept.delete(slot); // The visitor asked for it to be forgotten.
  } else if (mine && told.needed && !offered.has(slot)) {
    offered.set(slot, mine.file);
    tell(mine.choices);
    mine.file.then((file) => send(slot, file));
  }
}

/** Choose a file as the visitor would, once the uploader takes one. @param {string} slot @param {File} file */
function send(slot, file) {
  const box = uploaders.get(slot)?.box;
  const input = box?.querySelector("input");
  if (!box?.isConnected) return void offered.delete(slot);
  if (!input || input.disabled) return void setTimeout(send, 200, slot, file);
  const transfer = new DataTransfer();
  transfer.items.add(file);
  input.files = transfer.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
}

/** @param {Event} event */
function notice(event) {
  const source = event instanceof DragEvent ? event.dataTransfer : /** @type {HTMLInputElement} */ (event.target);
  const file = source?.files?.[0];
  for (const [slot, { told, box, sentence }] of uploaders) {
    if (!file || !box.contains(/** @type {Node} */ (event.target))) continue;
    const fits = file.size <= told.megabytes * 2 ** 20;
    sentence.replaceChildren("This file was not taken. ", ...reason(fits, told.megabytes));
    // A copy, since the file on disk may change.
    if (fits) offered.set(slot, file.arrayBuffer().then((bytes) => new File([bytes], file.name), () => file));
  }
}

/** @param {boolean} fits @param {number} megabytes */
function reason(fits, megabytes) {
  if (!fits) return [`It is larger than ${megabytes} MB, which is the limit. Use a sample of its rows.`];
  if (!isEmbedded()) return ["The server has no room for it, or could not be reached. Try again, or use a sample."];
  const link = element("a", { href: location.href, target: "_blank", rel: "noopener", style: "color: inherit" }, "Open this page in a tab of its own.");
  return ["Browsers block uploads from a frame on another site. ", link];
}

for (const kind of ["change", "drop"]) addEventListener(kind, notice, true);

// Find out now whether the server still has the files, and not at a click on a download.
onReconnect(() => {
  offered.clear();
  for (const [slot, { choices }] of kept) {
    const uploader = uploaders.get(slot);
    if (uploader?.box.isConnected) uploader.tell(choices);
  }
});
