import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from nngp_dashboard.work import turns


@pytest.fixture
def room(monkeypatch):
    """Threads for other visitors, whose first turns last until they end them."""
    monkeypatch.setattr(turns, "_FIRST_TURN", 60)
    with ThreadPoolExecutor(2) as pool:
        yield pool


def visit():
    with turns.taken():
        turns.give_way()


def stands_still(future):
    return not wait([future], timeout=0.1).done


def test_a_newcomer_waits_for_the_end_of_an_earlier_run(room):
    with turns.taken():
        newcomer = room.submit(visit)
        assert stands_still(newcomer)
    newcomer.result(30)


def test_a_newcomer_does_not_wait_for_a_run_that_is_known_to_be_long(room):
    with turns.taken():
        newcomer = room.submit(visit)
        assert stands_still(newcomer)
        turns.step_back()
        newcomer.result(30)


def test_a_newcomer_does_not_wait_for_ever_for_a_run_that_proves_long(room, monkeypatch):
    monkeypatch.setattr(turns, "_FIRST_TURN", 0.05)
    with turns.taken():
        room.submit(visit).result(30)


@pytest.mark.parametrize("longest_pause", [60, 0.01])
def test_a_long_run_pauses_for_a_newcomer_but_not_for_ever(room, monkeypatch, longest_pause):
    monkeypatch.setattr(turns, "_LONGEST_PAUSE", longest_pause)
    begun, joined = threading.Event(), threading.Event()

    def long_run():
        with turns.taken():
            turns.step_back()
            begun.set()
            assert joined.wait(30)
            turns.give_way()

    long = room.submit(long_run)
    assert begun.wait(30)
    with turns.taken():
        joined.set()
        assert stands_still(long) if longest_pause > 1 else long.result(30) is None
    long.result(30)
