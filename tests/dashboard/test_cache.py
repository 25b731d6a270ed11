import numpy as np

from nngp_dashboard.cache import cached


def test_large_arrays_that_differ_in_one_entry_give_different_results():
    total = cached()(np.sum)
    first = np.zeros(2_000_000)
    second = first.copy()
    second[1_234_567] = 1
    assert (total(first), total(second)) == (0, 1)


def test_arrays_with_the_same_bytes_differ_by_shape_and_type():
    describe = cached()(lambda array: (array.shape, array.dtype))
    arrays = [np.zeros((2, 3)), np.zeros((3, 2)), np.zeros((2, 3), dtype=np.int64)]
    assert len({describe(array) for array in arrays}) == 3


def test_only_the_most_recently_used_results_are_kept():
    computed = []
    remember = cached(entries=2)(computed.append)
    for argument in "abacab":
        remember(argument)
    assert computed == list("abcb")
