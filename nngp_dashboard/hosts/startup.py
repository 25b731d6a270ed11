"""Prepare the server's process for many visitors.

The server listens before the mathematics is imported, and loads that while the first browser loads
Streamlit. So nothing that this module imports may import `nngp_core` at its top.
"""

import asyncio
import gc
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket
from threadpoolctl import threadpool_limits

from nngp_dashboard.hosts import (
    assets,
    compiling,
    open_files,
    origins,
    private,
    tab_memory,
    warm_up,
)

#: Wait for this before importing: two threads that import one library can see it half made.
loaded = threading.Event()
loaded.set()


async def _moves(socket: WebSocket) -> None:
    if not origins.allowed(socket.headers.get("Origin"), socket.headers.get("Host")):
        await socket.close(1008)
        return
    if not loaded.is_set():
        await asyncio.to_thread(loaded.wait)
    from nngp_dashboard.hosts import moves

    await moves.serve(socket)


MIDDLEWARE = [
    Middleware(tab_memory.UploadLimit),
    Middleware(assets.Headers),
    Middleware(assets.Compression),
]
# Streamlit does not put its base path before routes of ours, so these answer under any.
ROUTES = [
    route
    for base in ("", "/{base:path}")
    for route in (*assets.routes(base), WebSocketRoute(f"{base}/assets/moves", _moves))
]


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Get what the first page needs while the browser starts."""
    private.patch()
    open_files.raise_limit()
    _announce()
    # A thread that computes keeps the one that talks to browsers waiting this long, at every call.
    sys.setswitchinterval(0.001)
    loaded.clear()
    tasks = [asyncio.create_task(work) for work in (_prepare(), tab_memory.sweep())]
    yield
    warm_up.stop()
    for task in tasks:
        task.cancel()


async def _prepare() -> None:
    gc.disable()
    try:
        await asyncio.gather(asyncio.to_thread(_load), asyncio.to_thread(assets.compress_plotly))
        # Each visitor has a thread already, and BLAS's idle threads spin on the cores they need.
        # The limit is set from this thread, which lasts: no other can then change it.
        threadpool_limits(1, "blas")
    finally:
        # A full search for garbage stops every visitor for a tenth of a second. So it leaves out
        # the libraries' objects, which never die, and is rare.
        gc.freeze()
        gc.set_threshold(5000)
        gc.enable()
        loaded.set()
    threading.Thread(target=warm_up.start, daemon=True).start()


def _load() -> None:
    import scipy.linalg  # noqa: F401  # Loads SciPy's own BLAS, so that the limit reaches it too.

    import nngp_dashboard.hosts.streamlit_page  # noqa: F401

    compiling.watch()


def _announce() -> None:
    """Print the address, and open it: Streamlit does neither for an app with routes of its own."""
    address, port, base = (
        st.get_option(f"server.{name}") for name in ("address", "port", "baseUrlPath")
    )
    host = "localhost" if address in (None, "0.0.0.0", "127.0.0.1", "::", "::1") else address
    url = f"http://{host}:{port}/{base.strip('/')}"
    print(f"NNGP Explorer is at {url}", flush=True)
    if not st.get_option("server.headless"):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
