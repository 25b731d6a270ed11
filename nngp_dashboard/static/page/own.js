// @ts-check
// The open page's own script, `static/main.js` in its folder. It exports any of these.

/**
 * @typedef {object} Own
 * @property {(slot: HTMLElement, piece: any) => void} [editor] Draws what a control's `editor` returns.
 * @property {(plot: any) => void} [equip] Hears of each figure that a plot takes in.
 * @property {(own: any) => HTMLElement & { show: () => void }} [buttons] Makes the toolbar's group for a figure's `meta.own`.
 */

/** @type {Own} */
export let own = {};

/** @param {string} page @param {boolean} scripted */
export async function loadOwn(page, scripted) {
  own = scripted ? await import(`../../../pages/${page}/static/main.js`) : {};
}
