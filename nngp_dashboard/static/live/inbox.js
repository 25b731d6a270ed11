// @ts-check
// Put the messages of delivery.py in order: Streamlit hands them over in any, and old ones again.

/**
 * A run's pieces are numbered from 0. Its `progress` has the number of the pieces that come next.
 * @typedef {{ session: string, page: string, source: string, edit: number, run: number, number: number,
 *   pieces: Record<string, any>, progress?: { label: string, fraction: number } }} Message
 */

// A hidden tab has no frames.
export const nextFrame = () =>
  new Promise((done) => {
    requestAnimationFrame(() => setTimeout(done));
    if (document.hidden) done(null);
  });

/** Return a receiver that shows each message of the newest run once. @param {(message: Message) => unknown} show */
export function inOrder(show) {
  let [run, next, painted] = [0, 0, Promise.resolve()];
  /** @type {Message[]} */
  let arrived = [];
  // The theory is painted before the experiment is drawn, which can take the browser longer.
  const queue = (/** @type {Message} */ message) => {
    painted = painted.then(() => show(message)).catch(reportError).then(nextFrame);
  };
  return (/** @type {Message} */ message) => {
    if (message.run < run) return;
    if (message.run > run) [run, next, arrived] = [message.run, 0, []];
    if (!message.progress) arrived[message.number] = message;
    else if (message.number === next) queue(message);
    while (arrived[next]) {
      queue(arrived[next]);
      delete arrived[next++];
    }
  };
}
