"""Which pages may open our socket: those that Streamlit's settings let open its own."""

from urllib.parse import urlsplit

import streamlit as st

from nngp_dashboard.hosts import private

_THIS_MACHINE = ("localhost", "127.0.0.1", "0.0.0.0")


def allowed(origin: str | None, host: str | None) -> bool:
    """Return whether a request with these two headers is welcome. Only browsers send an Origin.

    Streamlit also admits the machine's outside address, which it asks the internet for while every
    visitor waits. Here a page at that address passes as any other does, by matching the Host.
    """
    if not private.is_host_allowed(host):
        return False
    if origin is None or not st.get_option("server.enableCORS"):
        return True
    named = [*st.get_option("server.corsAllowedOrigins"), st.get_option("browser.serverAddress")]
    try:
        trusted = {urlsplit(name if "//" in name else f"//{name}").hostname for name in named}
        page = urlsplit(origin)
    except ValueError:
        return False
    return page.netloc == host or page.hostname in {*_THIS_MACHINE, *trusted} - {None}
