// Paint and erase points on a plot, by pointer or keyboard. See painting.py.

import * as address from "../../../nngp_dashboard/static/live/address.js";
import * as channel from "../../../nngp_dashboard/static/live/channel.js";
import { element } from "../../../nngp_dashboard/static/page/dom.js";
import { geometry } from "../../../nngp_dashboard/static/page/gestures.js";
import { axesOf } from "../../../nngp_dashboard/static/hosts/private.js";
import { format, parse } from "./marks.js";

const TOUCH = matchMedia("(pointer: coarse)").matches;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
// As shares of the radius: the way from one dab to the next, and the reach of the spray.
const [SPACING, SPRAY] = [2 / 3, 0.6];

const distance = ([x, y], [x2, y2]) => Math.hypot(x - x2, y - y2);
const lists = ({ brushes }) => Object.values(brushes).flatMap((brush) => [brush.points, brush.held_out]);
const within = (place, { bound }, digits) => place.map((value) => +Math.min(Math.max(value, -bound), bound).toFixed(digits));

const read = ({ name }) => parse(channel.current(name));

// The shape's own points, as Python last told of them.
let erasable = [];

// A finger scrolls the page until a brush is picked up.
const inHand = (paint) => !TOUCH || address.get(paint.tool) !== null;

export function brushButtons(paint) {
  const tools = [...Object.entries(paint.brushes), ["eraser", { label: "Eraser" }]];
  const buttons = tools.map(([value, { label, colour }]) => {
    const button = element("button", { type: "button", value }, label);
    if (colour) button.style.setProperty("--accent", colour);
    button.onclick = () => {
      channel.change({ [paint.tool]: TOUCH && button.ariaPressed === "true" ? null : value });
      show();
    };
    return button;
  });
  const all = [...lists(paint), paint.erased];
  const onclick = () => channel.jump(Object.fromEntries(all.map(({ name }) => [name, null])));
  const clear = element("button", { type: "button", onclick }, "Clear paint");
  const show = () => {
    for (const button of buttons) button.ariaPressed = inHand(paint) && button.value === channel.current(paint.tool);
    clear.disabled = !all.some((control) => read(control).length);
  };
  return Object.assign(element("div", { role: "group", ariaLabel: "Brush" }, ...buttons, clear), { show });
}

class Canvas {
  // Where the brush is, in the units of the axes.
  place = [0, 0];
  ring = element("i", { className: "brush" });

  constructor(plot) {
    this.plot = plot;
    const on = (kind, listener, options) =>
      plot.frame.addEventListener(kind, (event) => this.paint && plot.area.data && listener.call(this, event), options);
    on("pointerdown", this.press);
    on("pointermove", (event) => event.isPrimary && this.moveTo(geometry(plot).place(event)));
    on("focus", () => this.moveTo(this.place));
    on("keydown", this.key);
    on("touchmove", (event) => this.stroking && event.preventDefault(), { passive: false });
    plot.frame.append(this.ring);
  }

  get paint() {
    return this.plot.figure.layout.meta.own;
  }

  // Nothing, if the eraser is in hand.
  get brush() {
    return this.paint.brushes[channel.current(this.paint.tool)];
  }

  put(mark, place, radius) {
    const axes = axesOf(this.plot.area);
    const [left, top] = axes.map((axis, side) => `${axis.offset + axis.pixel(place[side])}px`);
    const width = `${2 * (axes[0].pixel(radius) - axes[0].pixel(0))}px`;
    Object.assign(mark.style, { left, top, width, color: this.brush?.colour ?? "" });
  }

  moveTo(place) {
    this.place = place;
    this.put(this.ring, place, this.paint.radius * (this.brush ? SPRAY : 1));
  }

  add(control, place, digits = 2) {
    const points = [...read(control), within(place, this.paint, digits)];
    const fits = points.length <= control.most;
    if (fits) channel.change({ [control.name]: format(points) });
    return fits;
  }

