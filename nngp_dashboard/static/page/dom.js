// @ts-check
// Make elements. A visitor's text never passes through innerHTML.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {object} properties @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {"link" | "script"} tag @param {object} properties */
export function load(tag, properties) {
  return new Promise((onload, onerror) =>
    document.head.append(element(tag, { ...properties, onload, onerror })),
  );
}

/** @param {URL} href */
export const stylesheet = (href) => load("link", { rel: "stylesheet", href });

/** @type {Record<string, string>} */
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&" };
const unescaped = (/** @type {string} */ text) => text.replace(/&(lt|gt|amp);/g, (entity) => ENTITIES[entity]);

/** A label knows <sub>, <sup> and three entities, and nothing else. @param {string} markup */
export function label(markup) {
  return markup.split(/(<su[bp]>.*?<\/su[bp]>)/).map((part, index) =>
    index % 2 ? element(part[3] === "b" ? "sub" : "sup", {}, unescaped(part.slice(5, -6))) : unescaped(part),
  );
}

/** @param {string} markup */
export const plain = (markup) =>
  unescaped(markup.replaceAll("<sub>", "_").replaceAll("<sup>", "^").replace(/<\/su[bp]>/g, ""));

/**
 * Rebuild a part only when what it is made from has changed, so that focus and hover survive.
 * @param {Element & { signature?: string }} parent @param {unknown} source @param {() => (Node | string)[]} make
 */
export function refill(parent, source, make) {
  const signature = JSON.stringify(source);
  if (parent.signature === signature) return;
  parent.signature = signature;
  parent.replaceChildren(...make());
}
