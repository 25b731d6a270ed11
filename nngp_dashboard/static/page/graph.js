// @ts-check
// A small editor in the sidebar, for a function made of straight pieces. See `Choice.drawn`.

import { element } from "./dom.js";
import { currentPoints, setPoints } from "./points.js";

/** @typedef {{ name: string, points: string, fewest: number, most: number, bound: number }} Control */

// In the units of the picture, which are about pixels.
const [WIDTH, HEIGHT, SLIP] = [220, 140, 3];
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-0.1, 0], ArrowRight: [0.1, 0], ArrowUp: [0, 0.1], ArrowDown: [0, -0.1] };
const KEYS = "Arrow keys move it, Enter adds a point beside it, and Delete removes it.";

/** @param {SVGElement} part @param {Record<string, string | number>} attributes */
function set(part, attributes) {
  for (const [name, value] of Object.entries(attributes)) part.setAttribute(name, `${value}`);
  return part;
}

/** @param {string} tag @param {Record<string, string | number>} attributes */
const drawn = (tag, attributes = {}) => set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);

/** The points from left to right, with one far beyond each end. @param {number[][]} points */
function continued(points) {
  const sorted = [...points].sort(([x], [other]) => x - other);
  const beyond = (/** @type {number[]} */ end, /** @type {number[]} */ inner) => end.map((value, side) => value + 200 * (value - inner[side]));
  return [beyond(sorted[0], sorted[1]), ...sorted, beyond(sorted[sorted.length - 1], sorted[sorted.length - 2])];
}

/** @param {Control} control */
export function graph(control) {
  const [grid, curve, handles] = [drawn("path", { class: "grid" }), drawn("polyline"), drawn("g")];
  const picture = drawn("svg", { viewBox: `${-WIDTH / 2} ${-HEIGHT / 2} ${WIDTH} ${HEIGHT}`, role: "group", "aria-label": "Graph of your activation" });
  const axes = drawn("path", { class: "axes", d: `M${-WIDTH} 0H${WIDTH}M0 ${-HEIGHT}V${HEIGHT}` });
  picture.append(grid, axes, curve, handles);
  const limit = element("small", { role: "alert" });
  /** @type {() => number[][]} */
  const points = () => currentPoints(control);
  let [unit, dragging] = [1, false];

  function show() {
    const now = points();
    // The ground must not move under a hand that is dragging.
    if (!dragging) unit = Math.min(...[WIDTH, HEIGHT].map((size, side) => size / 2 / (0.5 + Math.max(1.5, ...now.map((point) => Math.abs(point[side]))))));
    const lines = Array.from({ length: 19 }, (_, index) => (index - 9) * unit);
    set(grid, { d: lines.map((at) => `M${-WIDTH} ${at}H${WIDTH}M${at} ${-HEIGHT}V${HEIGHT}`).join("") });
    set(curve, { points: continued(now).map(([x, y]) => `${x * unit},${-y * unit}`).join(" ") });
    while (handles.children.length > now.length) handles.lastChild?.remove();
    now.forEach(([x, y], index) => {
      const handle = /** @type {SVGElement} */ (handles.children[index] ?? handles.appendChild(drawn("circle", { r: 5, tabindex: 0, role: "application" })));
      set(handle, { cx: x * unit, cy: -y * unit, "aria-label": `Point at ${x}, ${y}. ${KEYS}` });
    });
  }

  /** Put `others` in the place of so many points. @param {number} index @param {number} count @param {number[][]} others */
  function splice(index, count, ...others) {
    const rounded = others.map((point) => point.map((value) => +Math.min(Math.max(value, -control.bound), control.bound).toFixed(2)));
    limit.textContent = setPoints(control, points().toSpliced(index, count, ...rounded));
    show();
  }

  /** @param {PointerEvent} event */
  function place({ clientX, clientY }) {
    const { left, top, width, height } = picture.getBoundingClientRect();
    const share = (/** @type {number} */ part) => Math.min(Math.max(part, 0), 1) - 0.5;
    return [(share((clientX - left) / width) * WIDTH) / unit, (-share((clientY - top) / height) * HEIGHT) / unit];
  }

  const indexOf = (/** @type {Event} */ { target }) => [...handles.children].indexOf(/** @type {Element} */ (target));

  picture.onpointerdown = (press) => {
    if (press.button || !press.isPrimary) return;
    const index = indexOf(press);
    let moved = false;
    dragging = true;
    picture.setPointerCapture(press.pointerId);
    picture.onpointermove = (event) => {
      if (event.pointerId !== press.pointerId) return;
      moved ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > SLIP;
      if (moved && index >= 0) splice(index, 1, place(event));
    };
    picture.onpointerup = picture.onpointercancel = (event) => {
      if (event.pointerId !== press.pointerId) return;
      picture.onpointermove = picture.onpointerup = picture.onpointercancel = null;
      if (!moved && event.type === "pointerup") index < 0 ? splice(points().length, 0, place(event)) : splice(index, 1);
      dragging = false;
      show();
    };
  };
  // A finger beside the points scrolls.
  picture.addEventListener("touchmove", (event) => indexOf(event) >= 0 && event.preventDefault(), { passive: false });
  picture.onkeydown = (event) => {
    const [index, arrow] = [indexOf(event), ARROWS[event.key]];
    if (index < 0 || !(arrow || ["Enter", "Delete", "Backspace"].includes(event.key))) return;
    event.preventDefault();
    const [x, y] = points()[index];
    if (arrow) splice(index, 1, [x + arrow[0], y + arrow[1]]);
    else if (event.key === "Enter") splice(index + 1, 0, [x + 0.3, y]);
    else splice(index, 1);
  };

  const editor = element("div", { className: "graph" }, picture, limit);
  return Object.assign(editor, { show });
}
