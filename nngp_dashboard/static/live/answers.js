// @ts-check
// A student's answers on every page, as they were typed and as they were checked, and the link that hands them in.
//
// Only typing changes them, so a lecturer can open one student's link after another.

import { typed as asNumber } from "../page/panel.js";
import * as address from "./address.js";
import { inBrowser } from "./storage.js";

/** By the name of an exercise's control. @typedef {Record<string, string>} Answers */

const PREFIX = "answer_";
const isAnswer = (/** @type {[string, unknown]} */ [name]) => name.startsWith(PREFIX);
/** @param {string} page @returns {{ typed: Answers, checked: Answers } | null} */
const sheet = (page) => inBrowser.get(`answers/${page}`);
const inAddress = () => Object.fromEntries([...new URLSearchParams(address.query())].filter(isAnswer));

/** @returns {string} */
export const student = () => inBrowser.get("name") ?? "";
export const sign = (/** @type {string} */ name) => inBrowser.set("name", name);

/** Return a number as Python is to read it, or "". Python tries "1,318" both ways. @param {string} text */
export function tidied(text) {
  const bare = text.replace(/%\s*$/, "").replace(/\s/g, "").replace("−", "-");
  const number = asNumber(bare, Infinity);
  return /^-?[1-9]\d{0,2},\d{3}$/.test(bare) ? bare : Number.isFinite(number) ? `${number}` : "";
}

/** Return a page's values with the student's own answers, if there are any. @param {string} page @param {address.Changes} values */
export function withOwn(page, values) {
  const kept = sheet(page);
  const blank = Object.entries(values).filter(isAnswer).map(([name]) => [name, null]);
  return /** @type {address.Changes} */ (kept ? { ...values, ...Object.fromEntries(blank), ...kept.checked } : values);
}

/** Return what the open page's fields hold. A link with other answers than the student's shows only its own. */
export function shown() {
  const [given, kept] = [inAddress(), sheet(address.page())];
  const isOwn = kept && Object.entries(given).every(([name, answer]) => kept.checked[name] === answer);
  return isOwn ? { ...given, ...kept.typed } : given;
}

/** Keep what is typed, and with it the other answers on the screen. @param {string} name @param {string} text @param {string} [checked] */
export function keep(name, text, checked) {
  if (address.isAhead()) return;
  const kept = sheet(address.page());
  inBrowser.set(`answers/${address.page()}`, {
    typed: { ...kept?.typed, ...shown(), [name]: text },
    checked: { ...kept?.checked, ...inAddress(), ...(checked ? { [name]: checked } : {}) },
  });
}

/** Return the link that homework.py reads, and how many answers it has on how many pages. @param {(page: string) => address.Changes} recalled */
export function handIn(recalled) {
  const byPage = address.pageNames().map((page) => {
    const all = { ...recalled(page), ...sheet(page)?.typed, ...(page === address.page() ? shown() : {}) };
    const given = Object.entries(all).filter(isAnswer).map(([name, text]) => [name.slice(PREFIX.length), text?.trim() ?? ""]);
    // In ASCII, the longest answers to every exercise still make a link that a proxy takes.
    return given.filter(([, text]) => text).map(([name, text]) => `${page}.${name}:${tidied(text) || text.replace(/[^ -.0-~]/g, "?")}`);
  });
  const entries = byPage.flat();
  const query = address.text([["name", student().trim()], ["answers", [...entries, "end"].join("/")]]);
  // A comma would end the link's cell in a table that is typed by hand.
  const link = `${location.origin}${address.split().base}?${query.replaceAll(",", "%2C").replaceAll("*", "%2A")}`;
  return { link, count: entries.length, pages: byPage.filter((own) => own.length).length };
}
