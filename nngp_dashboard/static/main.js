// Draw the pieces that browser.py mounts. Each call updates in place what the last one drew.

import * as channel from "./channel.js";
import { chart } from "./chart.js";
import { load } from "./dom.js";
import { heading, numbers, presets } from "./lesson.js";
import { panel } from "./panel.js";
import "./waiting.js";

await load("link", { rel: "stylesheet", href: new URL("style.css", import.meta.url) });

const release = (_, { edit }) => channel.answered(edit);
const PIECES = { chart, heading, numbers, panel, presets, release };

export default function draw({ data, parentElement, setStateValue }) {
  const content = JSON.parse(new TextDecoder().decode(data));
  parentElement.classList.add("nngp", `nngp-${content.kind}`);
  if (content.kind === "panel") channel.connect(content, (edit) => setStateValue("edit", edit));
  PIECES[content.kind](parentElement, content);
}
