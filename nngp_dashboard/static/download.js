// Save a figure as SVG or PNG, or its numbers as CSV.

import { element, plain } from "./dom.js";

// A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.
function cell(value) {
  if (typeof value === "number") return Number.isNaN(value) ? "" : `${value}`;
  const text = plain(`${value ?? ""}`).replace(/^(?=\s*[=+\-@]|[\t\r])/, "'");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function* records({ type, name, x, y, z, error_y }, number) {
  const series = name || `series ${number + 1}`;
  if (type === "heatmap") {
    for (const [row, values] of z.entries()) {
      for (const [column, value] of values.entries()) yield [series, x[column], y[row], value, ""];
    }
    return;
  }
  const several = x?.some(Number.isNaN);
  let curve = 1;
  for (const [index, place] of (x ?? []).entries()) {
    if (Number.isNaN(place)) curve += 1;
    else yield [several ? `${series} ${curve}` : series, place, y[index], "", error_y?.array[index]];
  }
}

export function table({ data, layout }) {
  const header = ["series", layout.xaxis.title.text || "x", layout.yaxis.title.text || "y", "value", "error"];
  const rows = data.flatMap((trace, number) => [...records(trace, number)]);
  const used = header.map((_, column) => column < 3 || rows.some((row) => (row[column] ?? "") !== ""));
  const lines = [header, ...rows].map((row) => row.filter((_, column) => used[column]).map(cell));
  // Excel takes a file for UTF-8 only if it starts with this mark.
  return new Blob([`\ufeff${lines.join("\r\n")}\r\n`], { type: "text/csv" });
}

// On the page, the title and the legend are HTML; a file needs Plotly's own.
function picture(plot, format) {
  const { data, layout: given } = plot.figure;
  const [width, height] = given.meta.square ? [640, 600] : [900, 560];
  const layout = {
    ...plot.layout([width, height]),
    title: { ...given.title, x: 0.02, font: { size: 17 } },
    paper_bgcolor: getComputedStyle(plot.box).getPropertyValue("--st-background-color"),
    margin: { l: 70, r: given.meta.square ? 120 : 20, t: 50, b: 100 },
    showlegend: true,
    legend: { orientation: "h", y: -0.13, yanchor: "top" },
  };
  return Plotly.toImage({ data, layout }, { format, width, height, scale: format === "png" ? 2 : 1 });
}

export async function download(plot, kind) {
  const format = kind.toLowerCase();
  const file = format === "csv" ? table(plot.figure) : await (await fetch(await picture(plot, format))).blob();
  const words = plain(plot.figure.layout.title.text).toLowerCase().match(/[\p{L}\d]+/gu) ?? ["figure"];
  const href = URL.createObjectURL(file);
  element("a", { href, download: `${words.slice(0, 8).join("-")}.${format}` }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}
