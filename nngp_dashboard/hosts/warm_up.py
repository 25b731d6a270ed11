"""After an install, compile what the pages will need before anybody opens them.

The server compiles the first page's loops itself. The others are left to a process of the lowest
priority, which holds up no slider, and reach the server through Numba's cache.
"""

import os
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

from nngp_dashboard.hosts import compiling

#: Set for all but one of several servers, which share a cache.
FOLLOWER_VARIABLE = "NNGP_FOLLOWER"

_helpers: list[psutil.Popen] = []
_stopping = threading.Event()


def start() -> None:
    """Load the first page's loops. If they had to be compiled, have the rest compiled too."""
    _first_page()
    if compiling.ever() and not (os.environ.get(FOLLOWER_VARIABLE) or _stopping.is_set()):
        helper = psutil.Popen([sys.executable, "-m", __name__], stderr=subprocess.DEVNULL)
        _helpers.append(helper)
        with suppress(psutil.Error):
            helper.nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))  # The first is for Windows.
        helper.wait()


def stop() -> None:
    """End the helper, if it is still at work. What it has finished stays in the cache."""
    _stopping.set()
    for helper in _helpers:
        with suppress(psutil.Error):
            helper.kill()


def _first_page() -> None:
    from nngp_core import GaussianProcess, Network

    grid = [step / 20 for step in range(-60, 61)]
    posterior = GaussianProcess(Network().kernel, 0.01).condition([0.0, 1.0], [0.0, 1.0])
    posterior.variance(grid)
    posterior.sample(grid, count=1, rng=0)


def _other_pages() -> None:
    """Run the default activation, then those on the first page's cards, then the menu's."""
    import numpy as np

    from nngp_core import ACTIVATIONS, Network, Refusal, activation

    line = np.linspace(-3, 3, 61)
    for name in dict.fromkeys(("relu", "sin", "tanh", *ACTIVATIONS)):
        network = Network(depth=2, activation=name, sigma_w=2.0)
        with suppress(Refusal):  # A step has no NTK.
            for kernel in (network.kernel, network.ntk):
                kernel(line, line[:4])
                kernel(np.c_[line, line**2])
                network.sample_finite(line, width=4, networks=2, rng=0)
                activation(name).moments(line, 1.0)


if __name__ == "__main__":
    _other_pages()
