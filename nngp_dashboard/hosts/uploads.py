"""An upload that lasts for as long as the browser's tab does.

The server forgets a tab that has been away for `tab_memory.GRACE`, as a sleeping laptop is. So
`uploads.js` keeps the file, and what was chosen for it, and hands both to the tab's next session.
"""

import streamlit as st

from nngp_dashboard.hosts import assets, tab_memory
from nngp_dashboard.hosts.tab_memory import Upload

_keeper = st.components.v2.component(
    "nngp_upload",
    js=f"""
const keeper = import(new URL("{assets.STATIC}/hosts/uploads.js", document.baseURI));
export default async (part) => (await keeper).default(part);
""",
    isolate_styles=False,
)


def key(upload: Upload) -> str:
    """Return how the key of a widget must begin, for its value to come back with the file."""
    return f"upload/{upload.checksum}"


def offer(slot: str, label: str, promise: str, is_needed: bool = True) -> Upload | None:
    """Draw an uploader, and return a file that has just come; it is then in the tab's `slot`.

    The widget is emptied at once: it would drop its file on a look at another view or page. A file
    that the server has lost is sent again when it `is_needed`.
    """
    memory, state = tab_memory.mine(), st.session_state
    widget = f"{slot}/{state.get(f'{slot}/count', 0)}"
    held: Upload | None = memory.get(slot)
    with st.container(key=f"upload-{slot}", gap="xsmall"):
        file = st.file_uploader(label, key=widget, help=promise)
        told = {
            "slot": slot,
            "memory": memory.identity,
            "held": bool(held or file),
            "needed": is_needed,
            "megabytes": st.get_option("server.maxUploadSize"),
            "choices": _choices(held, state.to_dict()) if held else None,
        }
        kept = _keeper(key=f"keeper-{slot}", data=told, on_choices_change=lambda: None)
    if not file:
        return None
    state[f"{slot}/count"] = state.get(f"{slot}/count", 0) + 1
    del state[widget]
    upload = memory.take(slot, file)
    for name, value in _choices(upload, kept.get("choices") or {}).items():
        state.setdefault(name, value)
    return upload


def _choices(upload: Upload, values: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if name.startswith(key(upload))}
