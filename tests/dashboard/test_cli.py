import subprocess
import sys
import threading
from importlib.metadata import version

import pytest
from typer.testing import CliRunner

from nngp_dashboard.command.cli import app
from nngp_dashboard.hosts import startup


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


@pytest.mark.parametrize("headless", [False, True])
def test_the_browser_is_opened_unless_there_is_no_screen(monkeypatch, headless):
    options = {"address": "0.0.0.0", "port": 9000, "baseUrlPath": "", "headless": headless}
    monkeypatch.setattr(startup.st, "get_option", lambda name: options[name.partition(".")[2]])
    monkeypatch.setattr(threading.Thread, "start", threading.Thread.run)
    monkeypatch.setattr("webbrowser.open", (opened := []).append)
    startup._announce()
    assert opened == ([] if headless else ["http://localhost:9000/"])
