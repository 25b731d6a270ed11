// Carry every change of a control to Python, one message at a time.
//
// Streamlit abandons a run when the next message arrives, so a message for each movement of a
// slider would never let a figure finish. Changes wait, the latest replacing the earlier, until
// the last message's figures are drawn, or until the hand has rested.

const REST = 300;
const tab = Math.random().toString(36).slice(2);

let post, page, query, visit, resting, addressing;
let waiting = {};
let sent = null;
let count = 0;
let drawing = 0;
let finished = false;

// Counts the jumps, such as presets: after one, axes start afresh.
export let scene = 0;

export function connect(panel, send) {
  if (panel.page !== page) [waiting, sent] = [{}, null];
  else if (panel.visit !== visit) restore(panel.query);
  visit = panel.visit;
  if (sent?.id === panel.edit && sent.jump) [scene, sent.jump] = [scene + 1, false];
  [post, page, query, finished] = [send, panel.page, panel.query, false];
  advance();
}

// The server has forgotten this tab, as it does when a laptop sleeps, and knows only its first link.
function restore(known) {
  const forgotten = [...new URLSearchParams(known).keys()].map((name) => [name, null]);
  const chosen = Object.fromEntries([...forgotten, ...new URLSearchParams(query)]);
  [waiting, sent] = [{ ...chosen, ...sent?.changes, ...waiting }, null];
}

export function change(changes) {
  Object.assign(waiting, changes);
  clearTimeout(resting);
  resting = setTimeout(flush, REST);
  advance();
}

export function jump(changes) {
  Object.assign(waiting, changes);
  flush(true);
}

// A control's value if it is newer than the message with this id.
export const unconfirmed = (name, id) =>
  ({ ...(sent?.id === id ? {} : sent?.changes), ...waiting })[name];

// Python has taken in this message, and has drawn all that it can draw quickly.
export function answered(id) {
  if (sent?.id === id) sent = null;
  advance();
}

export function ended(id) {
  finished = true;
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

function flush(jump = false) {
  if (!Object.keys(waiting).length) return;
  // A message that is overtaken may never be read, so its changes go again.
  const changes = { ...sent?.changes, ...waiting };
  sent = { id: `${tab}-${++count}`, changes, jump: jump || sent?.jump };
  [waiting, finished] = [{}, false];
  post({ id: sent.id, page, changes });
  advance();
}

function advance() {
  if (!sent && !drawing) flush();
  const settled = finished && !sent && !drawing;
  // For tests, screenshots and benchmarks: the name of the page, once it is wholly drawn.
  const root = document.documentElement.dataset;
  if (settled) root.settled = page;
  else delete root.settled;
  // st.query_params would add an entry to the history for every step of a drag, and browsers
  // limit how often even this may be called.
  addressing ??= setTimeout(showAddress, 150);
}

function showAddress() {
  addressing = null;
  if (location.search.slice(1) === query) return;
  history.replaceState(history.state, "", location.pathname + (query && `?${query}`));
}
