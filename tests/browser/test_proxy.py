"""The documented nginx configuration, in front of a server with its protections on."""

import shutil
import time
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from nngp_dashboard.hosts.nginx import command_for
from scripts import driver
from scripts.socket_visitor import seat

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
LOCATION = Path(__file__).parents[2] / "deploy" / "nginx.conf"
# One process, which a kill ends, and no file outside its own folder.
AROUND = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; {location} }}
}}
"""


@pytest.fixture(scope="module")
def proxy(tmp_path_factory, address, require):
    folder, port = tmp_path_factory.mktemp("nginx"), driver.free_port()
    location = LOCATION.read_text().replace("http://127.0.0.1:8501", address.removesuffix("/nngp"))
    (folder / "nginx.conf").write_text(AROUND.format(port=port, location=location))
    command = command_for(require(NGINX, "nginx"), folder)
    with driver.running(command, outside := f"http://127.0.0.1:{port}/nngp"):
        yield outside


def test_a_deep_link_its_figures_and_the_way_to_the_next_page(arrive, proxy):
    visitor = arrive("kernel?depth=3", at=proxy)
    tab = visitor.tab
    assert tab.get_by_label("Hidden layers L, exact value").input_value() == "3"
    before = visitor.figures()
    visitor.slide("depth")
    assert visitor.figures() != before
    tab.mouse.click(*visitor.pixel(0, 0, -2))
    assert visitor.query() == {"depth": "4", "slice": "-2"}

    tab.get_by_role("link", name="Next:").click()
    visitor.settle("regression")
    tab.wait_for_url(f"{proxy}/regression?depth=4")

    assert tab.request.get(f"{proxy}?depth=5").url == f"{proxy}/?depth=5"


def test_plotly_is_fetched_once_and_before_streamlit_has_started(arrive, proxy):
    fetched = arrive("kernel", at=proxy).tab.evaluate(
        "performance.getEntriesByType('resource').map(({ name }) => name.split('/').pop())"
    )
    assert fetched.count("plotly.js") == 1
    assert fetched.index("plotly.js") < fetched.index("health")


def test_an_upload_passes_with_its_token_and_not_without(arrive, proxy):
    tab = arrive("data?table=own", at=proxy).tab
    # More than the megabyte at which nginx would stop by default.
    rows = "".join(f"{row},{'a remark ' * 20},{row % 97}\n" for row in range(7000))
    file = {"name": "big.csv", "mimeType": "text/csv", "buffer": f"x,note,y\n{rows}".encode()}
    with tab.expect_response("**/upload_file/**") as upload:
        tab.get_by_test_id("stSidebar").locator("input[type=file]").set_input_files(file)
    expect(tab.get_by_test_id("stMain")).to_contain_text("7,000 rows", timeout=60_000)
    assert upload.value.url.startswith(proxy)

    refused = tab.request.put(upload.value.url, multipart={"file": file | {"buffer": b"x\n1"}})
    assert (refused.status, "XSRF" in refused.text()) == (403, True)


def test_a_visitor_keeps_to_one_of_several_processes_and_outlives_it(browser, require):
    def process_of(visitor):
        cookies = visitor.tab.context.cookies()
        return next(int(one["value"]) for one in cookies if one["name"].startswith("nngp_process"))

    def kill(port):
        children = psutil.Process().children(recursive=True)
        next(child for child in children if f"--server.port={port}" in child.cmdline()).kill()

    require(NGINX, "nginx")
    with driver.servers(2) as address:
        visitor = driver.Visitor(browser, address)
        visitor.open("kernel?depth=3")
        first = process_of(visitor)
        visitor.slide("depth")
        picture = visitor.figures()
        assert (visitor.query(), process_of(visitor), visitor.faults) == ({"depth": "4"}, first, [])

        # An open tab waits for the new process. A reload does not.
        kill(first)
        visitor.slide("depth")
        assert (visitor.query(), process_of(visitor)) == ({"depth": "5"}, first)
        assert visitor.figures() != picture
        picture = visitor.figures()
        kill(first)
        visitor.reload()
        assert visitor.figures() == picture
        assert process_of(visitor) != first
        visitor.tab.close()

        # Its place is taken, and newcomers are seated there again.
        patience = time.monotonic() + 60
        while not seat(address).endswith(f"={first}"):
            assert time.monotonic() < patience
            time.sleep(0.1)
