import os
from collections import defaultdict

# The tests run in two processes, whose spinning BLAS threads would slow each other down manyfold.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_addoption(parser):
    parser.addoption("--cases", type=int, help="run at most so many cases of each test function")


def pytest_collection_modifyitems(config, items):
    if most := config.getoption("cases"):
        by_function = defaultdict(list)
        for item in items:
            by_function[item.path, item.originalname].append(item)
        spread = (cases[:: -(-len(cases) // most)] for cases in by_function.values())
        items[:] = [item for cases in spread for item in cases]
    # The longest file goes first, or one process would be left with it at the end.
    items.sort(key=lambda item: item.path.name != "test_pages.py")
