"""The dashboard. Serve it with `nngp`, or with `streamlit run app.py`."""

import streamlit as st

from nngp_dashboard.hosts import startup


def main() -> None:
    """Draw the page that the address names."""
    startup.loaded.wait()
    from nngp_dashboard.hosts import streamlit_page
    from pages import COURSE

    streamlit_page.draw(COURSE)


# As a plain script, a deep link to a cold server would run the page without this router.
app = st.App(main, routes=startup.ROUTES, middleware=startup.MIDDLEWARE, lifespan=startup.lifespan)
