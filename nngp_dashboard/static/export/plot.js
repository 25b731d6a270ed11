// @ts-check
// One figure of an exported file. It has hover, zoom and downloads, and no server to tell.

import { axisNames, download, quantities } from "../figures/download.js";
import { colourKey, legend } from "../figures/legend.js";
import { hold, withinReach } from "../figures/ranges.js";
import { CONFIG, MARGIN, hover, styledAxis } from "../figures/styling.js";
import { element, label, plain } from "../page/dom.js";

const { Plotly } = /** @type {any} */ (window);

export class StillPlot {
  /** Held by x and y, and zoomed by X and Y, as in axes.js. @type {Record<string, number[]>} */
  ranges;
  /** @type {any} */
  figure;
  link = "";

  /** @param {HTMLElement} row @param {Record<string, number[]>} ranges @param {boolean} dark */
  constructor(row, ranges, dark) {
    this.ranges = ranges;
    this.dark = dark;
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
      [map.zmin, map.zmax] = this.hold("z", [map.zmin, map.zmax]);
    }
    this.legend.replaceChildren(...figure.data.flatMap(colourKey), ...figure.data.flatMap(legend));
  }

  /** @param {string} side @param {[number, number]} wanted */
  hold(side, wanted) {
    this.ranges[side] = hold(this.ranges[side], wanted);
    return this.ranges[side];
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
      xaxis: styledAxis(this, "x"),
      yaxis: styledAxis(this, "y"),
    };
  }

  async draw() {
    if (!this.frame.clientWidth) return;
    const [first, layout] = [!this.area.on, this.layout([this.frame.clientWidth, this.frame.clientHeight])];
    const traces = this.figure.data.map((/** @type {any} */ trace) => ({
      ...hover(trace, axisNames(this.figure)),
      ...withinReach(trace, layout.yaxis),
      ...(trace.type === "heatmap" && { showscale: false }),
    }));
    this.reset.hidden = !(this.ranges.X || this.ranges.Y);
    await Plotly.react(this.area, traces, layout, CONFIG);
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
