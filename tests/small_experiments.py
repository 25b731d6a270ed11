"""Small experiments, for tests of what is around them. As a script, it is `streamlit` with them."""

import sys
from pathlib import Path

import pytest

SIZES = {
    "architectures.signals.NETWORKS": 3,
    "double_descent.curves.TRIALS": (2, 2),
    "feature_learning.line.FIRST_STEPS": 20,
    "feature_learning.line.MOST_STEPS": 300,
    "feature_learning.payoff.MOST_STEPS": 10,
    "feature_learning.payoff.TRIALS": 2,
    "feature_learning.transfer.RUNS": 2,
    "feature_learning.transfer.STEPS": 5,
    "finite_width.sampling.RUNS": 2,
    "finite_width.view.WIDTHS": (1,),
    "generalisation.learning.FIRST_TRIALS": 2,
    "generalisation.learning.TRIALS": 2,
    "generalisation.spectrum.BUDGET": 0,
    "generalisation.spectrum.FEWEST": 2,
}


def shrink(monkeypatch):
    for name, size in SIZES.items():
        monkeypatch.setattr(f"pages.{name}", size)


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])
    from nngp_dashboard.hosts import private

    shrink(pytest.MonkeyPatch())
    private.run_command(sys.argv[1:])
