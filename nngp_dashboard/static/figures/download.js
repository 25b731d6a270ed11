// Save a figure as SVG or PNG, or its numbers as CSV. Each records the link that made it.

import { element, plain } from "../page/dom.js";
import { presentLink, save, stamped } from "./files.js";
import { withinReach } from "./ranges.js";

// A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.
function cell(value) {
  if (typeof value === "number") return Number.isNaN(value) ? "" : `${value}`;
  const text = plain(`${value ?? ""}`).replace(/^(?=\s*[=+\-@]|[\t\r])/, "'");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export const quantities = ({ data }) => data.filter(({ meta }) => meta?.export !== false);

export const axisNames = ({ layout }) => [layout.xaxis.title.text, layout.yaxis.title.text];

// Each record has its series, x and y, and any further columns by name.
function* records({ type, name, meta, x = [], y, z, error_y: bar }) {
  if (type === "heatmap") {
    for (const [row, values] of z.entries()) {
      for (const [column, value] of values.entries()) yield [name, x[column], y[row], { [name]: value }];
    }
  } else if (meta?.band) {
    // The outline runs along the upper edge, and back along the lower.
    const half = [...x.keys()].slice(0, x.length / 2);
    for (const index of half) yield [`${name}, lower edge`, x[index], y.at(-1 - index)];
    for (const index of half) yield [`${name}, upper edge`, x[index], y[index]];
  } else {
    // Curves that share a trace are parted by gaps.
    let [curve, several] = [1, x.some(Number.isNaN)];
    for (const [index, place] of x.entries()) {
      const ends = bar && {
        "error bar from": y[index] - (bar.arrayminus ?? bar.array)[index],
        "error bar to": y[index] + bar.array[index],
      };
      if (!Number.isNaN(place)) yield [several ? `${name}, curve ${curve}` : name, place, y[index], ends];
      else if (index && !Number.isNaN(x[index - 1])) curve += 1;
    }
  }
}

// The link stands once, in a last column: a comment or a row of its own would spoil the table.
export function table(figure, link) {
  const rows = quantities(figure).flatMap((trace) => [...records(trace)]);
  const further = [...new Set(rows.flatMap(([, , , more]) => Object.keys(more ?? {})))];
  const lines = [
    ["series", ...axisNames(figure), ...further, "link"],
    ...rows.map(([series, x, y, more], index) => [series, x, y, ...further.map((name) => more?.[name]), index ? "" : link]),
  ];
  // Excel takes a file for UTF-8 only if it starts with this mark.
  return new Blob([`\ufeff${lines.map((line) => line.map(cell)).join("\r\n")}\r\n`], { type: "text/csv" });
}

// On the page, the title and the legend are HTML; a file needs Plotly's own.
function picture(plot, format) {
  const { data, layout: given } = plot.figure;
  const [width, height] = given.meta.square ? [640, 600] : [900, 560];
  const onPage = plot.layout([width, height]);
  const layout = {
    ...onPage,
    // The page's own font stays behind. In a wider one, text would outgrow the room measured for it.
    font: { ...onPage.font, size: 14, family: "Arial, Helvetica, sans-serif" },
    title: { ...given.title, x: 0.02, font: { size: 17 } },
    paper_bgcolor: getComputedStyle(plot.box).getPropertyValue("--st-background-color"),
    margin: { l: 70, r: given.meta.square ? 120 : 20, t: 50, b: 100 },
    showlegend: true,
    legend: { orientation: "h", y: -0.13, yanchor: "top" },
  };
  const traces = data.map((trace) => withinReach(trace, layout.yaxis));
  return Plotly.toImage({ data: traces, layout }, { format, width, height, scale: format === "png" ? 2 : 1 });
}

export async function download(plot, kind, link = presentLink()) {
  const format = kind.toLowerCase();
  const file = format === "csv" ? table(plot.figure, link) : await stamped(await (await fetch(await picture(plot, format))).blob(), link);
  const words = plain(plot.figure.layout.title.text).toLowerCase().match(/[\p{L}\d]+/gu) ?? ["figure"];
  save(file, `${words.slice(0, 8).join("-")}.${format}`);
}
