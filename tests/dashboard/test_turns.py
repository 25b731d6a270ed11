"""The queue. Allowances are long unless a test says otherwise, so no outcome hangs on a clock."""

import queue
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

import pytest

from nngp_dashboard.work import heavy, turns

SMALL, LARGE = 250, 1000


@pytest.fixture
def room(monkeypatch):
    """Threads for other visitors."""
    monkeypatch.setattr(turns, "ALLOWANCES", (100, 200, 300, 400, 500, 600))
    monkeypatch.setattr(turns, "_LONGEST_PAUSE", 100)
    with ThreadPoolExecutor(3) as pool:
        yield pool


@contextmanager
def working(seconds=0, hear=lambda _: None, **options):
    with turns.taken(hear), heavy.job("Job", seconds, **options):
        yield


def visit(*args, done=lambda: None):
    with working(*args):
        turns.give_way()
        done()


def stands_still(future):
    return not wait([future], timeout=0.05).done


def test_jobs_of_one_size_go_in_order_of_arrival_and_say_that_they_wait(room):
    order, visitors = [], []
    with working(LARGE):
        for name, ahead in (("second", "one job"), ("third", "2 jobs")):
            heard = queue.Queue()
            visitors.append(
                room.submit(visit, LARGE, heard.put, done=lambda n=name: order.append(n))
            )
            while (reason := heard.get(timeout=30)) == "":
                pass
            assert reason == f"waiting for {ahead} ahead of yours"
        order.append("first")
    wait(visitors)
    assert order == ["first", "second", "third"]


def test_a_first_picture_waits_for_another_but_not_for_what_follows_it(room):
    with working():
        newcomer = room.submit(visit)
        assert stands_still(newcomer)
        turns.delivered()
        turns.give_way()
        newcomer.result(30)


def test_a_first_experiment_goes_before_a_refinement_that_began_earlier(room):
    begun, joined = threading.Event(), threading.Event()

    def refine():
        with working():
            turns.delivered(refining=True)
            turns.give_way()
            begun.set()
            assert joined.wait(30)
            turns.give_way()

    refinement = room.submit(refine)
    assert begun.wait(30)
    with working():
        turns.delivered()
        turns.give_way()
        joined.set()
        assert stands_still(refinement)
    refinement.result(30)


@pytest.mark.parametrize("seconds", [0, SMALL])
def test_smaller_work_does_not_wait_for_a_large_job(room, seconds):
    with working(LARGE):
        room.submit(visit, seconds).result(30)


@pytest.mark.parametrize(
    ("seconds", "longest_pause", "goes_on"),
    [(SMALL, 100, False), (SMALL, 0.01, True), (0, 0.01, False)],
)
def test_a_large_job_pauses_for_smaller_ones_but_only_first_pictures_can_starve_it(
    room, monkeypatch, seconds, longest_pause, goes_on
):
    monkeypatch.setattr(turns, "_LONGEST_PAUSE", longest_pause)
    begun, joined = threading.Event(), threading.Event()

    def large_job():
        with working(LARGE):
            begun.set()
            assert joined.wait(30)
            turns.give_way()

    large = room.submit(large_job)
    assert begun.wait(30)
    with working(seconds):
        joined.set()
        assert large.result(30) is None if goes_on else stands_still(large)
    large.result(30)


def test_work_that_overstays_without_a_report_holds_nobody_up(room, monkeypatch):
    monkeypatch.setattr(turns, "ALLOWANCES", (0.01, 200, 300, 400, 500, 600))
    with working():
        room.submit(visit).result(30)


def test_work_that_was_thought_quick_sinks_line_by_line_and_is_cut_off(monkeypatch):
    monkeypatch.setattr(turns, "ALLOWANCES", (0.0,) * 6)
    with working():
        for _ in range(5):
            turns.give_way()
        with pytest.raises(turns.TooLongError):
            turns.give_way()
    with working(limited=False):
        for _ in range(9):
            turns.give_way()


def test_a_run_that_is_abandoned_while_it_waits_gives_up_its_place(room):
    def abandon(reason):
        if reason:
            raise InterruptedError

    with working(LARGE):
        assert isinstance(room.submit(visit, LARGE, abandon).exception(30), InterruptedError)
    room.submit(visit, LARGE).result(30)


def test_waiting_for_a_shared_result_lets_its_maker_pass(room):
    made = threading.Event()
    with working(LARGE):
        room.submit(visit, LARGE, done=made.set)
        turns.wait_for(made, "under way")
    assert made.is_set()
