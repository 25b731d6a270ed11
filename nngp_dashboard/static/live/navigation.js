// @ts-check
// A click on the menu or on Next is in the history at once, with the choices that follow the visitor.

import * as address from "./address.js";
import * as channel from "./channel.js";
import * as kept from "./kept.js";

/** @param {MouseEvent} event */
function follow(event) {
  const link = /** @type {Element} */ (event.target).closest?.("a");
  if (!link || link.closest(".nngp") || link.download) return;
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  // Streamlit leaves the first page's `href` empty, which a browser would take for the open page.
  const { origin, pathname, search, hash } = new URL(link.getAttribute("href") || address.split().base, location.href);
  const { base, page } = address.split(pathname);
  if (origin !== location.origin || search || hash || base !== address.split().base || page === address.page()) return;
  const { values, lent } = kept.recall(page);
  const entries = Object.entries(values).flatMap(([name, value]) => (value === null ? [] : [[name, value]]));
  const recorded = address.go(pathname, entries, lent);
  channel.leave();
  // Streamlit takes the same click, and asks for the page with no query.
  if (recorded && entries.length) setTimeout(channel.askForPage);
}

addEventListener("click", follow, true);
