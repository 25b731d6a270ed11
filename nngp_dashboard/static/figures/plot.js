// One figure: a caption, a Plotly plot that is updated in place, a legend, and downloads.

import { recall, record } from "./axes.js";
import * as channel from "../live/channel.js";
import { decode } from "./decode.js";
import { element, label, load, plain, refill } from "../page/dom.js";
import { axisNames, download, quantities } from "./download.js";
import { alignTitles, fitted } from "./titles.js";
import { listen } from "../page/gestures.js";
import { colourKey, legend } from "./legend.js";
import { hold, withinReach } from "./ranges.js";
import { CONFIG, MARGIN, hover, styledAxis } from "./styling.js";
import { equip } from "../page/toolbar.js";

const plotly = load("script", { src: new URL("../../../plotly.js", import.meta.url) });

const TOUCH = matchMedia("(pointer: coarse)").matches;

export class Plot {
  // See axes.js. `wanted` are the ranges that the present figure would get by itself.
  ranges = {};
  wanted = {};

  constructor(row, name) {
    this.name = name;
    const button = (text, onclick) => element("button", { type: "button", onclick }, text);
    const formats = ["SVG", "PNG", "CSV"].map((kind) => button(kind, () => download(this, kind)));
    this.csv = formats.at(-1);
    this.reset = button("Reset zoom", () => this.unzoom());
    this.reset.className = "reset";
    this.reset.hidden = true;
    this.title = element("span");
    this.area = element("div", { className: "plot", role: "img" });
    this.legend = element("div", { className: "legend" });
    const tools = element("span", { className: "downloads", role: "group" }, ...formats);
    tools.ariaLabel = "Download";
    this.frame = element("div", { className: "frame" }, this.area, this.reset);
    const caption = element("figcaption", {}, this.title, tools);
    this.box = element("figure", {}, caption, this.frame, this.legend);
    row.append(this.box);
    listen(this);
    this.observer = new ResizeObserver(() => {
      if (`${this.size}` !== `${this.measure()}`) channel.whileDrawing(() => this.draw());
    });
    this.observer.observe(this.frame);
    this.aligner = new ResizeObserver(() => alignTitles(row));
    this.aligner.observe(this.title);
  }

  remove() {
    this.observer.disconnect();
    this.aligner.disconnect();
    window.Plotly?.purge(this.area);
    this.box.remove();
    if (!channel.isJumping() && this.epoch === channel.epoch) record(this.name, {});
  }

  // Take in a figure, and say whether it needs drawing. Only a `complete` one leaves its ranges
  // held, so that the axes do not depend on which unfinished scenes happened to be shown.
  take(json, swaps, epoch, complete) {
    const dark = Object.keys(swaps).length > 0;
    if (json === this.json && dark === this.dark && epoch === this.epoch) {
      this.complete ||= complete;
      return false;
    }
    const figure = decode(json, swaps);
    const { data, layout } = figure;
    // Axes that await an experiment leave its last picture standing, to fade if the wait is long.
    if (layout.meta.awaiting && !complete && epoch === this.epoch) {
      this.box.toggleAttribute("data-behind", true);
      return false;
    }
    const types = `${layout.xaxis.type} ${layout.yaxis.type}`;
    if (epoch !== this.epoch) this.ranges = recall(this.name);
    else if (types !== this.types) this.ranges = {};
    else if (!this.complete) {
      const zooms = Object.entries(this.ranges).filter(([side]) => /[XY]/.test(side));
      this.ranges = { ...this.heldBefore, ...Object.fromEntries(zooms) };
    }
    const { X, Y, ...heldBefore } = this.ranges;
    Object.assign(this, { json, dark, figure, types, epoch, complete, heldBefore, wanted: {} });
    const { square, grow, pick, edit } = layout.meta;
    this.box.className = `${square ? "square" : ""} ${pick || edit ? "active" : ""} ${pick ? "picking" : ""}`;
    const { l, r, t, b } = { ...MARGIN, ...layout.margin };
    this.box.style.setProperty("--grow", grow);
    this.box.style.setProperty("--wider", `${(l + r - t - b) / 16}rem`);
    this.csv.hidden = !quantities(figure).length;
    this.area.ariaLabel = plain(layout.title.text);
    equip(this);
    refill(this.title, layout.title.text, () => label(layout.title.text));
    for (const map of data.filter((trace) => trace.meta?.hold)) {
      // A signed scale stays centred only if it is never joined to an unsigned one.
      if (this.ranges.z?.[0] < 0 !== map.zmin < 0) delete this.ranges.z;
      [map.zmin, map.zmax] = this.hold("z", [map.zmin, map.zmax]);
    }
    const keys = [...data.flatMap(colourKey), ...data.flatMap(legend)];
    refill(this.legend, keys.map((key) => key.outerHTML), () => keys);
    return true;
  }

