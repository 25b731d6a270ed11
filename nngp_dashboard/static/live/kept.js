// @ts-check
// What is kept of a visitor's choices. The server keeps none of it, so a restart loses nothing.
//
// The tab remembers each page as it was left, and the shared controls follow from page to page. What a card or an
// exercise sets is only lent: it stays on its page, and the next card takes it back. The browser keeps what was
// made by hand, such as points or a stack. Only another edit replaces that; a link or a card sets it aside.

import { isEmbedded } from "../hosts/private.js";
import * as address from "./address.js";
import * as answers from "./answers.js";
import { inBrowser, inTab } from "./storage.js";

/** @typedef {address.Changes} Changes */
/** See `_keeping` in head.py. @typedef {Record<string, { key: string, shared: boolean, work: { needs: string } | null }>} Controls */

/** @type {Controls} */
let controls = {};
/** The work that the visitor has in hand. @type {Set<string>} */
const editing = new Set();

/** The visitor's own values, by key; one that is missing was never seen in this tab. @returns {Changes} */
const own = () => inTab.get("own") ?? {};
/** By page. @returns {Record<string, Changes>} */
const loans = () => inTab.get("lent") ?? {};

/**
 * Each option of the choice that some work `needs`, such as each data set, has work of its own.
 * @param {Controls} among @param {(name: string) => string | null} value
 */
function works(among = controls, value = address.get) {
  return Object.entries(among).flatMap(([name, { key, work }]) => {
    if (!work) return [];
    const shelved = `work/${key}/${value(work.needs) ?? ""}`;
    /** @type {{ text: string, aside?: boolean } | null} */
    const saved = inBrowser.get(shelved);
    return [{ name, key, needs: work.needs, shelved, saved: saved?.text ?? null, inUse: saved && !saved.aside ? saved.text : null }];
  });
}

function remember() {
  if (address.isAhead() || address.cameBy) return;
  const [mine, lent] = [own(), loans()];
  lent[address.page()] = {};
  for (const [name, { key }] of Object.entries(controls)) {
    if (address.lent.includes(name)) lent[address.page()][key] = address.get(name);
    else if (mine[key] !== address.get(name)) {
      mine[key] = address.get(name);
      for (const loan of Object.values(lent)) delete loan[key];
    }
  }
  inTab.set("own", mine);
  inTab.set("lent", lent);
  for (const { name, shelved } of editing.size ? works() : []) {
    const text = address.get(name);
    if (editing.has(name)) inBrowser.set(shelved, text === null ? null : { text });
  }
}

address.watch(remember);
addEventListener("popstate", () => editing.clear());

/** Return a page as the visitor would find it again. Of a page not yet seen, only the shared controls are known. @param {string} page */
export function recall(page) {
  /** @type {Controls} */
  const there = inTab.get(`controls/${page}`) ?? Object.fromEntries(Object.entries(controls).filter(([, { shared }]) => shared));
  const loan = loans()[page] ?? {};
  const known = { ...own(), ...loan };
  const values = Object.fromEntries(Object.entries(there).map(([name, { key }]) => [name, known[key] ?? null]));
  for (const { name, key, inUse } of works(there, (name) => values[name] ?? null)) if (!(key in known)) values[name] = inUse;
  return { values: answers.withOwn(page, values), lent: Object.keys(there).filter((name) => there[name].key in loan) };
}

/** Take in a page's controls, and add the visitor's work where the address leaves room for it. @param {Controls} described */
export function meet(described) {
  if (address.isAhead()) editing.clear();
  if (address.isAhead() || address.cameBy) inTab.set(`controls/${address.page()}`, described);
  controls = described;
  address.arrive();
  if (address.cameBy === "menu") address.set(recall(address.page()).values);
  if (address.cameBy !== "link") return;
  const [isBare, isSigned] = [address.isBare(), /(^|&)(name=|answer)/.test(address.query())];
  const work = Object.fromEntries(works().map(({ name, inUse }) => [name, inUse]));
  address.set(isEmbedded() ? {} : { ...(isBare ? work : {}), ...(isSigned ? {} : answers.withOwn(address.page(), {})) });
}

/** A choice that is made anew brings along the work that was done on it. @param {Changes} changes */
function followers(changes) {
  const after = (/** @type {string} */ name) => (name in changes ? changes[name] : address.get(name));
  const following = works(controls, after).filter(({ name, needs, inUse }) => inUse && !after(name) && after(needs) !== address.get(needs));
  return Object.fromEntries(following.map(({ name, inUse }) => [name, inUse]));
}

/**
 * Make the visitor's own changes, and say whether there were any. Work that a `stroke` removes is only set aside.
 * @param {Changes} changes @param {{ step: boolean, stroke?: boolean }} options
 */
export function choose(changes, { step, stroke = false }) {
  if (address.isAhead()) return false;
  const touched = works().filter(({ name }) => name in changes);
  const edited = touched.filter(({ name, needs }) => !stroke || (changes[name] !== null && !(needs in changes)));
  if (stroke) {
    address.write();
    editing.clear();
    for (const { name, needs, shelved } of touched) {
      const saved = inBrowser.get(shelved);
      if (saved && changes[name] === null && !(needs in changes)) inBrowser.set(shelved, { ...saved, aside: true });
    }
  }
  const claimed = [...Object.keys(changes), ...edited.map(({ needs }) => needs)];
  const lent = address.lent.filter((name) => !claimed.includes(name));
  const changed = address.set({ ...changes, ...followers(changes) }, { step, lent });
  for (const { name } of edited) editing.add(name);
  return changed;
}

/** Make a card's changes. What was lent before goes back, unless the card `insists` on it. @param {Changes} changes @param {string[]} insists */
export function lend(changes, insists) {
  address.write();
  editing.clear();
  const mine = own();
  const mineOf = (/** @type {string} */ name) => mine[controls[name]?.key] ?? null;
  const returned = address.lent.filter((name) => !insists.includes(name)).map((name) => [name, mineOf(name)]);
  const all = { ...followers(changes), ...changes, ...Object.fromEntries(returned) };
  const lent = Object.keys(all).filter((name) => name in controls && all[name] !== mineOf(name));
  return address.set(all, { step: true, lent });
}

/** Return the changes that would bring back the work which is not on the screen. */
export function setAside() {
  const mine = own();
  /** @type {Changes} */
  const changes = {};
  for (const { name, key, needs, saved } of works()) {
    const displaced = address.lent.includes(name) && mine[key];
    if (displaced && needs) changes[needs] = mine[controls[needs].key] ?? null;
    if (displaced) changes[name] = displaced;
    else if (saved && saved !== address.get(name) && !editing.has(name)) changes[name] = saved;
  }
  return changes;
}

/** Forget the work that is set aside. */
export function discard() {
  const [aside, mine] = [setAside(), own()];
  for (const { name, key, shelved } of works(controls, (name) => (name in aside ? aside[name] : address.get(name)))) {
    if (!(name in aside)) continue;
    inBrowser.set(shelved, null);
    mine[key] = null;
  }
  inTab.set("own", mine);
}

/** Forget everything, and open the page afresh. */
export function clear() {
  controls = {};
  inTab.clear();
  inBrowser.clear();
  location.replace(location.pathname);
}
