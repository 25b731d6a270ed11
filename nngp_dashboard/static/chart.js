// A row of figures. Plots outlive the element that Streamlit gives them, and so does their zoom.

import * as channel from "./channel.js";
import { element } from "./dom.js";
import { Plot } from "./plot.js";

const rows = new Map();

function isDark(parent) {
  const [red, green, blue] = getComputedStyle(parent).color.match(/[\d.]+/g).map(Number);
  return red + green + blue > 384;
}

export function chart(parent, { name, figures, height, dark }) {
  // A row that is being filled in may have been replaced again before this runs.
  if (!parent.isConnected) return;
  if (!rows.has(name)) rows.set(name, { box: element("div", { className: "row" }), plots: [] });
  const { box, plots } = rows.get(name);
  if (box.parentElement !== parent) parent.replaceChildren(box);
  while (plots.length > figures.length) plots.pop().remove();
  while (plots.length < figures.length) plots.push(new Plot(box));
  box.style.setProperty("--height", `${height}px`);
  box.dataset.count = figures.length;
  const swaps = isDark(parent) ? dark : {};
  // All are measured after all have taken their share of the row.
  const changed = plots.filter((plot, index) => plot.take(figures[index], swaps));
  channel.whileDrawing(() => Promise.all(changed.map((plot) => plot.draw())));
}
