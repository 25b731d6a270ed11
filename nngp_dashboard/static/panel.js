// The sidebar's controls: the browser's own inputs, which report while they are dragged.

import * as channel from "./channel.js";
import { element, label, plain, refill } from "./dom.js";

const number = (text) => (text === "inf" ? Infinity : Number(text));

export function nearest(values, target) {
  const distances = values.map((value) => (value === target ? 0 : Math.abs(value - target)));
  return distances.indexOf(Math.min(...distances));
}

function slider({ name, label: text, stops: joined }) {
  const stops = joined.split(" ").map((stop) => stop.replace(/\.0$/, ""));
  const range = element("input", { type: "range", id: `nngp-${name}`, max: stops.length - 1 });
  const box = element("input", { type: "text", ariaLabel: `${plain(text)}, exact value` });
  const caption = element("label", { htmlFor: range.id }, ...label(text));
  const row = element("div", { className: "slider" }, caption, box, range);
  let shown;
  const show = (value) => {
    range.value = nearest(stops.map(number), number(value));
    range.ariaValueText = value;
    range.style.setProperty("--filled", `${(100 * range.value) / range.max}%`);
    const written = value === "inf" ? "∞" : value;
    // Leave alone what is being typed.
    if (document.activeElement !== box || box.value === shown) box.value = written;
    shown = written;
  };
  range.oninput = () => {
    show(stops[range.value]);
    channel.change({ [name]: stops[range.value] });
  };
  box.onchange = () => {
    shown = box.value;
    channel.change({ [name]: shown.trim().replace(",", ".").replace("−", "-").replace("∞", "inf") });
  };
  return Object.assign(row, { show });
}

function choice({ name, label: text, options }) {
  const items = options.map(([value, title]) => element("option", { value }, plain(title)));
  const menu = element("select", { id: `nngp-${name}` }, ...items);
  menu.onchange = () => channel.jump({ [name]: menu.value });
  const caption = element("label", { htmlFor: menu.id }, ...label(text));
  const row = element("div", { className: "choice" }, caption, menu);
  return Object.assign(row, { show: (value) => menu.value !== value && (menu.value = value) });
}

function toggle({ name, label: text }) {
  const box = element("input", { type: "checkbox", id: `nngp-${name}` });
  box.onchange = () => channel.change({ [name]: box.checked ? "on" : "off" });
  const row = element("label", { className: "toggle" }, box, element("span", {}, ...label(text)));
  return Object.assign(row, { show: (value) => (box.checked = value === "on") });
}

function seed({ name, label: text, highest }) {
  const note = element("span");
  const button = element("button", { type: "button", id: `nngp-${name}` }, text);
  const row = element("div", { className: "seed" }, button, note);
  const show = (value) => ([button.value, note.textContent] = [value, `seed ${value}`]);
  button.onclick = () => {
    show(String((Number(button.value) + 1) % (highest + 1)));
    channel.change({ [name]: button.value });
  };
  return Object.assign(row, { show });
}

const KINDS = { slider, choice, toggle, seed };

export function panel(parent, { controls, edit }) {
  const visible = controls.filter(({ kind }) => kind in KINDS);
  const shapes = visible.map(({ value, ...shape }) => shape);
  refill(parent, shapes, () => [
    element("p", { className: "brand" }, "NNGP Explorer"),
    ...visible.map((control) => KINDS[control.kind](control)),
  ]);
  visible.forEach(({ name, value }, index) => {
    // An answer to an earlier message must not pull the handle back.
    parent.children[index + 1].show(channel.unconfirmed(name, edit) ?? value);
  });
}
