// The sidebar's controls: the browser's own inputs, which report while they are dragged.

import * as address from "../live/address.js";
import { zoomsOnly } from "../figures/axes.js";
import * as channel from "../live/channel.js";
import { element, label, plain, refill } from "./dom.js";
import { graph } from "./graph.js";
import { explain } from "./terms.js";

const number = (text) => (text === "inf" ? Infinity : Number(text));

export function nearest(values, target) {
  const distances = values.map((value) => (value === target ? 0 : Math.abs(value - target)));
  return distances.indexOf(Math.min(...distances));
}

// What was typed, as a number: "0,5" is a half, and "10,000" is ten thousand where that is in range.
export function typed(text, highest) {
  const written = text.replace(/\s/g, "").replace("−", "-").replace(/^(∞|inf)$/, "Infinity");
  const grouped = /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(written) ? Number(written.replaceAll(",", "")) : NaN;
  return grouped <= highest ? grouped : Number(written.replace(",", ".") || NaN);
}

// Its value lives in the address, or in another `store`.
export function slider({ name, label: text, stops: joined }, store = channel) {
  const stops = joined.split(" ").map((stop) => stop.replace(/\.0$/, ""));
  const range = element("input", { type: "range", id: `nngp-${name}`, max: stops.length - 1 });
  const box = element("input", { type: "text", ariaLabel: `${plain(text)}, exact value` });
  const caption = element("label", { htmlFor: range.id }, ...label(text));
  const hint = element("small", { role: "alert" });
  const row = element("div", { className: "slider" }, caption, box, range, hint);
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
    hint.textContent = "";
    show(stops[range.value]);
    store.change({ [name]: stops[range.value] });
  };
  box.onchange = () => {
    const [low, high] = [stops[0], stops.at(-1)].map(number);
    const [value, whole] = [typed(box.value, high), !joined.includes(".")];
    const fits = low <= value && value <= high && (!whole || Number.isInteger(value));
    const wanted = `a ${whole ? "whole " : ""}number from ${low} to ${high}`.replace("Infinity", "∞");
    hint.textContent = fits ? "" : `“${box.value}” is not ${wanted}.`;
    box.value = shown;
    if (fits) store.change({ [name]: `${value}`.replace("Infinity", "inf") });
    show(store.current(name));
  };
  return Object.assign(row, { show });
}

let controls = [];
const setAside = new Map();

// The changes that choose an option. What it `clears` is kept, for when it is chosen again.
export function choosing(name, value) {
  const { clears = [], default: usual } = controls.find((control) => control.name === name) ?? {};
  const key = (option) => `${location.pathname} ${name} ${option ?? usual}`;
  setAside.set(key(address.get(name)), Object.fromEntries(clears.map((other) => [other, address.get(other)])));
  return { ...Object.fromEntries(clears.map((other) => [other, null])), ...setAside.get(key(value)), [name]: value };
}

function choice({ name, label: text, options, clears, notes = {}, drawn = {} }) {
  const items = options.map(([value, title]) => element("option", { value, title: plain(notes[value] ?? "") }, plain(title)));
  const menu = element("select", { id: `nngp-${name}` }, ...items);
  menu.onchange = () => channel.jump(choosing(name, menu.value), clears.length ? null : zoomsOnly());
  const caption = element("label", { htmlFor: menu.id }, ...label(text));
  const note = element("small", { id: `${menu.id}-note`, className: "shape" });
  menu.setAttribute("aria-describedby", note.id);
  const editors = Object.entries(drawn).map(([option, control]) => [option, graph(control)]);
  const row = element("div", { className: "choice" }, caption, menu, note, ...editors.map(([, editor]) => editor));
  const show = (value) => {
    if (menu.value !== value) menu.value = value;
    refill(note, value, () => (notes[value] ? label(notes[value]) : []));
    for (const [option, editor] of editors) {
      editor.hidden = option !== value;
      if (!editor.hidden) editor.show();
    }
  };
  return Object.assign(row, { show });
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

export function panel(parent, content) {
  ({ controls } = content);
  const visible = controls.filter(({ kind }) => kind in KINDS);
  const shapes = visible.map(({ value, ...shape }) => shape);
  const isOwnWork = ({ name }) => content.keeping[name]?.work && !content.keeping[name].shared;
  const settings = [...visible.filter(({ kind, clears }) => kind !== "seed" && !clears.length), ...controls.filter(isOwnWork)];
  const defaults = Object.fromEntries(settings.map(({ name }) => [name, null]));
  refill(parent, shapes, () => [
    element("p", { className: "brand" }, "NNGP Explorer"),
    ...visible.map((control) => KINDS[control.kind](control)),
    element("button", { type: "button", className: "defaults", onclick: () => channel.jump(defaults) }, "Back to this page's defaults"),
    element("div", { className: "remarks", role: "status" }),
  ]);
  // An answer to an earlier message must not pull the handle back.
  visible.forEach(({ name }, index) => parent.children[index + 1].show(channel.current(name)));
  parent.querySelector(".defaults").hidden = settings.every((control) => control.value === control.default);
  refill(parent.lastChild, content.remarks, () => content.remarks.map((text) => element("p", {}, ...label(text))));
  explain(parent, content.meanings);
}
