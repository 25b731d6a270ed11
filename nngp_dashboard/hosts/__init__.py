"""Streamlit, Starlette and nginx: they carry what `live` plays, and are known only here."""

from pathlib import Path

#: Names how many servers share this machine's memory.
PROCESSES_VARIABLE = "NNGP_PROCESSES"

_PACKAGE = Path(__file__).parents[1]
#: Holds `app.py`, the pages and the theme: in a wheel, or in a checkout.
SITE = _PACKAGE / "site" if (_PACKAGE / "site").exists() else _PACKAGE.parent
