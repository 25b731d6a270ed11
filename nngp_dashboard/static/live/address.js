// @ts-check
// The address holds all that a visitor has chosen, and each of their actions is one step of Back.

import { record } from "../hosts/history.js";
import { tellHost } from "../hosts/private.js";

/** By a control's name; null stands for its default. @typedef {Record<string, string | null>} Changes */

// Python reads none of these, and all but the ranges of axes go along to the next page.
const [AXES, MODES] = ["axes", ["projector", "embed", "embed_options"]];
const isOurs = (/** @type {string[]} */ [name]) => name !== AXES && !MODES.includes(name);
// Milliseconds: browsers limit how often the address may be written.
const [PACE, RETRY] = [150, 2000];

/** Each page's name, by its URL. @type {Map<string, string>} */
let pages = new Map();
let [path, values, drawn, pacing] = ["", new URLSearchParams(), "", 0];
/** The controls that a card or an exercise has set, and not the visitor. @type {string[]} */
export let lent = [];
/** How the visitor came, until kept.js has added their work. @type {"link" | "menu" | ""} */
export let cameBy = "";
/** @type {(() => void)[]} */
const watchers = [];

/** @param {string[][]} entries */
export const text = (entries) => `${new URLSearchParams(entries)}`.replace(/%3A|%2C|%2F/g, decodeURIComponent);
export const get = (/** @type {string} */ name) => values.get(name);
export const query = () => text([...values].filter(isOurs));
export const isBare = () => !values.size;
export const watch = (/** @type {() => void} */ watcher) => watchers.push(watcher);
export const knowPages = (/** @type {Record<string, string>} */ byUrl) => (pages = new Map(Object.entries(byUrl)));
export const pageNames = () => [...pages.values()];

/** Return the path of the first page, and the name of the page at a path. */
export function split(pathname = path) {
  const [, folder, last] = pathname.match(/^(.*\/)([^/]+)\/?$/) ?? [];
  const [base, url] = pages.has(last) ? [folder, last] : [pathname.replace(/\/?$/, "/"), ""];
  return { base, page: pages.get(url) ?? "" };
}

export const page = () => split().page;
/** Whether the screen still holds the page that the address has left. */
export const isAhead = () => page() !== drawn;
export const arrive = () => (drawn = page());

/** Whether a query says the same as the address. @param {string} other */
export function says(other) {
  const sorted = (/** @type {string} */ search) => text([...new URLSearchParams(search)].sort());
  return sorted(other) === sorted(query());
}

/**
 * Say whether anything changed. A `step` leaves the present state behind, for Back.
 * @param {Changes} changes @param {{ step?: boolean, lent?: string[] }} options
 */
export function set(changes, { step = false, lent: lentNow = lent } = {}) {
  if (isAhead()) return false;
  const differs = Object.entries(changes).some(([name, value]) => get(name) !== value);
  if (differs && step) leave();
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) values.delete(name);
    else values.set(name, value);
  }
  [lent, cameBy] = [lentNow, ""];
  pacing ||= setTimeout(write, PACE);
  return differs;
}

/** Take the query that Python has settled on. @param {string} settled @param {{ step: boolean }} options */
export function adopt(settled, { step }) {
  if (step) leave();
  values = new URLSearchParams([...new URLSearchParams(settled), ...[...values].filter((entry) => !isOurs(entry))]);
  pacing ||= setTimeout(write, 0);
}

/** Go to another page, and say whether the history took it. @param {string} pathname @param {string[][]} entries @param {string[]} lentThere */
export function go(pathname, entries, lentThere) {
  write();
  values = new URLSearchParams([...entries, ...[...values].filter(([name]) => MODES.includes(name))]);
  [path, lent, cameBy] = [pathname, lentThere, "menu"];
  return record("pushState", { lent, cameBy }, path + search());
}

export function read() {
  [path, values] = [location.pathname, new URLSearchParams(location.search)];
  ({ lent = [], cameBy = "link" } = history.state ?? {});
}

export function write() {
  clearTimeout(pacing);
  pacing = 0;
  for (const watcher of watchers) watcher();
  const state = { lent, cameBy };
  if (path + search() === location.pathname + location.search && JSON.stringify(state) === JSON.stringify(history.state)) return;
  if (!record("replaceState", state, path + search())) pacing = setTimeout(write, RETRY);
  tellHost(search());
}

const search = () => (values.size ? `?${text([...values])}` : "");

function leave() {
  write();
  record("pushState", { lent, cameBy });
}

read();
// Whatever comes next may be a link, a reload or Back.
for (const kind of ["pointerdown", "pointerup", "click", "pagehide"]) addEventListener(kind, write, true);
