// A stack of layers as a flat list, to edit. Python gives and takes its three parts: see control.py.
//
// The list holds layers, { kind, values }, and marks. So a layer enters a skip connection, or the
// next part, just by changing places with its neighbour.

export const [OPEN, CLOSE, NEXT] = ["(", ")", "/"];
export const isLayer = (entry) => typeof entry === "object";

export const layer = (kinds, kind, given = []) => ({
  kind,
  values: kinds[kind].fields.map((field, index) => given[index] ?? field.default),
});

export const flat = (three) =>
  three.flatMap((part) => [NEXT, ...part.flatMap((item) => (Array.isArray(item) ? [OPEN, ...item, CLOSE] : [item]))]).slice(1);

// The three parts. Each holds layers and, for a skip connection, lists of layers.
export function parts(list) {
  const found = [[]];
  let branch;
  for (const entry of list) {
    if (entry === NEXT) found.push([]);
    else if (entry === OPEN) found.at(-1).push((branch = []));
    else if (entry === CLOSE) branch = null;
    else (branch ?? found.at(-1)).push(entry);
  }
  return found.map((part) => part.filter((item) => item.length !== 0));
}

// The places of the marks around the layer at this place, if a skip connection passes it.
export function skipAround(list, at) {
  const open = list.lastIndexOf(OPEN, at);
  return open > list.lastIndexOf(CLOSE, at) ? [open, list.indexOf(CLOSE, at)] : null;
}
