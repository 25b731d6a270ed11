// The entries under a plot: a sample of each named trace, and a heatmap's scale of colours.

import { element, label } from "../page/dom.js";

const DASHES = { dash: "7 4", dot: "2 3", dashdot: "8 3 2 3" };
const SYMBOLS = {
  circle: "M8 7a5 5 0 1 0 10 0a5 5 0 1 0 -10 0",
  diamond: "M13 1l6 6l-6 6l-6 -6z",
  square: "M8 2h10v10h-10z",
  x: "M8 4l2 -2l3 3l3 -3l2 2l-3 3l3 3l-2 2l-3 -3l-3 3l-2 -2l3 -3z",
  "triangle-up": "M13 1l6 11h-12z",
};

function drawn(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export function legend({ type, name, showlegend, mode = "", line = {}, marker = {}, fillcolor }) {
  if (!showlegend) return [];
  const pen = {
    stroke: line.color ?? "none",
    "stroke-width": line.width ?? 2,
    "stroke-dasharray": DASHES[line.dash] ?? "none",
  };
  const paths = [];
  if (fillcolor || type === "bar") {
    paths.push({ d: "M1 1h24v12h-24z", fill: fillcolor ?? marker.color, ...pen });
  } else if (mode.includes("lines")) paths.push({ d: "M0 7h26", ...pen });
  if (mode.includes("markers")) {
    paths.push({ d: SYMBOLS[marker.symbol] ?? SYMBOLS.circle, fill: marker.color });
  }
  const size = { width: 26, height: 14, "aria-hidden": true };
  const sample = drawn("svg", size, ...paths.map((path) => drawn("path", path)));
  return [element("span", {}, sample, element("span", {}, ...label(name)))];
}

function brief(value) {
  const [digits, power] = value.toExponential(1).split("e");
  const ordinary = value === 0 || Math.abs(power) < 4;
  const text = ordinary ? `${Number(value.toPrecision(3))}` : `${digits}×10<sup>${+power}</sup>`;
  return element("span", {}, ...label(text.replaceAll("-", "−")));
}

function ramp(stops) {
  const bar = element("i");
  bar.style.background = `linear-gradient(to right, ${stops.map(([, colour]) => colour)})`;
  return bar;
}

// Colours are spaced evenly along the key, so one that is not linear also names a middle value.
export function colourKey({ type, showscale, meta, colorscale, zmin, zmax }) {
  if (type !== "heatmap" || showscale === false || meta?.key === false) return [];
  const linear = colorscale.every(([at], index) => Math.abs(at * (colorscale.length - 1) - index) < 1e-9);
  const middle = Math.floor(colorscale.length * (zmin < 0 ? 0.75 : 0.5));
  const between = brief(zmin + colorscale[middle][0] * (zmax - zmin));
  const halves = [ramp(colorscale.slice(0, middle + 1)), between, ramp(colorscale.slice(middle))];
  const bars = linear ? [ramp(colorscale)] : halves;
  return [element("span", { className: "scale" }, brief(zmin), ...bars, brief(zmax))];
}
