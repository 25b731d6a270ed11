// @ts-check
// Only address.js writes the browser's history.
//
// Streamlit would add an entry whenever the server names another page than the address does. On a
// slow line that is a page which the visitor has already left by Back, and the entry wipes out Forward.

history.pushState = history.replaceState = () => {};

/**
 * Say whether it was allowed: browsers refuse in some frames, and when it is done too often.
 * @param {"pushState" | "replaceState"} how @param {object} state @param {string} [url]
 */
export function record(how, state, url) {
  try {
    History.prototype[how].call(history, state, "", url);
    return true;
  } catch (error) {
    if (error instanceof DOMException) return false;
    throw error;
  }
}
