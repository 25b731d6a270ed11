import numpy as np
import pytest

from nngp_core import Network, progress


def fractions(work):
    seen = []
    with progress.watch(lambda fraction, label: seen.append(round(fraction, 6))):
        work()
    return seen


def count_to(n):
    for _ in progress.steps(range(n)):
        pass


def test_a_loop_shares_its_part_by_cost_and_inner_work_subdivides_a_pass():
    def work():
        for _ in progress.steps("ab", costs=[1, 4]):
            count_to(2)

    assert sorted(set(fractions(work))) == [0, 0.1, 0.2, 0.6, 1]


def test_several_jobs_in_one_pass_never_take_the_fraction_back():
    def work():
        for _ in progress.steps(range(3)):
            count_to(2)
            count_to(5)

    assert (seen := fractions(work)) == sorted(seen)


def test_work_set_aside_is_heard_but_holds_still():
    def work():
        progress.report(0.4)
        progress.aside(count_to)(3)

    assert fractions(work) == [0.4] * 5


@pytest.mark.parametrize("leave", ["break", "raise"])
def test_a_loop_that_is_left_early_gives_the_part_back(leave):
    def loop():
        for _ in progress.steps(range(10)):
            if leave == "raise":
                raise InterruptedError
            break

    def work():
        try:
            loop()
        except InterruptedError:
            progress.report(0.5)
        progress.report(0.5)

    assert set(fractions(work)) == {0, 0.5}


def test_a_loop_that_outlives_its_watcher_does_not_bring_it_back():
    seen = []
    with progress.watch(lambda *report: seen.append(report)):
        next(kept := progress.steps(range(3)))
    kept.close()
    count_to(2)
    assert len(seen) == 1


def test_a_loop_resumed_under_another_watcher_reports_to_that_one():
    loop = progress.steps(range(4))
    assert fractions(lambda: next(loop)) == [0]
    assert fractions(lambda: next(loop)) == [0.25]


def test_a_large_tile_can_be_stopped_every_few_layers():
    x = np.linspace(-1, 1, 512)

    def reports(columns):
        return len(fractions(lambda: Network(20, "erf").kernel(x[:64], x[:columns])))

    # Both are a single tile.
    assert reports(512) >= reports(8) + 5
