// Run a slider through its stops, one for each picture that is drawn.

import * as channel from "../live/channel.js";
import { element } from "./dom.js";

// Milliseconds for which a picture stays, however quickly the next could come.
const BEAT = 120;

export function playButtons({ name, stops, verb }) {
  const next = () => stops.find((stop) => Number(stop) > Number(channel.current(name)));
  const run = element("button", { type: "button", className: "run" });
  const rewind = element("button", { type: "button" }, "Rewind");
  const group = element("div", { role: "group", ariaLabel: verb }, run, rewind);
  let timer, expected;
  const set = (value) => channel.change({ [name]: (expected = value) });
  const stop = () => (timer = clearInterval(timer));
  const show = () => (run.textContent = timer ? "❚❚ Pause" : `▶\ufe0e ${verb}`);
  const beat = () => {
    // Whoever else moves the slider, by hand, by a card or by Back, takes over.
    if (!group.isConnected || channel.current(name) !== expected || !next()) stop();
    else if ("settled" in document.documentElement.dataset) set(next());
    show();
  };
  run.onclick = () => {
    if (timer) stop();
    else {
      set(next() ?? stops[0]);
      timer = setInterval(beat, BEAT);
    }
    show();
  };
  rewind.onclick = () => set(stops[0]);
  return Object.assign(group, { show });
}
