"""Prepare the server's process for many visitors."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import scipy.linalg  # noqa: F401  # Loads SciPy's own BLAS, so that the limit reaches it too.
from threadpoolctl import threadpool_limits

from nngp_core import Network


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Hold BLAS to one thread, and load the first page's compiled code while the browser starts."""
    threading.Thread(target=Network().kernel, args=([0.0, 1.0],), daemon=True).start()
    # Each visitor has a thread already, and BLAS's idle threads spin on the cores that they need.
    with threadpool_limits(1, "blas"):
        yield
