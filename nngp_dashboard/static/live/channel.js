// @ts-check
// Carry the address to Python whenever a control changes it, one message at a time.
//
// Python abandons a run when the next message arrives, so a message for each movement of a
// slider would never let a figure finish. Changes wait until the last message's figures are
// drawn, or until the hand has rested. A message holds the whole query, so any may be lost.
// They go by moves.js if they can, and else by Streamlit.

import * as address from "./address.js";
import * as moves from "../hosts/moves.js";
import * as kept from "./kept.js";
import * as outdated from "./outdated.js";

/** @typedef {import("./inbox.js").Message} Message */
/** @typedef {address.Changes} Changes */

// Milliseconds: a hand at rest, a pause that ends a run of key presses, a message and a page presumed lost.
const [REST, PAUSE, LOST, PAGE_LOST] = [300, 1000, 2000, 6000];

/** @type {(edit: object) => void} */
let post;
/** Python's latest word on the controls. @type {Message} */
let told = { session: "", page: "", source: "", edit: 0, run: 0, number: 0, pieces: { panel: { controls: [], query: "" } } };
/** @type {{ id: number, page?: string, query?: string, unfolded?: string[] }} */
let last = { id: 0 };
let [lastRun, resting, repeating] = [0, 0, 0];
let [unsent, unanswered, travelled, jumping, pressed] = [false, false, false, false, false];
let [attempts, drawing, lastChange] = [0, 0, -Infinity];

// Counts jumps, such as a preset or Back, after which plots read their axes from the address.
export let epoch = 0;

/** The names of the open folds. @type {Set<string>} */
export const unfolded = new Set();

export const throughStreamlit = (/** @type {typeof post} */ send) => (post = send);

/** Whether a message still counts: the visitor may have left its page. @param {Message} message */
export const isWanted = ({ page, run, number, pieces }) => page === address.page() && (run === told.run || (!number && Boolean(pieces)));

/** Take in a run's panel, and say whether it is of another page than the last. @param {Message} next */
export function connect(next) {
  const [arrived, { query, keeping }] = [next.page !== told.page, next.pieces.panel];
  // The server has forgotten this tab, as it does when a laptop sleeps.
  const forgotten = !arrived && next.session !== told.session;
  told = next;
  kept.meet(keeping);
  if (arrived) [unsent, unanswered, travelled, epoch] = [false, false, false, epoch + 1];
  if (arrived) unfolded.clear();
  last.id = Math.max(last.id, next.edit);
  const isLatest = next.edit === last.id;
  // The address is the truth. Streamlit may have told Python an older one, or one without the visitor's work.
  const mistaken = isLatest ? (arrived || next.source === "address") && !address.says(query) : arrived;
  if (mistaken) jumping = true;
  if (mistaken || forgotten) [unsent, unanswered] = [true, false];
  if (!isLatest || unsent) return arrived;
  address.adopt(query, { step: next.source === "form" && !address.says(query) });
  if (jumping) [jumping, epoch] = [false, epoch + 1];
  return arrived;
}

/** A scene, even none, says that Python has drawn all that it can draw quickly. @param {Message} message */
export function heard({ edit, run, pieces }) {
  if (edit === last.id && ("scene" in pieces || pieces.ending)) unanswered = false;
  if (pieces.folds) lastRun = run;
  advance();
}

/** Ask for the content of a fold. @param {string} name */
export function unfold(name) {
  unfolded.add(name);
  unsent = true;
  flush();
}

/** Set controls as a hand moves. One drag, or one run of key presses, is one step of Back. @param {Changes} changes */
export function change(changes) {
  const step = lastChange === -Infinity || (!pressed && performance.now() - lastChange > PAUSE);
  if (!kept.choose(changes, { step })) return;
  [unsent, lastChange] = [true, performance.now()];
  clearTimeout(resting);
  resting = setTimeout(flush, REST);
  advance();
}

/** Set controls at one stroke. Axes start afresh, but for the `axes` kept. @param {Changes} changes @param {string | null} axes */
export function jump(changes, axes = null) {
  if (kept.choose({ ...changes, axes }, { step: true, stroke: true })) jumped();
}

/** Jump for a card or an exercise, whose values are only lent: see kept.js. @param {Changes} changes @param {string[]} insists */
export function lend(changes, insists) {
  if (kept.lend({ ...changes, axes: null }, insists)) jumped();
}

function jumped() {
  [unsent, jumping, lastChange] = [true, true, -Infinity];
  address.write();
  flush();
}

/** The address has moved in the history, and Streamlit is asking for its page. */
export function leave() {
  [unsent, jumping, travelled, lastChange] = [true, true, true, -Infinity];
  clearTimeout(repeating);
  repeating = setTimeout(() => address.isAhead() && askForPage(), PAGE_LOST);
  if (told.run) flush();
  advance();
}

/** Have Streamlit ask for the page and the query that the address names, as it does on Back. */
export const askForPage = () => dispatchEvent(new PopStateEvent("popstate"));

addEventListener("popstate", () => {
  address.read();
  leave();
});
addEventListener("pointerdown", () => ([pressed, lastChange] = [true, -Infinity]), true);
for (const kind of ["pointerup", "pointercancel"]) addEventListener(kind, () => (pressed = false), true);

export const isJumping = () => jumping;

/** A control's value as the visitor last set it, though Python may not have heard of it yet. @param {string} name */
export function current(name) {
  const { controls, query } = told.pieces.panel;
  const control = controls.find((/** @type {{ name: string }} */ other) => other.name === name);
  const known = address.get(name) === new URLSearchParams(query).get(name);
  return known ? control?.value : (address.get(name) ?? control?.default);
}

/** The socket cannot answer this edit. @param {number} edit */
export function rerun(edit) {
  if (edit !== last.id || address.isAhead() || (lastRun === told.run && !unanswered)) return;
  unanswered = true;
  viaStreamlit();
  advance();
}

/** @param {() => Promise<unknown>} draw */
export async function whileDrawing(draw) {
  drawing += 1;
  try {
    advance();
    await draw();
  } finally {
    drawing -= 1;
    advance();
  }
}

function flush() {
  if (!unsent || address.isAhead()) return;
  last = { id: last.id + 1, page: told.page, query: address.query(), unfolded: [...unfolded] };
  // After Back, Streamlit runs in any case, and would overtake the socket.
  if (!travelled && moves.send({ ...last, session: told.session })) expectAnswer();
  else viaStreamlit();
  [unsent, unanswered, travelled, lastRun] = [false, true, false, 0];
  advance();
}

function viaStreamlit() {
  post({ ...last, attempt: ++attempts });
  expectAnswer();
}

// What is sent while the server is away is dropped.
function expectAnswer() {
  const before = told.run;
  clearTimeout(repeating);
  repeating = setTimeout(() => (told.edit === last.id && told.run > before) || viaStreamlit(), LOST);
}

function advance() {
  if (!told.run) return;
  outdated.follow(unanswered || address.isAhead());
  if (!unanswered && !drawing) flush();
  const settled = lastRun === told.run && told.edit === last.id && !unanswered && !unsent && !drawing;
  // For tests, screenshots and benchmarks: the name of the page, once it is wholly drawn.
  const root = document.documentElement.dataset;
  if (settled) root.settled = told.page;
  else delete root.settled;
}