  measure() {
    return [this.frame.clientWidth, this.frame.clientHeight];
  }

  hold(side, wanted) {
    this.wanted[side] = wanted;
    return (this.ranges[side] = hold(this.ranges[side], wanted));
  }

  // The ground must not move under a hand that is dragging.
  press() {
    this.pressed = { x: this.area.layout.xaxis.range, y: this.area.layout.yaxis.range };
  }

  release() {
    if (!this.pressed) return;
    this.pressed = null;
    channel.whileDrawing(() => this.draw());
  }

  unzoom() {
    const { X, Y, ...held } = this.ranges;
    this.ranges = held;
    this.record({ step: true });
    channel.whileDrawing(() => this.draw());
  }

  record(options) {
    this.reset.hidden = !(this.ranges.X || this.ranges.Y);
    const telling = ([side, range]) => /[XY]/.test(side) || `${range}` !== `${this.wanted[side] ?? range}`;
    // After a jump, the address is ahead of this figure.
    if (this.epoch !== channel.epoch || channel.isJumping()) return;
    record(this.name, Object.fromEntries(Object.entries(this.ranges).filter(telling)), options);
  }

  layout([width, height]) {
    const { color, fontFamily } = getComputedStyle(this.box);
    // Type and margins grow with the page's own, as on a projector.
    const scale = parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;
    const { meta, title, ...given } = this.figure.layout;
    const margin = Object.fromEntries(Object.entries({ ...MARGIN, ...given.margin }).map(([side, px]) => [side, px * scale]));
    if (meta.square) {
      const [wide, high] = [width - margin.l - margin.r, height - margin.t - margin.b];
      margin.r += Math.max(wide - high, 0);
      margin.b += Math.max(high - wide, 0);
    }
    const font = { color, family: fontFamily, size: 14 * scale };
    return {
      font,
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      hovermode: meta.edit ? false : "closest",
      // On a touch screen a drag must scroll the page.
      dragmode: meta.pick || TOUCH ? false : "zoom",
      ...given,
      ...{ width, height, margin, showlegend: false },
      xaxis: fitted(styledAxis(this, "x"), font, width - Math.abs(margin.l - margin.r)),
      yaxis: fitted(styledAxis(this, "y"), font, height - Math.abs(margin.b - margin.t)),
    };
  }

  async draw() {
    await plotly;
    const size = (this.size = this.measure());
    if (!size[0]) return;
    const first = !this.area.on;
    const layout = this.layout(size);
    // The legend and the colour key are HTML: Plotly's own cost a third of a repaint.
    const data = this.figure.data.map((trace) => ({
      ...hover(trace, axisNames(this.figure)),
      ...withinReach(trace, layout.yaxis),
      ...(trace.type === "heatmap" && { showscale: false }),
    }));
    this.record();
    // The row's other plots are measured first, or each would have the page laid out again.
    await null;
    await Plotly.react(this.area, data, layout, CONFIG);
    if (first) this.area.on("plotly_relayout", (moved) => this.zoomed(moved));
  }

  zoomed(moved) {
    for (const side of ["x", "y"]) {
      if (`${side}axis.range[0]` in moved || `${side}axis.range[1]` in moved) {
        this.ranges[side.toUpperCase()] = [...this.area.layout[`${side}axis`].range];
      }
    }
    this.record({ step: true });
  }
}
