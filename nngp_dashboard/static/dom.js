// Make elements. No text ever passes through innerHTML.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function load(tag, properties) {
  return new Promise((onload, onerror) =>
    document.head.append(element(tag, { ...properties, onload, onerror })),
  );
}

const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&" };
const unescaped = (text) => text.replace(/&(lt|gt|amp);/g, (entity) => ENTITIES[entity]);

// A label knows <sub>, <sup> and three entities, and nothing else.
export function label(markup) {
  return markup.split(/(<su[bp]>.*?<\/su[bp]>)/).map((part, index) =>
    index % 2 ? element(part.slice(1, 4), {}, unescaped(part.slice(5, -6))) : unescaped(part),
  );
}

export const plain = (markup) =>
  unescaped(markup.replaceAll("<sub>", "_").replaceAll("<sup>", "^").replace(/<\/su[bp]>/g, ""));

// Rebuild a part only when what it is made from has changed, so that focus and hover survive.
export function refill(parent, source, make) {
  const signature = JSON.stringify(source);
  if (parent.signature === signature) return;
  parent.signature = signature;
  parent.replaceChildren(...make());
}
