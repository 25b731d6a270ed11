// Read a figure: binary arrays become typed ones, and colours become the theme's.

function array({ bdata, shape }) {
  const text = atob(bdata);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return nest(new Float64Array(bytes.buffer), shape);
}

function nest(values, [count, ...inner]) {
  if (!inner.length) return values;
  const size = values.length / count;
  const part = (_, index) => nest(values.subarray(index * size, (index + 1) * size), inner);
  return Array.from({ length: count }, part);
}

function recolour(text, swaps) {
  const rgba = /^rgba\((\d+),(\d+),(\d+),([\d.]+)\)$/.exec(text);
  if (!rgba) return Object.hasOwn(swaps, text) ? swaps[text] : text;
  const pairs = rgba.slice(1, 4).map((part) => Number(part).toString(16).padStart(2, "0"));
  const swapped = swaps[`#${pairs.join("")}`]?.match(/\w\w/g).map((pair) => parseInt(pair, 16));
  return swapped ? `rgba(${swapped},${rgba[4]})` : text;
}

export function decode(json, swaps) {
  return JSON.parse(json, (key, value) => {
    if (typeof value === "string" && key !== "bdata") return recolour(value, swaps);
    return value?.bdata === undefined ? value : array(value);
  });
}
