// Say so when the page stands still because the server is compiling. The run that is held up
// cannot say it, so the browser asks.

import { element } from "../page/dom.js";

const TEXT = "Compiling the kernels for this computer. It takes some seconds, and only once.";
const note = element("p", { className: "nngp-waiting", role: "status" }, TEXT);
const busy = () => !("settled" in document.documentElement.dataset);

async function compiling() {
  const answer = await fetch(new URL("../../../compiling", import.meta.url)).catch(() => null);
  return answer?.ok && answer.json();
}

async function look(wasBusy) {
  if (!busy()) note.remove();
  else if (wasBusy && (await compiling()) && busy()) document.body.append(note);
  setTimeout(look, 500, busy());
}

look(false);
