// @ts-check
// How axes and hover look, on the page and in an exported file.

import { needed } from "./ranges.js";

export const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false };
export const MARGIN = { l: 58, r: 14, t: 10, b: 44 };

/** Plotly would call the quantities x, y and z. @param {{ type: string, name?: string, hoverinfo?: string }} trace @param {string[]} names */
export function hover({ type, name = "", hoverinfo }, [x, y]) {
  const lines = [[x, "x"], [y, "y"], ...(type === "heatmap" ? [[name, "z"]] : [])];
  const literal = (/** @type {string} */ text) => text.replaceAll("%", "&#37;");
  const body = lines.map(([quantity, key]) => `${literal(quantity)}: %{${key}}`).join("<br>");
  return hoverinfo ? {} : { hovertemplate: `${body}<extra>${type === "heatmap" ? "" : literal(name)}</extra>` };
}

/**
 * @typedef {{ figure: any, dark: boolean, ranges: Record<string, number[]>, pressed?: Record<string, number[]>,
 *   hold: (side: string, wanted: any) => number[] }} Ranged
 * @param {Ranged} plot @param {"x" | "y"} side
 */
export function styledAxis(plot, side) {
  const [given, grid] = [plot.figure.layout[`${side}axis`], plot.dark ? "#2a313d" : "#e7eaef"];
  const style = { gridcolor: grid, zerolinecolor: grid, zerolinewidth: 2, exponentformat: "power" };
  const axis = { ...style, nticks: 8, ticklabelstandoff: 4, ...given, title: { standoff: 6, ...given.title } };
  if (given.type === "category" || given.autorange) return axis;
  const map = plot.figure.data.find((/** @type {{ type: string }} */ { type }) => type === "heatmap");
  if (map) Object.assign(axis, { showgrid: false, zeroline: false, ticks: "" });
  const zoom = plot.ranges[side.toUpperCase()];
  if (!given.range && map && !zoom) return axis;
  const own = given.range ?? (map ? zoom : plot.hold(side, needed(plot.figure.data, side, given.type === "log")));
  const range = plot.pressed?.[side] ?? zoom ?? own;
  // Powers of ten where there are enough of them, and else 1, 2 and 5.
  const decades = given.type === "log" && !given.tickvals ? Math.abs(range[1] - range[0]) : 0;
  const twoPowers = Math.floor(Math.max(...range)) > Math.ceil(Math.min(...range));
  if (decades >= 1) axis.dtick ??= decades > 1.2 && twoPowers ? Math.ceil(decades / 6) : "D2";
  if (decades && range.every((power) => Math.abs(power) < 4) && !given.exponentformat) {
    axis.exponentformat = "none";
  }
  return { minorloglabels: "complete", ...axis, range: [...range], autorange: false };
}
