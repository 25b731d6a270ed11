// @ts-check
// A socket of our own, on which Python answers an edit without a run of Streamlit. See moves.py.

/** @type {WebSocket | undefined} */
let socket;
let last = 0;

/**
 * Call it when the server is known to be there.
 * @param {(message: import("../live/inbox.js").Message) => void} receive
 * @param {(edit: number) => void} rerun Takes an edit to Streamlit instead.
 */
export function open(receive, rerun) {
  if (socket && socket.readyState <= WebSocket.OPEN) return;
  socket = new WebSocket(new URL("../../../../moves", import.meta.url).href.replace(/^http/, "ws"));
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if ("rerun" in message) rerun(message.rerun);
    else receive(message);
  };
  // Python drops the run of a socket that closes.
  socket.onclose = () => last && rerun(last);
}

/** Say whether the edit could be sent. @param {{ id: number, session: string }} edit */
export function send(edit) {
  if (socket?.readyState !== WebSocket.OPEN) return false;
  socket.send(JSON.stringify(edit));
  last = edit.id;
  return true;
}
