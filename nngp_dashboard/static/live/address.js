// The address holds all that a visitor has chosen, and each of their actions is one step of Back.

import { tellHost } from "../hosts/private.js";

// Python never reads these: the ranges of axes, the projector, and Streamlit's own switches.
const ours = (name) => !["axes", "projector", "embed", "embed_options"].includes(name);
// Browsers limit how often the address may be written.
const PACE = 150;

let [path, values] = [location.pathname, new URLSearchParams(location.search)];
let pacing;

const text = (entries) => `${new URLSearchParams(entries)}`.replace(/%3A|%2C|%2F/g, decodeURIComponent);

export const get = (name) => values.get(name);
export const query = () => text([...values].filter(([name]) => ours(name)));

// A value of null removes its name. A `step` leaves the present state behind, for Back.
export function set(changes, { step = false } = {}) {
  if (Object.entries(changes).every(([name, value]) => get(name) === value)) return false;
  if (step) leave();
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) values.delete(name);
    else values.set(name, value);
  }
  pacing ??= setTimeout(write, PACE);
  return true;
}

// Take the query that Python has settled on, as on arriving at a page by a link that had none.
export function adopt(settled, { step }) {
  if (step) leave();
  if (path !== location.pathname) read();
  values = new URLSearchParams([...new URLSearchParams(settled), ...[...values].filter(([name]) => !ours(name))]);
  pacing ??= setTimeout(write, 0);
}

function leave() {
  write();
  history.pushState({}, "");
}

export function read() {
  [path, values] = [location.pathname, new URLSearchParams(location.search)];
}

export function write() {
  pacing = clearTimeout(pacing);
  const search = values.size ? `?${text(values)}` : "";
  // Streamlit may have moved on to another page.
  if (path !== location.pathname || search === location.search) return;
  history.replaceState({}, "", path + search);
  tellHost(search);
}

// Whatever comes next may be a link, a reload or Back.
for (const kind of ["pointerdown", "pointerup", "click", "pagehide"]) addEventListener(kind, write, true);
