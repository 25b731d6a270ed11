// @ts-check
// Draw each piece of a page in the slot that Streamlit has made for it. See play.py.

import * as moves from "./hosts/moves.js";
import "./hosts/waiting.js";
import * as address from "./live/address.js";
import * as channel from "./live/channel.js";
import { earlyFolds, folds } from "./live/folds.js";
import { inOrder } from "./live/inbox.js";
import { prose, setTypesetter } from "./live/markup.js";
import "./live/navigation.js";
import { fit } from "./live/projector.js";
import { tools } from "./live/tools.js";
import { aside, keeping, marks } from "./live/work.js";
import { stylesheet } from "./page/dom.js";
import { heading, presets } from "./page/lesson.js";
import { loadOwn, own } from "./page/own.js";
import { panel } from "./page/panel.js";
import * as scene from "./page/scene.js";

const SHEETS = ["hosts/private", "page/style", "page/toolbar", "live/course", "live/folds", "live/work"];
await Promise.all(SHEETS.map((name) => stylesheet(new URL(`${name}.css`, import.meta.url))));

/** By slot, in the order of drawing. @type {Record<string, (slot: HTMLElement, piece: any) => unknown>} */
const DRAW = {
  panel,
  tools,
  marks,
  heading,
  intro: prose,
  editor: (slot, piece) => (piece ? own.editor?.(slot, piece) : slot.replaceChildren()),
  aside,
  presets,
  sources: prose,
  scene: scene.draw,
  tables: folds,
  folds,
  keeping,
};

/** @type {Record<string, HTMLElement>} */
const slots = {};
/** The latest of each. @type {Record<string, unknown>} */
const pieces = {};
let laidOut = () => {};
const layout = new Promise((done) => (laidOut = () => done(null)));

/** @param {import("./live/inbox.js").Message} message */
async function show(message) {
  await layout;
  const fresh = { ...message.pieces };
  if (fresh.panel && channel.isWanted(message)) await loadOwn(message.page, fresh.panel.scripted);
  if (!channel.isWanted(message)) return;
  if (message.progress) return scene.progress(message.progress);
  if (fresh.panel) {
    Object.assign(fresh, { aside: true, keeping: true });
    if (channel.connect(message)) Object.assign(fresh, { tables: [], folds: [] });
  }
  if (scene.take(message)) fresh.scene = true;
  Object.assign(pieces, fresh);
  for (const [name, draw] of Object.entries(DRAW)) if (name in fresh) draw(slots[name], fresh[name]);
  if (fresh.early_folds) earlyFolds(slots.folds, fresh.early_folds);
  if (fresh.heading) fit();
  channel.heard(message);
}

const receive = inOrder(show);

/**
 * Streamlit calls this for each slot and each message, and again when it likes, as for a new theme.
 * @param {{ data: Uint8Array, parentElement: HTMLElement, setStateValue: (name: string, value: unknown) => void }} part
 * @param {string} typesetter
 */
export default function mount({ data, parentElement, setStateValue }, typesetter) {
  const sent = JSON.parse(new TextDecoder().decode(data));
  const { slot, pages } = sent;
  setTypesetter(typesetter);
  moves.open(receive, channel.rerun);
  if (!slot) return receive(sent);
  parentElement.classList.add("nngp", `nngp-${slot}`);
  slots[slot] = parentElement;
  if (pages) address.knowPages(pages);
  if (slot === "panel") channel.throughStreamlit((edit) => setStateValue("edit", edit));
  if (slot in pieces) DRAW[slot](parentElement, pieces[slot]);
  if (Object.keys(DRAW).every((name) => name in slots)) laidOut();
}
