"""JSON for the browser."""

import base64
import json

import numpy as np


def encode(content: object) -> str:
    """Return JSON in which numeric arrays take Plotly's binary form."""
    return json.dumps(content, default=_plain, separators=(",", ":"), allow_nan=False)


def _plain(value: object) -> object:
    if not isinstance(value, np.ndarray | np.generic):
        raise TypeError(f"a {type(value).__name__} cannot be sent to the browser")
    if value.ndim == 0 or value.dtype.kind not in "biuf":
        return value.tolist()
    data = base64.b64encode(value.astype("<f8", copy=False).tobytes()).decode()
    return {"dtype": "f8", "bdata": data, "shape": value.shape}
