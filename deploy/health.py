"""The container's health check: fail unless the server answers at its port and base path."""

import os
from urllib.request import ProxyHandler, build_opener

port, base = os.environ["STREAMLIT_SERVER_PORT"], os.environ["STREAMLIT_SERVER_BASE_URL_PATH"]
path = f"{base.strip('/')}/_stcore/health".lstrip("/")
build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/{path}", timeout=8).close()
