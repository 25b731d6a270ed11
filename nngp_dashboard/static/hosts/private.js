// What the scripts need of Plotly and Streamlit beyond their public interfaces. See private.py.

// Plotly has no public way between pixels and data.
export function axesOf(area) {
  const { xaxis, yaxis } = area._fullLayout;
  return [xaxis, yaxis].map((axis) => ({
    offset: axis._offset,
    length: axis._length,
    value: (pixel) => axis.p2d(pixel),
    pixel: (value) => axis.d2p(value),
  }));
}

// Streamlit's hosting shows the app in a frame, and copies this into the outer address.
export function tellHost(queryParams) {
  if (parent !== window) parent.postMessage({ stCommVersion: 1, type: "SET_QUERY_PARAM", queryParams }, "*");
}

// The window itself never scrolls.
export const scroller = () => document.querySelector('[data-testid="stMain"]');

// In somebody's slide or page. Streamlit's own hosting, which serves under /~/+/, does not count.
export const isEmbedded = () => parent !== window && !location.pathname.includes("/~/+/");

// Streamlit does not run the page when its socket comes back, and tells no component.
export function onReconnect(listener) {
  const app = document.querySelector('[data-testid="stApp"]');
  const look = () => app.getAttribute("data-test-connection-state") === "CONNECTED" && listener();
  new MutationObserver(look).observe(app, { attributeFilter: ["data-test-connection-state"] });
}

// Streamlit's own KaTeX comes as a plugin for rehype, which works on trees of plain objects.
// Return a function from LaTeX to an element. `script` is `typesetter` in private.py.
export async function typesetter(script) {
  const transform = (await import(new URL(`../../../../../${script}`, import.meta.url))).default();
  const built = ({ tagName, properties, children, value }, within = "1999/xhtml") => {
    if (!tagName) return value;
    const space = { svg: "2000/svg", math: "1998/Math/MathML" }[tagName] ?? within;
    const made = document.createElementNS(`http://www.w3.org/${space}`, tagName);
    for (const [name, given] of Object.entries(properties)) {
      made.setAttribute({ className: "class", ariaHidden: "aria-hidden", strokeWidth: "stroke-width" }[name] ?? name, [given].flat().join(" "));
    }
    made.append(...children.map((child) => built(child, space)));
    return made;
  };
  return (value, display) => {
    const properties = { className: [display ? "math-display" : "math-inline"] };
    const tree = { type: "root", children: [{ type: "element", tagName: "span", properties, children: [{ type: "text", value }] }] };
    transform(tree, { message: () => {} });
    return built(tree.children[0]);
  };
}

// On a phone, Streamlit's sidebar is a sheet under the figure. See private.css.
const OPEN = '[data-testid="stSidebar"][data-collapsed="false"]';
// Up to this width, Streamlit shuts its sidebar at any press beside it.
const narrow = matchMedia("(max-width: 768px)");
const isSheet = matchMedia("(max-width: 760px)");

// The page would then move between a finger's press and its click, which would miss.
document.body.addEventListener("mousedown", (event) => {
  const beside = scroller()?.contains(event.target);
  if (beside && narrow.matches && document.querySelector(OPEN)) event.stopPropagation();
});

// Bring the plot that is nearest to the free part of the screen wholly into it.
function uncover() {
  const sheet = document.querySelector(OPEN);
  if (!isSheet.matches || !sheet) return;
  const top = document.querySelector('[data-testid="stHeader"]')?.clientHeight ?? 0;
  const bottom = innerHeight - sheet.clientHeight;
  const ways = [...document.querySelectorAll(".nngp .row:not(.thumbnails) figure")].map((figure) => {
    const [whole, plot] = [figure, figure.querySelector(".frame") ?? figure].map((part) => part.getBoundingClientRect());
    const wanted = whole.height <= bottom - top ? whole : plot;
    return Math.min(Math.max(wanted.bottom - bottom, 0), wanted.top - top);
  });
  if (ways.length) scroller()?.scrollBy(0, ways.reduce((least, way) => (Math.abs(way) < Math.abs(least) ? way : least)));
}

new MutationObserver(uncover).observe(document.body, { subtree: true, attributeFilter: ["data-collapsed"] });
// The sheet stays open from page to page, and a visitor may have scrolled since.
addEventListener("input", (event) => event.target.closest(OPEN) && uncover(), true);
