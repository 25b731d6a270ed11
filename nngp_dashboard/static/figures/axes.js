// The ranges that a link must carry, since the figures alone do not give them: those that are held
// from an earlier picture, and zooms. `axes=0y:-75:75,1X:-1:0.5` has one of each.

import * as address from "../live/address.js";

const entries = () => (address.get("axes") ?? "").split(",").map((entry) => entry.split(":"));
const joined = (kept) => kept.map((entry) => entry.join(":")).join(",") || null;

// A plot's ranges by side: x, y or z where they are held, and X or Y where they are zoomed.
export function recall(plot) {
  const ranges = entries().filter(([key]) => key.slice(0, -1) === plot);
  const numbers = ranges.map(([key, ...ends]) => [key.at(-1), ends.map(Number)]);
  return Object.fromEntries(numbers.filter(([, ends]) => ends.length === 2 && Number.isFinite(1 / (ends[1] - ends[0])) && ends.every(Number.isFinite)));
}

export function record(plot, ranges, options) {
  const others = entries().filter(([key]) => key && key.slice(0, -1) !== plot);
  const own = Object.entries(ranges).map(([side, ends]) => [plot + side, ...brief(ends)]);
  address.set({ axes: joined([...others, ...own].sort()) }, options);
}

export const zoomsOnly = () => joined(entries().filter(([key]) => /[XY]$/.test(key)));

// To a fraction of a pixel.
function brief([low, high]) {
  const digits = Math.log10(Math.max(Math.abs(low), Math.abs(high)) / Math.abs(high - low));
  return [low, high].map((end) => Number(end.toPrecision(Math.min(4 + Math.max(Math.ceil(digits), 0), 17))));
}
