"""Say which extra to install when an optional dependency is missing."""

from importlib.util import find_spec

#: For each extra, what it is called and the modules that it brings.
_EXTRAS = {"sklearn": ("scikit-learn", ("sklearn", "narwhals")), "torch": ("PyTorch", ("torch",))}


def require(extra: str) -> None:
    """Raise a `ModuleNotFoundError` unless the modules of this extra are installed."""
    title, modules = _EXTRAS[extra]
    if missing := [module for module in modules if find_spec(module) is None]:
        packages = " ".join({"sklearn": "scikit-learn"}.get(module, module) for module in missing)
        raise ModuleNotFoundError(
            f"this part of nngp_core needs {title}, which comes with the extra '{extra}'; "
            f"to add it, run: pip install {packages}",
            name=missing[0],
        )
