// A network drawn as its layers. Each is a button, which opens the means to change it.

import * as channel from "../../../nngp_dashboard/static/live/channel.js";
import { element, label, plain, refill } from "../../../nngp_dashboard/static/page/dom.js";
import { CLOSE, NEXT, OPEN, isLayer, flat, layer, parts, skipAround } from "./layers.js";
import { slider } from "../../../nngp_dashboard/static/page/panel.js";
import { fit } from "../../../nngp_dashboard/static/live/projector.js";

const drawing = element("div", { className: "drawing", role: "group", ariaLabel: "The network's layers" });
const form = element("div", { className: "nngp-panel layer", role: "group", ariaLabel: "The chosen layer" });
const hint = element("p", { role: "alert" });
const onkeydown = ({ key }) => key === "Escape" && chosen >= 0 ? choose(-1) : undefined;
const box = element("div", { className: "nngp-stack", onkeydown }, drawing, form, hint);
const revert = button("revert", "Undo all edits", () => {
  chosen = -1;
  channel.jump({ [control.name]: null });
  show();
  drawing.querySelector("button").focus();
});

// `chosen` counts the layers, and `at` is the same layer's place in the list.
let control, family, list, at, sent;
let chosen = -1;

export function editor(parent, content) {
  control = content;
  if (!parent.contains(box)) {
    chosen = -1;
    parent.replaceChildren(box);
  }
  show();
}

function button(id, text, onclick, more = {}) {
  return element("button", { type: "button", id: `nngp-stack-${id}`, onclick, ...more }, text);
}

function show() {
  const [edited, now] = [channel.current(control.name), channel.current(control.family)];
  if (now !== family) [family, chosen] = [now, -1];
  // An edit stands in the address as JSON, until Python has answered it.
  const drawn = edited && (edited === sent ? JSON.parse(sent) : control.edited);
  list = flat(drawn || control.starts[family]);
  const layers = list.filter(isLayer);
  at = list.indexOf(layers[chosen]);
  const [focused, repeats] = [document.activeElement.id, channel.current(control.repeats)];
  refill(drawing, [list, chosen, repeats], () => [...parts(list).map((part, index) => drawPart(part, index, layers, repeats)), revert]);
  refill(form, [chosen, list[at]?.kind], () => (at < 0 ? [] : fields(list[at].kind)));
  for (const field of form.children) field.show?.();
  revert.hidden = !edited;
  if (focused.startsWith("nngp-stack-")) document.getElementById(focused)?.focus();
  fit();
}

function drawPart(part, index, layers, repeats) {
  const name = ["First", "Block", "Last"][index];
  const chip = (one) => {
    const [number, { label: title, fields: known }] = [layers.indexOf(one), control.kinds[one.kind]];
    const made = button(number, title, () => choose(number === chosen ? -1 : number), { ariaExpanded: number === chosen });
    made.className = known[0]?.name === "sigma_w" ? "chip weighted" : "chip";
    made.title = known.map((field, place) => `${plain(field.label)} ${one.values[place]}`).join(", ");
    if (known.length) made.append(element("small", {}, one.values.slice(0, 2).join(", ")));
    return made;
  };
  const item = (made) =>
    Array.isArray(made) ? element("div", { className: "skip", role: "group", ariaLabel: "Skip connection" }, ...made.map(chip)) : chip(made);
  const end = [list.indexOf(NEXT), list.lastIndexOf(NEXT), list.length][index];
  const add = button(`add-${index}`, "+", () => insert(end), { className: "add", ariaLabel: `Add a layer to ${name}` });
  const legend = element("legend", {}, index === 1 ? `${name} × ${repeats}` : name);
  return element("fieldset", {}, legend, element("div", {}, ...part.map(item), add));
}

function choose(number) {
  const before = chosen;
  [chosen, hint.textContent] = [number, ""];
  show();
  document.getElementById(number < 0 ? `nngp-stack-${before}` : "nngp-stack-kind")?.focus({ preventScroll: true });
}

// Put a new list in the link. `kept` is the layer that stays chosen.
function edit(edited, kept, send = channel.jump) {
  const layers = edited.filter(isLayer);
  const fits = layers.length >= 1 && layers.length <= control.most;
  hint.textContent = fits ? "" : `A stack has 1 to ${control.most} layers.`;
  if (!fits) return false;
  chosen = layers.indexOf(kept);
  sent = JSON.stringify(parts(edited));
  send({ [control.name]: sent });
  show();
  return true;
}

function insert(place) {
  const added = layer(control.kinds, "dense");
  if (edit(list.toSpliced(place, 0, added), added)) choose(chosen);
}

function remove() {
  const layers = list.filter(isLayer);
  edit(list.toSpliced(at, 1), layers[chosen + 1] ?? layers[chosen - 1]);
}

function move(step) {
  if (list[at + step]) edit(list.with(at, list[at + step]).with(at + step, list[at]), list[at]);
}

function toggleSkip() {
  const marks = skipAround(list, at);
  edit(marks ? list.filter((_, place) => !marks.includes(place)) : list.toSpliced(at, 1, OPEN, list[at], CLOSE), list[at]);
}

function become(kind, values, send) {
  const changed = layer(control.kinds, kind, values);
  edit(list.with(at, changed), changed, send);
}

function menu(id, text, options, current, onchoice) {
  const select = element("select", { id: `nngp-stack-${id}` }, ...options.map(([value, title]) => element("option", { value }, title)));
  select.onchange = () => onchoice(select.value);
  const row = element("div", { className: "choice" }, element("label", { htmlFor: select.id }, ...label(text)), select);
  return Object.assign(row, { show: () => (select.value = current()) });
}

function setting(field, index) {
  const current = () => list[at].values[index];
  const set = (value) => become(list[at].kind, list[at].values.with(index, value), channel.change);
  if (field.options) return menu(field.name, field.label, field.options, current, set);
  const name = `stack-${field.name}`;
  const row = slider({ ...field, name }, { current, change: (changes) => set(`${Number(Number(changes[name]).toFixed(4))}`) });
  return Object.assign(element("div", {}, row), { show: () => row.show(current()) });
}

function fields(kind) {
  const { kinds } = control;
  // Settings that the new kind shares with the old one keep their values.
  const shared = (next) => kinds[next].fields.map(({ name }) => list[at].values[kinds[kind].fields.findIndex((old) => old.name === name)]);
  const options = Object.entries(kinds).map(([name, { label: title }]) => [name, title]);
  const skip = button("skip", "Skip", toggleSkip, { title: "A skip connection around this layer. Move others into it with the arrows." });
  const actions = element(
    "div",
    { className: "actions" },
    button("earlier", "←", () => move(-1), { ariaLabel: "Move earlier" }),
    button("later", "→", () => move(1), { ariaLabel: "Move later" }),
    skip,
    button("insert", "Add after", () => insert(at + 1)),
    button("remove", "Remove", remove),
    button("close", "Done", () => choose(-1)),
  );
  actions.show = () => (skip.ariaPressed = Boolean(skipAround(list, at)));
  return [menu("kind", "Layer", options, () => kind, (next) => become(next, shared(next))), ...kinds[kind].fields.map(setting), actions];
}
