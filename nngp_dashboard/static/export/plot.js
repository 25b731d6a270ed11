// @ts-check
// One figure of an exported file. It has hover, zoom and downloads, and no server to tell.

import { axisNames, download, quantities } from "../figures/download.js";
import { colourKey, legend } from "../figures/legend.js";
import { hold, needed, withinReach } from "../figures/ranges.js";
import { element, label, plain } from "../page/dom.js";

const { Plotly } = /** @type {any} */ (window);
const MARGIN = { l: 58, r: 14, t: 10, b: 44 };

export class StillPlot {
  /** Held by x and y, and zoomed by X and Y, as in axes.js. @type {Record<string, number[]>} */
  ranges;
  /** @type {any} */
  figure;
  link = "";

  /** @param {HTMLElement} row @param {Record<string, number[]>} ranges @param {string} grid */
  constructor(row, ranges, grid) {
    this.ranges = ranges;
    this.grid = grid;
    /** @param {string} text @param {() => unknown} onclick */
    const button = (text, onclick) => element("button", { type: "button", onclick }, text);
    this.formats = ["SVG", "PNG", "CSV"].map((kind) => button(kind, () => download(this, kind, this.link)));
    this.reset = Object.assign(button("Reset zoom", () => this.unzoom()), { className: "reset" });
    this.title = element("span");
    this.legend = element("div", { className: "legend" });
    /** @type {any} */
    this.area = element("div", { className: "plot", role: "img" });
    this.frame = element("div", { className: "frame" }, this.area, this.reset);
    const caption = element("figcaption", {}, this.title, element("span", { className: "downloads" }, ...this.formats));
    this.box = row.appendChild(element("figure", {}, caption, this.frame, this.legend));
    new ResizeObserver(() => this.draw()).observe(this.frame);
  }

  /** @param {any} figure @param {string} link */
  take(figure, link) {
    const { title, meta, margin, yaxis } = figure.layout;
    const { l, r, t, b } = { ...MARGIN, ...margin };
    if (this.figure && this.figure.layout.yaxis.type !== yaxis.type) this.ranges = {};
    [this.figure, this.link] = [figure, link];
    this.box.className = meta.square ? "square" : "";
    this.box.style.cssText = `--grow: ${meta.grow}; --wider: ${l + r - t - b}px`;
    this.formats[2].hidden = !quantities(figure).length;
    this.area.ariaLabel = plain(title.text);
    this.title.replaceChildren(...label(title.text));
    for (const map of figure.data.filter((/** @type {any} */ trace) => trace.meta?.hold)) {
      if (this.ranges.z?.[0] < 0 !== map.zmin < 0) delete this.ranges.z;
      [map.zmin, map.zmax] = this.ranges.z = hold(this.ranges.z, [map.zmin, map.zmax]);
    }
    this.legend.replaceChildren(...figure.data.flatMap(colourKey), ...figure.data.flatMap(legend));
  }

  /** @param {"x" | "y"} side */
  axis(side) {
    const given = this.figure.layout[`${side}axis`];
    const isMap = this.figure.data.some((/** @type {any} */ { type }) => type === "heatmap");
    const lines = isMap ? { showgrid: false, zeroline: false, ticks: "" } : { gridcolor: this.grid, zerolinecolor: this.grid };
    const axis = { ...lines, exponentformat: "power", minorloglabels: "complete", nticks: 8, ticklabelstandoff: 4, ...given, title: { standoff: 6, ...given.title } };
    if (!(given.range || given.autorange || isMap)) {
      const [low, high] = needed(this.figure.data, side, given.type === "log");
      this.ranges[side] = axis.range = hold(this.ranges[side], [low, high]);
    }
    const range = this.ranges[side.toUpperCase()] ?? axis.range;
    return range ? { ...axis, range: [...range], autorange: false } : axis;
  }

  /** @param {number[]} size */
  layout([width, height]) {
    const { color, fontFamily } = getComputedStyle(this.box);
    const { meta, title: _, ...given } = this.figure.layout;
    const margin = { ...MARGIN, ...given.margin };
    const spare = width - margin.l - margin.r - (height - margin.t - margin.b);
    if (meta.square) margin[spare > 0 ? "r" : "b"] += Math.abs(spare);
    return {
      ...given,
      ...{ width, height, margin, showlegend: false, hovermode: "closest", paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)" },
      font: { color, family: fontFamily, size: 14 },
      // On a touch screen a drag must scroll the page.
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
      xaxis: this.axis("x"),
      yaxis: this.axis("y"),
    };
  }

  async draw() {
    if (!this.frame.clientWidth) return;
    const [first, layout] = [!this.area.on, this.layout([this.frame.clientWidth, this.frame.clientHeight])];
    const [x, y] = axisNames(this.figure);
    const traces = this.figure.data.map((/** @type {any} */ trace) => {
      const [isMap, name] = [trace.type === "heatmap", trace.name ?? ""];
      const [across, up, series] = [x, y, name].map((text) => text.replaceAll("%", "&#37;"));
      const hovertemplate = `${across}: %{x}<br>${up}: %{y}${isMap ? `<br>${series}: %{z}<extra></extra>` : `<extra>${series}</extra>`}`;
      return { ...(!trace.hoverinfo && { hovertemplate }), ...withinReach(trace, layout.yaxis), ...(isMap && { showscale: false }) };
    });
    this.reset.hidden = !(this.ranges.X || this.ranges.Y);
    await Plotly.react(this.area, traces, layout, { displayModeBar: false, doubleClick: false, showTips: false });
    if (first) this.area.on("plotly_relayout", (/** @type {object} */ moved) => this.zoomed(Object.keys(moved)));
  }

  /** @param {string[]} moved */
  zoomed(moved) {
    for (const [side] of moved.filter((key) => key.includes("axis.range["))) {
      this.ranges[side.toUpperCase()] = [...this.area.layout[`${side}axis`].range];
      this.reset.hidden = false;
    }
  }

  unzoom() {
    delete this.ranges.X;
    delete this.ranges.Y;
    return this.draw();
  }
}
