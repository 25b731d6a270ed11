// @ts-check
// Keep titles whole where there is little room: a figure's wraps, and an axis's shrinks or breaks.

import { fit } from "../live/projector.js";

// Pixels. Plotly's own size for the title of an axis is 1.2 times that of the text.
const [SMALLEST, LARGER] = [11, 1.2];
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** Give each title in a row the height of the highest, so that the plots stay level. @param {HTMLElement} row */
export function alignTitles(row) {
  const titles = row.querySelectorAll("figcaption > :first-child");
  const height = `${Math.max(0, ...[...titles].map((title) => title.getBoundingClientRect().height))}px`;
  if (row.style.getPropertyValue("--caption") === height) return;
  row.style.setProperty("--caption", height);
  requestAnimationFrame(fit);
}

/**
 * Return the axis with a title that is at most `room` pixels long.
 * @param {{ title: { text?: string, font?: object } }} axis @param {{ family: string, size: number }} font @param {number} room
 */
export function fitted(axis, { family, size }, room) {
  const { text, font } = axis.title;
  if (!text || font) return axis;
  ruler.font = `100px ${family}`;
  const largest = (/** @type {string} */ line) => (100 * (room - 6)) / ruler.measureText(line.replace(/<[^>]*>/g, "")).width;
  if (largest(text) >= LARGER * size) return axis;
  const breaks = largest(text) >= SMALLEST ? [] : [...text.matchAll(/ /g)].map(({ index }) => [text.slice(0, index), text.slice(index + 1)]);
  const sizeOf = (/** @type {string[]} */ lines) => Math.min(...lines.map(largest));
  const lines = [[text], ...breaks].reduce((best, other) => (sizeOf(other) > sizeOf(best) ? other : best));
  const fitting = { text: lines.join("<br>"), font: { size: Math.min(sizeOf(lines), lines.length > 1 ? SMALLEST : Infinity) } };
  return { ...axis, automargin: lines.length > 1, title: { ...axis.title, ...fitting } };
}