  // The mark shows at once, and fades as Python's picture comes.
  addAndShow(control, place) {
    if (!this.add(control, place)) return this.refuse(control);
    const mark = element("i", { className: "wet", onanimationend: () => mark.remove() });
    this.put(mark, within(place, this.paint, 2), this.paint.radius / 5);
    this.plot.frame.append(mark);
  }

  refuse({ most, label }) {
    if (this.plot.frame.querySelector(".limit")) return;
    const note = element("p", { className: "limit", role: "alert" }, `There is room for ${most} ${label}.`);
    this.plot.frame.append(note);
    setTimeout(() => note.remove(), 2500);
  }

  erase(place) {
    const { radius, erased } = this.paint;
    const spared = (control) => [control.name, format(read(control).filter((point) => distance(point, place) > radius))];
    channel.change(Object.fromEntries(lists(this.paint).map(spared)));
    // A link has room for only so many dabs, so one that lies near another is kept only if it is needed.
    const [dabs, here] = [read(erased), within(place, this.paint, 2)];
    const clear = (point, reach) => dabs.every((dab) => distance(dab, point) > reach);
    const takes = erasable.some((point) => distance(point, here) <= radius && clear(point, radius));
    if ((takes || clear(here, radius * SPACING)) && !this.add(erased, here)) this.refuse(erased);
  }

  dab(place) {
    if (this.brush) this.addAndShow(this.brush.points, place);
    else this.erase(place);
  }

  spray(place) {
    if (!this.brush) return this.erase(place);
    const near = () => {
      const [reach, angle] = [this.paint.radius * SPRAY * Math.sqrt(Math.random()), 2 * Math.PI * Math.random()];
      return [place[0] + reach * Math.cos(angle), place[1] + reach * Math.sin(angle)];
    };
    const { points, held_out } = this.brush;
    this.addAndShow(points, near());
    this.sprayed = !this.sprayed;
    if (this.sprayed) this.add(held_out, near());
  }

  press(press) {
    if (press.button || !press.isPrimary || !geometry(this.plot).inside(press)) return;
    let last = geometry(this.plot).place(press);
    const over = new AbortController();
    const until = { signal: over.signal, capture: true };
    this.stroking = press.pointerType !== "touch" || inHand(this.paint);
    // Another finger has no part in this stroke.
    const on = (kind, listener) => addEventListener(kind, (event) => event.pointerId === press.pointerId && listener(event), until);
    if (!this.stroking) on("pointerup", () => this.dab(last));
    else this.dab(last);
    // Evenly along the way, however few events a quick hand leaves.
    const follow = (event) => {
      const [place, step] = [geometry(this.plot).place(event), (this.paint.radius * SPACING) / (this.brush ? 1 : 2)];
      for (let left; this.stroking && (left = distance(last, place)) >= step; ) {
        last = last.map((value, side) => value + ((place[side] - value) * step) / left);
        this.spray(last);
      }
    };
    on("pointermove", follow);
    for (const kind of ["pointerup", "pointercancel"]) on(kind, () => (over.abort(), (this.stroking = false)));
  }

  key(event) {
    const arrow = ARROWS[event.key];
    if (event.altKey || event.ctrlKey || event.metaKey || !(arrow || ["Enter", " "].includes(event.key))) return;
    event.preventDefault();
    if (!arrow) return this.dab(this.place);
    const step = this.paint.radius * SPACING;
    this.moveTo(within(this.place.map((value, side) => value + step * arrow[side]), this.paint, 2));
    if (event.shiftKey) this.spray(this.place);
  }
}

export function makePaintable(plot) {
  const { own: paint, erasable: points } = plot.figure.layout.meta;
  if (points) erasable = points;
  if (paint) plot.canvas ??= new Canvas(plot);
  if (!plot.canvas) return;
  const help = "Arrow keys move the brush, Enter paints, and Shift with an arrow paints a stroke.";
  for (const name of ["paintable", "active"]) plot.frame.classList.toggle(name, Boolean(paint));
  for (const [name, value] of Object.entries({ tabindex: 0, role: "application", "aria-label": help })) {
    if (paint) plot.frame.setAttribute(name, value);
    else plot.frame.removeAttribute(name);
  }
}
