// Projector mode: the figure and its controls alone, as large as the window allows.

import * as address from "./address.js";
import { isEmbedded } from "../hosts/private.js";

const root = document.documentElement;
// Pixels: the lowest plot worth showing, and a change of height too small to be worth a repaint.
const [LOWEST, SLACK] = [140, 24];

export const isOn = () => (address.get("projector") ?? (isEmbedded() ? "on" : "off")) === "on";

export function toggle() {
  const wanted = !isOn();
  address.set({ projector: wanted === isEmbedded() ? null : wanted ? "on" : "off" }, { step: true });
  address.write();
  follow();
}

export function follow() {
  root.toggleAttribute("data-projector", isOn());
  for (const button of document.querySelectorAll(".nngp-tools .projector")) button.ariaPressed = isOn();
  fit();
}

// Give the plots whatever height the words around them leave.
export function fit() {
  const stage = document.querySelector(".nngp .stage");
  const frames = [...document.querySelectorAll(".nngp .row:not(.thumbnails) .frame")];
  if (!isOn() || !frames.length) return root.style.removeProperty("--projected");
  const top = stage.closest(".st-key-stage").getBoundingClientRect().top;
  const margins = 1.8 * parseFloat(getComputedStyle(root).fontSize);
  const words = stage.getBoundingClientRect().bottom - top - Math.max(...frames.map((frame) => frame.clientHeight));
  const room = Math.max(Math.floor(innerHeight - margins - words), LOWEST);
  const spare = room - parseFloat(root.style.getPropertyValue("--projected"));
  if (!(spare >= 0 && spare < SLACK)) root.style.setProperty("--projected", `${room}px`);
}

addEventListener("resize", fit);
addEventListener("popstate", () => setTimeout(follow));
follow();
