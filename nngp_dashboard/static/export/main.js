// @ts-check
// Show what an exported file holds. It may import nothing that speaks to a server. See export.py.

import { decode } from "../figures/decode.js";
import { element, label, plain } from "../page/dom.js";
import { StillPlot } from "./plot.js";

/**
 * @typedef {{ scene: import("../page/scene.js").Scene | null, sentence: string, link: string, pinned: string[][], value?: string }} Frame
 * @type {{ title: string, version: string, chosen: Record<string, string[]>, frames: Frame[], start: number, sweep?: string }}
 */
const { title, version, chosen, frames, start, sweep } = JSON.parse(document.getElementById("content")?.textContent ?? "");
const dark = location.hash === "#dark";

/** @param {keyof HTMLElementTagNameMap} tag @param {string} text @param {string} className */
const holding = (tag, text, className = "") => element(tag, { className }, ...(text ? label(text) : []));
const part = (/** @type {string} */ className) => element("div", { className });
const rows = { figures: part("row"), thumbnails: part("row thumbnails") };
/** @type {{ figures: StillPlot[], thumbnails: StillPlot[] }} */
const plots = { figures: [], thumbnails: [] };
const [chart, stage, footer, value] = [part("nngp-chart"), part("stage"), element("footer"), element("output")];
chart.append(rows.figures, rows.thumbnails);

/** The ranges that the link holds for a plot, in the form that axes.js gives them. @param {string} name */
function linked(name) {
  const axes = new URLSearchParams(frames[start].link.split("?")[1]).get("axes") ?? "";
  const entries = axes.split(",").map((entry) => entry.split(":"));
  const own = entries.filter(([key, low, high]) => key.slice(0, -1) === name && Number.isFinite(+low - +high) && +low !== +high);
  return Object.fromEntries(own.map(([key, low, high]) => [key.slice(-1), [+low, +high]]));
}

/** @param {import("../page/scene.js").Scene} scene */
function words({ aside, numbers, note, credit }) {
  const [beside, under] = [part("aside"), part("nngp-numbers")];
  if (aside) {
    /** @param {"th" | "td"} tag @param {number} index */
    const row = (tag, index) => element("tr", {}, ...aside.columns.map(([name, cells]) => holding(tag, cells[index] ?? name)));
    const table = element("table", {}, row("th", -1), ...aside.columns[0][1].map((_, index) => row("td", index)));
    beside.append(holding("p", aside.title), table, holding("p", aside.remark));
  }
  for (const line of numbers.filter((line) => line.length)) {
    const items = line.map(({ label: name, text, pinned }) => [name, text, ...(pinned ? ["pinned", pinned] : [])]);
    under.append(element("dl", {}, ...items.map((texts) => element("div", {}, ...texts.map((text, at) => holding(at % 2 ? "dd" : "dt", text))))));
  }
  return [beside, under, holding("p", note, "note"), holding("p", credit, "credit")];
}

/** @param {Frame} frame */
async function show({ scene, sentence, link, pinned, value: now }) {
  value.textContent = now ?? "";
  stage.replaceChildren(chart, ...(scene ? words(scene) : []), holding("p", sentence, "note"));
  const settings = Object.entries(chosen).map(([name, [label, text]]) => `${label} = ${name === sweep ? now : text}`);
  const source = /^https?:\/\//.test(link) ? element("a", { href: link, target: "_blank", rel: "noopener noreferrer" }, link) : link;
  const then = pinned.length ? `. Pinned: ${pinned.map(([label, text]) => `${label} = ${text}`).join("; ")}` : "";
  footer.replaceChildren(holding("p", `${settings.join("; ")}${then}.`), element("p", {}, `Made by NNGP Explorer ${version} from `, source));
  const shown = /** @type {const} */ (["figures", "thumbnails"]).flatMap((row) => {
    const [figures, made] = [scene?.[row] ?? [], plots[row]];
    while (made.length < figures.length) {
      made.push(new StillPlot(rows[row], linked(`${row === "figures" ? "" : "t"}${made.length}`), dark));
    }
    rows[row].dataset.count = `${figures.length}`;
    for (const [index, plot] of made.entries()) {
      plot.box.hidden = index >= figures.length;
      if (!plot.box.hidden) plot.take(decode(figures[index], (dark && scene?.dark) || {}), link);
    }
    return made.slice(0, figures.length);
  });
  await Promise.all(shown.map((plot) => plot.draw()));
  document.documentElement.dataset.link = link;
}

/** @param {string} name */
function slider(name) {
  const input = element("input", { id: "sweep", type: "range", min: 0, max: frames.length - 1, value: start });
  input.oninput = () => {
    const frame = frames[input.valueAsNumber];
    input.ariaValueText = frame.value ?? "";
    return show(frame);
  };
  input.ariaValueText = frames[start].value ?? "";
  const remark = element("small", {}, `It moves through ${frames.length} frames that were computed at export.`);
  return element("div", { className: "sweep" }, element("label", { htmlFor: "sweep" }, ...label(chosen[name][0])), input, value, remark);
}

document.title = plain(title);
document.body.classList.toggle("dark", dark);
document.body.append(element("main", {}, holding("h1", title), ...(sweep ? [slider(sweep)] : []), stage), footer);
await show(frames[start]);
