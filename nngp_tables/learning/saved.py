"""A fitted model as a file: a zip archive of `model.json` and the NumPy arrays that it names.

It is data alone, so opening one runs nothing. Every later release must open each version.
"""

import io
import json
import zipfile
import zlib
from dataclasses import asdict
from typing import Any

import numpy as np

from nngp_core import Refusal
from nngp_core.estimators import NNGPClassifier, NNGPRegressor
from nngp_tables import limits
from nngp_tables.learning import encoding
from nngp_tables.learning.encoding import Categorical, Feature, Measured
from nngp_tables.learning.gaps import Donors
from nngp_tables.learning.model import Model
from nngp_tables.messages import TableError, quote
from nngp_tables.reading import Form

FORMAT, VERSION = "nngp-table-model", 2
_INDEX, _ARRAY = "model.json", "$array"
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, EOFError, RuntimeError, zlib.error)


def dump(model: Model) -> bytes:
    """Return the file's content."""
    document = {
        "format": FORMAT,
        "version": VERSION,
        "target": asdict(model.target),
        "label_type": model.label_type,
        "features": [asdict(feature) for feature in model.features],
        "rows": model.rows,
        "donors": model.donors.rows,
        "estimator": model.estimator.to_dict(),
    }
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:

        def store(value: np.ndarray[Any, Any] | np.generic) -> object:
            if isinstance(value, np.generic):
                return value.item()
            with archive.open(
                name := f"{len(archive.namelist())}.npy", "w", force_zip64=True
            ) as file:
                np.save(file, value, allow_pickle=False)
            return {_ARRAY: name}

        index = json.dumps(document, default=store, ensure_ascii=False, indent=1)
        with archive.open(_INDEX, "w") as file:
            file.write(index.encode())
    return content.getvalue()


def load(data: bytes, filename: str) -> Model:
    """Return the model in a file's content; `filename` is only for messages."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _model(_document(archive))
    except Refusal as error:
        raise TableError(f"{quote(filename)}: {error}") from error
    except (zipfile.BadZipFile, *_DAMAGE) as error:
        raise TableError(f"{quote(filename)} is not a saved model, or it is damaged") from error


def _document(archive: zipfile.ZipFile) -> Any:
    size = sum(part.file_size for part in archive.infolist())
    limits.require_memory(2 * size, "opening it", "use a larger machine")

    def fetch(entry: dict[str, Any]) -> object:
        if entry.keys() != {_ARRAY}:
            return entry
        return np.load(io.BytesIO(archive.read(entry[_ARRAY])), allow_pickle=False)

    document = json.loads(archive.read(_INDEX), object_hook=fetch)
    if document["format"] != FORMAT:
        raise ValueError(document["format"])
    if document["version"] > VERSION:
        raise TableError(
            f"it has version {document['version']} of the format, and this release reads up to "
            f"{VERSION}; upgrade nngp-explorer"
        )
    return document


def _model(document: Any) -> Model:
    target = Form(**document["target"])
    features = [_feature(**entry) for entry in document["features"]]
    kind = NNGPClassifier if target.kind == "text" else NNGPRegressor
    estimator = kind.from_dict(document["estimator"])
    donors = Donors(document["donors"], encoding.continuous(features))
    if not len(donors.continuous) == donors.rows.shape[1] == estimator.n_features_in_:
        raise ValueError("the parts do not fit together")
    return Model(target, features, donors, estimator, document["rows"], document["label_type"])


def _feature(form: dict[str, Any], **fields: Any) -> Feature:
    if form["kind"] != "text":
        return Measured(Form(**form), **fields)
    # Version 1 did not say, and did not allow for them.
    return Categorical(Form(**form), **{"allows_for_new": False, **fields})
