"""What programs and links may rely on is listed in `public_names.txt`.

A name leaves it only where users gain, with the upgrade step in `CHANGELOG.md`.
"""

import dataclasses
import importlib
import inspect
import pkgutil
from importlib.util import find_spec
from pathlib import Path

import typer

import nngp_core
from nngp_core import GaussianProcess, Network
from nngp_core.bayes import finite_posterior
from nngp_core.estimators import NNGPClassifier, NNGPRegressor
from nngp_core.solvers import ConjugateGradients
from nngp_dashboard.command import cli
from nngp_dashboard.page.controls import Choice
from pages import PAGES

LISTED = Path(__file__).with_name("public_names.txt")
NEEDS_TORCH = () if find_spec("torch") else ("nngp_core.torch.from_torch",)
# Other classes are results, which callers read but never construct.
CONSTRUCTED = {
    *("ConvNetwork", "Network", "PiecewiseLinear", "SmoothActivation"),
    *nngp_core.layers.__all__,
    "Trainer",
    *("Cholesky", "ConjugateGradients", "GaussianProcess", "RBF"),
    *("GaussianLayer", "GaussianNetwork", "TAGIRegressor"),
    *("Hints", "NetworkKernel", "NNGPClassifier", "NNGPRegressor"),
}


def arguments(name, function):
    yield name
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name != "self":
            place = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else position
            default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
            yield f"{name}({place}: {parameter.name}{default})"


def members(name, cls):
    yield name
    if dataclasses.is_dataclass(cls):
        yield from (f"{name}.{f.name}" for f in dataclasses.fields(cls) if f.name[0] != "_")
    for base in cls.__mro__:
        for member, value in vars(base).items() if base.__module__.startswith("nngp") else ():
            # scikit-learn adds a set_…_request to each estimator.
            if member[0] != "_" and not member.endswith("_request"):
                label = f"{name}.{member}"
                yield from arguments(label, value) if inspect.isfunction(value) else [label]
    if cls.__name__ in CONSTRUCTED:
        yield from arguments(name, cls)


def library():
    found = [module.name for module in pkgutil.iter_modules(nngp_core.__path__, "nngp_core.")]
    for path in ["nngp_core", "nngp_tables", *(path for path in found if "._" not in path)]:
        module = importlib.import_module(path)
        for export in module.__all__:
            if (name := f"{path}.{export}") in NEEDS_TORCH:
                continue
            value = getattr(module, export)
            if inspect.isclass(value):
                yield from members(name, value)
            else:
                yield from arguments(name, value) if inspect.isfunction(value) else [name]


def attributes():
    """Yield what only an instance shows."""
    x, y = [[0.0], [1.0], [2.0], [3.0]], [0, 0, 1, 1]
    post = GaussianProcess(Network().kernel).condition(x, y, solver=ConjugateGradients())
    instances = {
        "Posterior": post,
        "Posterior.convergence": post.convergence,
        "Posterior.leave_one_out()": post.leave_one_out([0]),
        "bayes.FinitePosterior": finite_posterior(Network(), x, y, 1.0, rng=0, runs=4),
        "estimators.NNGPClassifier": NNGPClassifier().fit(x, y),
        "estimators.NNGPRegressor": NNGPRegressor().fit(x, y),
    }
    for name, instance in instances.items():
        yield from (f"nngp_core.{name}.{key}" for key in vars(instance) if key[0] != "_")
    yield from (f"nngp_core.activation({name!r})" for name in nngp_core.ACTIVATIONS)


def links():
    for page in PAGES:
        for name, control in page.lesson.all_controls.items():
            yield f"/{page.url}?{name}"
            if isinstance(control, Choice) and name != "activation":
                yield from (f"/{page.url}?{name}={option}" for option in control.options)


def flags():
    main = typer.main.get_command(cli.app)
    for name, command in [("nngp", main), *((f"nngp {k}", c) for k, c in main.commands.items())]:
        yield from (f"{name} {flag}" for option in command.params for flag in option.opts)


def public():
    return {*library(), *attributes(), *links(), *flags()}


def test_nothing_is_lost_and_nothing_is_public_by_accident():
    listed, found = set(LISTED.read_text("utf-8").splitlines()), public()
    listed = {name for name in listed if not name.startswith(NEEDS_TORCH)}
    assert listed - found == set(), "a released name needs an upgrade step before it goes"
    assert found - listed == set(), f"if these are meant to be public, add them to {LISTED.name}"
