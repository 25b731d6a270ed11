// Carry every change of a control to Python, one message at a time.
//
// Streamlit abandons a run when the next message arrives, so a message for each movement of a
// slider would never let a figure finish. Changes wait, the latest replacing the earlier, until
// the last message's figures are drawn, or until the hand has rested.

const REST = 300;
const tab = Math.random().toString(36).slice(2);

let post, panel, lastRun, resting, addressing;
let waiting = {};
let sent = null;
let count = 0;
let drawing = 0;

// Replaced at each jump, such as a preset. Axes then start afresh, and with `unzoom` so does zoom.
export let scene = {};

export function connect(next, send) {
  if (next.page !== panel?.page) [waiting, sent] = [{}, null];
  else if (next.visit !== panel.visit) restore(next.query);
  if (sent?.id === next.edit) scene = sent.scene ?? scene;
  [post, panel] = [send, next];
  advance();
}

// The server has forgotten this tab, as it does when a laptop sleeps, and knows only its first link.
function restore(known) {
  const forgotten = [...new URLSearchParams(known).keys()].map((name) => [name, null]);
  const chosen = Object.fromEntries([...forgotten, ...new URLSearchParams(panel.query)]);
  [waiting, sent] = [{ ...chosen, ...sent?.changes, ...waiting }, null];
}

export function change(changes) {
  Object.assign(waiting, changes);
  clearTimeout(resting);
  resting = setTimeout(flush, REST);
  advance();
}

export function jump(changes, { unzoom = false } = {}) {
  Object.assign(waiting, changes);
  flush({ unzoom });
}

// A control's value if it is newer than the message with this id.
export const unconfirmed = (name, id) =>
  ({ ...(sent?.id === id ? {} : sent?.changes), ...waiting })[name];

export const current = (name) =>
  unconfirmed(name) ?? panel.controls.find((control) => control.name === name)?.value;

// Python has taken in this message, and has drawn all that it can draw quickly.
export function answered(id) {
  if (sent?.id === id) sent = null;
  advance();
}

export function ended(id, run) {
  lastRun = run;
  answered(id);
}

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

function flush(next = sent?.scene) {
  if (!Object.keys(waiting).length) return;
  // A message that is overtaken may never be read, so its changes go again.
  const changes = { ...sent?.changes, ...waiting };
  sent = { id: `${tab}-${++count}`, changes, scene: next };
  [waiting, lastRun] = [{}, null];
  post({ id: sent.id, page: panel.page, changes });
  advance();
}

function advance() {
  if (!panel) return;
  if (!sent && !drawing) flush();
  const settled = lastRun === panel.run && !sent && !drawing;
  // For tests, screenshots and benchmarks: the name of the page, once it is wholly drawn.
  const root = document.documentElement.dataset;
  if (settled) root.settled = panel.page;
  else delete root.settled;
  // st.query_params would add an entry to the history for every step of a drag, and browsers
  // limit how often even this may be called.
  addressing ??= setTimeout(showAddress, 150);
}

function showAddress() {
  addressing = null;
  const { query } = panel;
  if (location.search.slice(1) === query) return;
  history.replaceState(history.state, "", location.pathname + (query && `?${query}`));
}
