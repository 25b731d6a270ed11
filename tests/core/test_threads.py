import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from nngp_core import progress
from nngp_core._runtime import threads


def test_results_keep_their_order_also_when_nested():
    def row(i):
        return threads.run(lambda j: 10 * i + j, range(3))

    assert threads.run(row, range(30)) == [[10 * i + j for j in range(3)] for i in range(30)]


def test_a_failed_task_reaches_the_caller_and_the_rest_never_start():
    started = []

    def task(item):
        started.append(item)
        return 1 / item

    with pytest.raises(ZeroDivisionError):
        threads.run(task, range(10_000))
    assert len(started) <= 4 * threads.workers()


def test_a_watcher_stops_tasks_that_are_already_running():
    running, finished = threading.Event(), []

    def task(item):
        running.set()
        for _ in range(3000):
            time.sleep(0.01)
            progress.report(0.5)
        finished.append(item)

    def stop(fraction, label):
        if running.is_set():
            raise KeyboardInterrupt

    with progress.watch(stop), pytest.raises(KeyboardInterrupt):
        threads.run(task, range(2))
    assert finished == []


def test_a_caller_does_not_wait_for_the_tasks_of_another():
    running, released = threading.Event(), threading.Event()

    def occupy(_):
        running.set()
        return released.wait(30)

    with ThreadPoolExecutor(1) as other:
        occupying = other.submit(threads.run, occupy, range(2 * threads.workers()))
        assert running.wait(30)
        assert threads.run(abs, [-1, -2, -3]) == [1, 2, 3]
        released.set()
        assert all(occupying.result())


def test_a_watcher_that_waits_holds_the_tasks_still():
    steps, while_waiting = [], []

    def task(item):
        while not while_waiting:
            steps.append(item)
            time.sleep(0.001)
            progress.report(0.5)

    def pause(fraction, label):
        if steps and not while_waiting:
            before = len(steps)
            time.sleep(0.1)
            while_waiting.append(len(steps) - before)

    with progress.watch(pause):
        threads.run(task, range(2))
    assert while_waiting[0] <= 2  # Each may have been about to take one.
