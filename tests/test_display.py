"""What a notebook shows of our objects, and what `help` says of every public name."""

import importlib
import inspect
from pkgutil import iter_modules

import numpy as np
import pandas as pd

import nngp_core
from nngp_core import GaussianProcess, Network, PiecewiseLinear
from nngp_core.layers import Dense, Residual, Sequential
from nngp_tables import TableModel


def test_a_deep_network_shows_its_block_once():
    shown = Network(50, "tanh")._repr_html_()
    assert "1 to 100, 50 times" in shown
    assert shown.count("Dense(") == 2
    assert "2 to 4, 3 times" in Sequential(Dense(), *[Residual(Dense())] * 3)._repr_html_()


def test_a_posterior_shows_its_data_and_its_evidence():
    own = PiecewiseLinear([0, 1], [0, 1])
    posterior = GaussianProcess(Network(1, own).kernel).condition([-1, 0, 1], [1, 0, 1])
    shown = posterior._repr_html_()
    assert "3, each of shape (1,)" in shown
    assert f"{posterior.log_evidence:.6g}" in shown


def test_a_table_model_shows_its_columns_as_text():
    x = np.linspace(0, 6, 30)
    shown = TableModel.fit(pd.DataFrame({"<img>": x, "<i>y": np.sin(x)}), "<i>y")._repr_html_()
    assert "&lt;img&gt;" in shown
    assert "100%" in shown
    assert "<img>" not in shown
    assert "<i>" not in shown


def test_every_public_name_has_a_docstring_of_its_own():
    parts = [m.name for m in iter_modules(nngp_core.__path__, "nngp_core.") if "._" not in m.name]
    named = {"net.kernel": Network().kernel}
    for module in map(importlib.import_module, ["nngp_core", "nngp_tables", *parts]):
        for name in {*module.__all__} & {*vars(module)}:
            if inspect.isfunction(value := vars(module)[name]) or inspect.isclass(value):
                named[name] = value
            ours = (b for b in getattr(value, "__mro__", ()) if b.__module__.startswith("nngp"))
            for key, member in (item for base in ours for item in vars(base).items()):
                if key[0] != "_" and (inspect.isfunction(member) or isinstance(member, property)):
                    named[f"{name}.{key}"] = getattr(value, key)
    assert len(named) > 200
    # A dataclass without a docstring is given its signature.
    bare = [n for n, v in named.items() if (inspect.getdoc(v) or f"{n}(").startswith(f"{n}(")]
    assert bare == []
