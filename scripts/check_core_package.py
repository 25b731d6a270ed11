"""Install the library alone, in both ways, and use it: `python -m scripts.check_core_package`.

One is a wheel built from the source distribution; the other is a git URL of the last commit.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
_PROGRAM = """
import importlib.metadata, importlib.util, pathlib, sys
import nngp_core, nngp_core.bayes, nngp_core.experiments, nngp_core.spectrum, nngp_core.stability
import nngp_core.tagi, nngp_core.training

files = importlib.metadata.files("nngp-core")
assert pathlib.Path(nngp_core.__file__).is_relative_to(sys.prefix)
assert importlib.metadata.version("nngp-core") == nngp_core.__version__
assert {"LICENSE", "py.typed"} <= {file.name for file in files}
assert not [file for file in files if file.suffix in (".nbi", ".nbc")]
for name in ("streamlit", "plotly", "pandas", "sklearn", "nngp_dashboard", "nngp_tables"):
    assert importlib.util.find_spec(name) is None, name
assert round(nngp_core.Network().kernel([0.3]).item(), 12) == 0.42
for statement, extra in [
    ("import nngp_core.estimators", "sklearn"),
    ("from nngp_core.tagi import TAGIRegressor", "sklearn"),
    ("from nngp_core.torch import from_torch", "torch"),
]:
    try:
        exec(statement)
    except ImportError as error:
        assert f"extra '{extra}'" in str(error), error
    else:
        raise AssertionError(statement)
"""


def check(folder: Path, name: str, source: str | Path) -> None:
    """Install from `source` into a new environment, and run the program there."""
    environment, pins = folder / name, ROOT / "requirements.txt"
    for command in (
        ["uv", "venv", "--quiet", "--python", sys.executable, environment],
        ["uv", "pip", "install", "--quiet", "--python", environment, "--constraint", pins, source],
        [environment / "bin" / "python", "-c", _PROGRAM],
    ):
        subprocess.run(command, cwd=folder, check=True)
    print(f"ok: the library alone, from a {name}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build = ["uv", "build", "--quiet", "--out-dir", folder, ROOT / "packaging" / "core"]
        subprocess.run(build, check=True)
        check(folder, "wheel", *folder.glob("*.whl"))
        check(folder, "repository", f"git+{ROOT.as_uri()}#subdirectory=packaging/core")


if __name__ == "__main__":
    main()
