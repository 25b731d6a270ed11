// @ts-check
// Values that outlast a reload. Where storage is full or forbidden, as it can be in a frame on another
// site, they last as long as the document.

const PREFIX = "nngp/";

/** @param {"localStorage" | "sessionStorage"} kind */
function shelf(kind) {
  /** @type {Map<string, string>} */
  const unsaved = new Map();
  /** @template T @param {(storage: Storage) => T} use */
  const attempt = (use) => {
    try {
      return use(window[kind]);
    } catch {
      return null;
    }
  };
  return {
    /** @param {string} key @returns {any} */
    get: (key) => JSON.parse(unsaved.get(key) ?? attempt((storage) => storage.getItem(PREFIX + key)) ?? "null"),
    /** Null removes the key. @param {string} key @param {unknown} value */
    set(key, value) {
      unsaved.set(key, JSON.stringify(value));
      attempt((storage) => {
        if (value === null) storage.removeItem(PREFIX + key);
        else storage.setItem(PREFIX + key, JSON.stringify(value));
        unsaved.delete(key);
      });
    },
    clear() {
      unsaved.clear();
      attempt((storage) => {
        for (const key of Object.keys(storage)) if (key.startsWith(PREFIX)) storage.removeItem(key);
      });
    },
    works: () => attempt(() => true) && !unsaved.size,
  };
}

export const inBrowser = shelf("localStorage");
export const inTab = shelf("sessionStorage");
