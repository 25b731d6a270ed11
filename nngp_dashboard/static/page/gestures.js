// Presses and drags on a plot, turned into changes of controls. See gestures.py.

import * as channel from "../live/channel.js";
import { element } from "./dom.js";
import { axesOf } from "../hosts/private.js";
import { nearest } from "./panel.js";
import { currentPoints, setPoints } from "./points.js";

const SLIP = 4;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function geometry(plot) {
  const axes = axesOf(plot.area);
  const { left, top } = plot.area.getBoundingClientRect();
  const pixels = ({ clientX, clientY }) => [clientX - left - axes[0].offset, clientY - top - axes[1].offset];
  const within = (event) => pixels(event).map((pixel, side) => clamp(pixel, 0, axes[side].length));
  return {
    inside: (event) => `${pixels(event)}` === `${within(event)}`,
    place: (event) => within(event).map((pixel, side) => axes[side].value(pixel)),
    offset: (event) => within(event).map((pixel, side) => pixel + axes[side].offset),
    distance: (event, point) => Math.hypot(...pixels(event).map((pixel, side) => pixel - axes[side].pixel(point[side]))),
  };
}

function pointUnder(plot, event, points) {
  const distances = points.map((point) => geometry(plot).distance(event, point));
  const closest = Math.min(...distances);
  return closest <= (event.pointerType === "touch" ? 22 : 11) ? distances.indexOf(closest) : -1;
}

const placeOf = ({ name, stops, at }) => at[nearest(stops.map(Number), Number(channel.current(name)))];

function pick(plot, { pick: sliders, also, grip }, press) {
  const move = (event) => {
    const [x, y] = geometry(plot).place(event);
    const entry = ([side, { name, stops, at }]) => [name, stops[nearest(at, { x, y }[side])].replace(/\.0$/, "")];
    channel.change({ ...Object.fromEntries(Object.entries(sliders).map(entry)), ...also });
  };
  // A finger may be about to scroll the page, so it picks when it lifts, moves sideways, or holds a handle.
  const handle = grip ?? (!sliders.x && [geometry(plot).place(press)[0], placeOf(sliders.y)]);
  if (press.pointerType === "touch" && !(handle && pointUnder(plot, press, [handle]) === 0)) return { click: move, sideways: move };
  move(press);
  return { move };
}

function edit(plot, control, press) {
  const points = currentPoints(control);
  const index = pointUnder(plot, press, points);
  const at = (event) =>
    geometry(plot).place(event).map((value) => +clamp(value, -control.bound, control.bound).toFixed(3));
  const send = (edited) => {
    const limit = setPoints(control, edited);
    if (!limit) return;
    const note = element("p", { className: "limit", role: "alert" }, limit);
    plot.frame.append(note);
    setTimeout(() => note.remove(), 2500);
  };
  if (index < 0) return { click: (event) => send([...points, at(event)]) };
  // The ring follows the hand at once; the curves follow as fast as Python answers.
  const ring = element("i", { className: "ring" });
  return {
    click: () => send(points.toSpliced(index, 1)),
    move(event) {
      const [left, top] = geometry(plot).offset(event);
      Object.assign(ring.style, { left: `${left}px`, top: `${top}px` });
      plot.frame.append(ring);
      send(points.with(index, at(event)));
    },
    end: () => ring.remove(),
  };
}

function begin(plot, press) {
  const { meta } = plot.figure.layout;
  if (press.button || !press.isPrimary || !plot.area.data || !(meta.pick || meta.edit)) return;
  if (press.target === plot.reset || !geometry(plot).inside(press)) return;
  const gesture = meta.pick ? pick(plot, meta, press) : edit(plot, meta.edit, press);
  // Without the mouse events that would follow, Plotly starts no zoom.
  if (gesture.move) press.preventDefault();
  if (gesture.move) plot.press();
  const over = new AbortController();
  let moved = false;
  const follow = (event) => {
    const [across, down] = [event.clientX - press.clientX, event.clientY - press.clientY].map(Math.abs);
    moved ||= Math.hypot(across, down) > SLIP;
    if (moved && gesture.sideways && !gesture.move && across > down) {
      gesture.move = gesture.sideways;
      plot.press();
    }
    if (moved) gesture.move?.(event);
  };
  const finish = (event) => {
    over.abort();
    plot.release();
    gesture.end?.();
    if (!moved && event.type === "pointerup") gesture.click?.(event);
  };
  const until = { signal: over.signal, capture: true };
  // Another finger has no part in this gesture.
  const on = (kind, listener) => addEventListener(kind, (event) => event.pointerId === press.pointerId && listener(event), until);
  on("pointermove", follow);
  on("pointerup", finish);
  on("pointercancel", finish);
}

export function listen(plot) {
  const { frame } = plot;
  frame.addEventListener("pointerdown", (press) => begin(plot, press), true);
  frame.addEventListener("touchmove", (event) => plot.pressed && event.preventDefault(), { passive: false });
  frame.addEventListener("pointermove", (event) => {
    // Plotly hears nothing of a drag, so its hover label would stay where the drag began.
    frame.classList.toggle("dragged", Boolean(plot.pressed));
    const control = plot.area.data && plot.figure.layout.meta.edit;
    if (control) frame.classList.toggle("over", pointUnder(plot, event, currentPoints(control)) >= 0);
  });
}
