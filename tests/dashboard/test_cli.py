import subprocess
import sys
from importlib.metadata import version

import pytest
from typer.testing import CliRunner

from nngp_dashboard.command.cli import app


def test_version():
    assert CliRunner().invoke(app, ["--version"]).output == f"nngp {version('nngp-explorer')}\n"


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ([], ["--server.address=127.0.0.1"]),
        (["--port", "9000", "--address", "::1"], ["--server.address=::1", "--server.port=9000"]),
    ],
)
def test_the_dashboard_is_served_on_loopback_unless_asked(monkeypatch, arguments, options):
    calls = []
    monkeypatch.setattr("streamlit.web.cli.main", lambda words, **_: calls.append(words))
    assert CliRunner().invoke(app, arguments).exit_code == 0
    ((_, router, *given),) = calls
    assert router.endswith("app.py")
    assert given == options


def test_the_command_starts_without_the_slow_imports():
    slow = "{'streamlit', 'pandas', 'sklearn', 'numba'}"
    code = f"import sys, nngp_dashboard.command.cli; sys.exit(bool({slow} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
