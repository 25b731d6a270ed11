"""Several real sessions on one real server."""

import asyncio
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from nngp_core._runtime import threads
from nngp_dashboard.hosts import startup
from scripts import driver
from scripts.socket_visitor import visiting

HEAVY = "kernel?view=finite&activation=gelu&width=256&depth=10&networks=1000"


@pytest.fixture(scope="module")
def served():
    """The server's address and its process."""
    others = set(psutil.Process().children())
    with driver.server(streamlit=[str(Path(__file__).with_name("endless_jobs.py"))]) as address:
        (process,) = set(psutil.Process().children()) - others
        yield address, process


def hear(visitor, words):
    assert any(words in screen.progress for screen in visitor.updates()), visitor.screen.progress


def test_visitors_see_their_own_settings_and_add_no_threads(served):
    address, process = served

    def alone(link):
        with visiting(address, link) as visitor:
            return visitor.settle().scene

    depths = range(2, 14)
    expected = [alone(f"kernel?depth={depth}&sigma_w=2") for depth in depths]
    before = process.num_threads()
    with ExitStack() as room:
        visitors = [room.enter_context(visiting(address, f"kernel?depth={d}")) for d in depths]
        for visitor in visitors:
            visitor.settle()
        seen = [visitor.change({"sigma_w": "2"}).scene for visitor in visitors]
        # The pool starts its threads when first needed. Those of the last runs take a while to end.
        patience = time.monotonic() + 30
        while process.num_threads() > before + threads.workers() + 2:
            assert time.monotonic() < patience
            time.sleep(0.1)
    assert seen == expected
    assert expected[0] != expected[1]


def test_heavy_work_queues_says_so_blocks_nobody_else_and_ends_with_its_visitor(served):
    address, _ = served
    with ExitStack() as first, ExitStack() as second:
        running = first.enter_context(visiting(address, f"{HEAVY}&seed=1"))
        hear(running, "Drawing networks")
        hear(second.enter_context(visiting(address, f"{HEAVY}&seed=2")), "one job ahead of yours")
        with visiting(address, f"{HEAVY}&seed=3") as last:
            hear(last, "2 jobs ahead of yours")
            with visiting(address, "kernel") as light:
                assert light.settle().scene != light.change({"depth": "2"}).scene
            with visiting(address, f"{HEAVY}&seed=4") as newcomer:
                hear(newcomer, "3 jobs ahead of yours")
            second.close()
            hear(last, "one job ahead of yours")
            first.close()
            assert any(screen.progress == "Drawing networks" for screen in last.updates())
    # What was abandoned is not remembered as done.
    with visiting(address, f"{HEAVY}&seed=1") as again:
        assert any(screen.progress == "Drawing networks" for screen in again.updates())


def test_a_move_skips_streamlit_unless_the_page_has_a_form_and_shows_what_its_link_does(served):
    address, _ = served
    with visiting(address, "kernel") as visitor:
        visitor.settle()
        moved = visitor.change({"depth": "3"})
        other_view = visitor.change({"view": "factors"}, unfolded=["derivation", "snippet"])
    with visiting(address, "data?table=own") as visitor:
        visitor.settle()
        form = visitor.change({"view": "depth"})
    assert (moved.redrawn, other_view.redrawn, form.redrawn) == (False, False, True)
    assert [*other_view.unfolded] == ["derivation", "snippet"]
    with visiting(address, "kernel?depth=3") as visitor:
        assert visitor.settle().scene == moved.scene


def test_a_move_overtakes_the_long_run_that_opened_the_page(served):
    with visiting(served[0], f"{HEAVY}&seed=5") as visitor:
        hear(visitor, "Drawing networks")
        with visiting(served[0], f"{HEAVY}&seed=6") as behind:
            hear(behind, "one job ahead of yours")
            assert "observed" in str(visitor.change({"depth": "1", "width": "2"}).scene)
            assert any(screen.progress == "Drawing networks" for screen in behind.updates())
    with visiting(served[0], f"{HEAVY}&seed=5") as again:
        hear(again, "Drawing networks")


def test_the_server_listens_before_it_imports_the_mathematics():
    code = "import sys, app; assert not {'nngp_core', 'numba', 'scipy'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], cwd=driver.ROUTER.parent, check=True)


def test_the_server_holds_every_blas_to_one_thread_and_patches_its_hosts(monkeypatch):
    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    async def while_serving():
        async with startup.lifespan(None):
            assert await asyncio.to_thread(startup.loaded.wait, 60)
            return blas_threads()

    patched = []
    monkeypatch.setattr(startup.private, "patch", lambda: patched.append(True))
    monkeypatch.setattr(startup, "gc", Mock())
    monkeypatch.setattr(sys, "setswitchinterval", Mock())
    monkeypatch.setattr(startup, "warm_up", Mock())
    with threadpool_limits(2, "blas"):
        if blas_threads() != {2}:
            pytest.skip("this BLAS cannot be given a second thread")
        assert (asyncio.run(while_serving()), patched) == ({1}, [True])
