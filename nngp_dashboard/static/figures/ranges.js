// Axes that hold still: a range moves only when the picture leaves it, or dwindles within it.

const DWINDLED = 0.3;
const MARGIN = 0.06;

// The range that would just show all traces along "x" or "y", in Plotly's units.
export function needed(traces, side, log) {
  let [low, high] = [Infinity, -Infinity];
  const include = (value) => {
    const place = log ? Math.log10(value) : value;
    if (Number.isFinite(place)) [low, high] = [Math.min(low, place), Math.max(high, place)];
  };
  for (const trace of traces) {
    const bar = trace[`error_${side}`];
    const values = trace[side] ?? [];
    const along = trace.type === "bar" && (trace.orientation === "h") === (side === "x");
    const half = trace.type === "bar" && !along ? (values[1] - values[0]) / 2 || 0.5 : 0;
    values.forEach((value, index) => {
      const [below, above] = [bar?.arrayminus ?? bar?.array, bar?.array].map((reach) => reach?.[index] ?? half);
      [value, value - below, value + above].forEach(include);
    });
    if (along) include(0);
  }
  if (low > high) return [0, 1];
  const size = Math.max(Math.abs(low), Math.abs(high));
  if (high - low <= 1e-9 * size) return [low - (size || 2) / 2, high + (size || 2) / 2];
  const curves = traces.every(({ mode }) => mode === "lines");
  const margin = side === "x" && curves ? 0 : MARGIN * (high - low);
  return [low - margin, high + margin];
}

// Plotly loses parts of a line or a band that reaches millions of heights beyond its axis.
export function withinReach(trace, { type, range }) {
  if (trace.mode !== "lines" || type !== "linear" || !range) return trace;
  const [middle, reach] = [(range[0] + range[1]) / 2, 1000 * Math.abs(range[1] - range[0])];
  const nearer = (y) => (Math.abs(y - middle) > reach ? middle + Math.sign(y - middle) * reach : y);
  return { ...trace, y: trace.y.map(nearer) };
}

export function hold(held, [low, high]) {
  if (!held) return [low, high];
  const union = [Math.min(held[0], low), Math.max(held[1], high)];
  return high - low < DWINDLED * (union[1] - union[0]) ? [low, high] : union;
}
