// @ts-check
// Hand the visitor a file, with the link that made it inside.

/** A file is for passing on, so it tells nothing of a student's work. take_home.py agrees. */
const LEFT_OUT = /^(name|answers|answer_.*|embed|embed_options)=/;

export function presentLink() {
  const kept = location.search.slice(1).split("&").filter((pair) => pair && !LEFT_OUT.test(pair));
  return `${location.origin}${location.pathname}${kept.length ? "?" : ""}${kept.join("&")}`;
}

/** @param {Blob} file @param {string} download */
export function save(file, download) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}

/** @param {Uint8Array} bytes */
function crc32(bytes) {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc;
}

const word = (/** @type {number} */ value) => Uint8Array.of(value >>> 24, value >>> 16, value >>> 8, value);

/** A PNG gets a text chunk called Source, and an SVG the like in its metadata. @param {Blob} picture @param {string} link */
export async function stamped(picture, link) {
  const { type } = picture;
  if (type === "image/png") {
    const chunk = new TextEncoder().encode(`tEXtSource\0${link}`);
    const header = 33;
    return new Blob([picture.slice(0, header), word(chunk.length - 4), chunk, word(crc32(chunk)), picture.slice(header)], { type });
  }
  const text = new XMLSerializer().serializeToString(new Text(link));
  const metadata = `<metadata><source xmlns="http://purl.org/dc/elements/1.1/">${text}</source></metadata>`;
  return new Blob([(await picture.text()).replace(">", () => `>${metadata}`)], { type });
}
