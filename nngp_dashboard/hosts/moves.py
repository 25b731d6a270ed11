"""Carry a page's changes on a socket of our own: a run of Streamlit costs more than most do."""

import asyncio
import threading
from contextlib import suppress
from weakref import WeakValueDictionary

from starlette.websockets import WebSocket, WebSocketDisconnect

from nngp_dashboard.live.delivery import Message, deliver
from nngp_dashboard.live.encoding import encode
from nngp_dashboard.live.session import Edit, Session

#: By their identity. Streamlit's sessions keep them alive.
SESSIONS: WeakValueDictionary[str, Session] = WeakValueDictionary()


async def serve(socket: WebSocket) -> None:
    """Answer each edit with its run's messages, or with `rerun` if Streamlit must take it."""
    await socket.accept()
    loop, outbox = asyncio.get_running_loop(), asyncio.Queue[str]()

    def post(message: Message) -> None:
        loop.call_soon_threadsafe(outbox.put_nowait, encode(message))

    async def send_all() -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # The second, once it is closed.
            while True:
                await socket.send_text(await outbox.get())

    sending, run = asyncio.create_task(send_all()), None
    try:
        async for message in socket.iter_json():
            match message:
                case {
                    "session": str(identity),
                    "id": int(number),
                    "page": str(name),
                    "query": str(query),
                    "unfolded": list(unfolded),
                }:
                    session = SESSIONS.get(identity)
                case _:
                    return await socket.close(1003)
            if session and (page := session.page) and page.name == name and not page.has_form:
                run = session.begin(page, Edit(number, name, query, unfolded))
                threading.Thread(target=deliver, args=(run, post), daemon=True).start()
            else:
                post({"rerun": number})
    finally:
        sending.cancel()
        if run and run.session.wanted == run.began:
            run.session.wanted = 0.0
