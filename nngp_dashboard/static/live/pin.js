// The pin: the settings of one moment, kept in the address for Python to draw again.

import * as address from "./address.js";
import * as channel from "./channel.js";
import { element, label } from "../page/dom.js";

const isSetting = ([name]) => !/^(pin$|view$|name$|answers$|answer_)/.test(name);
const settings = (query) => [...new URLSearchParams(query)].filter(isSetting).filter(([, value]) => value);
// The address escapes this text again, so all that can stay plain in it does.
const present = () => `${new URLSearchParams(settings(address.query()))}`.replace(/%3A|%2C|%2F/g, decodeURIComponent) || "defaults";
const keepingAxes = (changes) => channel.jump(changes, address.get("axes"));

export const toggle = () => keepingAxes({ pin: address.get("pin") ? null : present() });

export function swap() {
  const cleared = settings(address.query()).map(([name]) => [name, null]);
  keepingAxes({ ...Object.fromEntries([...cleared, ...settings(address.get("pin"))]), pin: present() });
}

export function table(differences) {
  if (!differences.length) return element("p", {}, "Pinned. Now move a slider.");
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell, index) => element(index ? tag : "th", {}, ...label(cell))));
  return element("table", {}, row("th", ["Setting", "pinned", "now"]), ...differences.map((cells) => row("td", cells)));
}
