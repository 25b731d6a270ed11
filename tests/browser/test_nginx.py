"""`nngp --processes` with few open files, an old nginx, and a closed terminal."""

import os
import shutil
import signal
import socket
import sys
from contextlib import ExitStack
from http.client import HTTPConnection

import psutil
import pytest

from scripts import driver
from scripts.check_container import run_options

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="nginx serves only on Unix")
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
# As version 1.18 behaves.
WITHOUT_E = """#!/bin/sh
case " $* " in
    *" -e "*) echo 'nginx: invalid option: "e"' >&2; exit 1 ;;
    " -h ") {nginx} -h 2>&1 | grep -v -e "-e filename" >&2; exit ;;
esac
exec {nginx} "$@"
"""
AS_ON_MACOS = """
import resource, signal
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests themselves may run under nohup.
resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
from nngp_dashboard.command.cli import app
app()
"""
UPGRADE = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}


def test_a_class_gets_in_long_links_open_and_a_hangup_frees_the_port(tmp_path, require):
    old = tmp_path / "nginx"
    old.write_text(WITHOUT_E.format(nginx=require(NGINX, "nginx")))
    old.chmod(0o755)
    port, others = driver.free_port(), set(psutil.Process().children())
    command = [sys.executable, "-c", AS_ON_MACOS, f"--port={port}", "--processes=2"]
    path = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}

    def status(link, headers):
        held.callback((connection := HTTPConnection("127.0.0.1", port, timeout=90)).close)
        connection.request("GET", link, headers=headers)
        return held.enter_context(connection.getresponse()).status

    with driver.running(command, f"http://127.0.0.1:{port}", path), ExitStack() as held:
        released = "/playground?pin=erased%3D" + "-1.23%253A-1.23%252C" * 700
        assert status(released, {"Referer": released}) == 200

        socket_ = UPGRADE | {"Sec-WebSocket-Key": "A" * 22 + "=="}
        assert {status("/assets/moves", socket_) for _ in range(200)} == {101}
        held.close()

        (leader,) = set(psutil.Process().children()) - others
        family = leader.children(recursive=True)
        leader.send_signal(signal.SIGHUP)
        try:
            assert psutil.wait_procs([leader, *family], timeout=60)[1] == []
        finally:
            for process in filter(psutil.Process.is_running, family):
                process.kill()
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port))


def test_the_container_is_checked_with_all_that_compose_asks_for():
    options = {*run_options({"PORT": "1234"})}
    assert {"--publish=127.0.0.1:1234:8501", "--read-only=true", "--cap-drop=ALL"} < options
    assert {"--env=NNGP_PROCESSES=2", "--env=STREAMLIT_SERVER_BASE_URL_PATH="} < options
