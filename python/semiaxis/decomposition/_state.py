"""An estimator's state as plain, versioned data, for both pickles and files.

docs/storage.md describes it. It names no private class, so those are free to change.
"""

import os
from collections.abc import Container
from typing import IO, Any, TypeAlias

from .._format import FORMAT, require_known_format
from ..linalg._scatter import Scatter
from ..linalg._stream import Stream
from ._fitted import Exact

File: TypeAlias = str | os.PathLike[str] | IO[bytes]

# The type of each field or, for an array, its axes: k components, d features, r rows.
Layout: TypeAlias = dict[str, type | str]
_SHARED: Layout = {
    "components_": "kd",
    "explained_variance_": "k",
    "explained_variance_ratio_": "k",
    "singular_values_": "k",
    "n_components_": int,
    "n_features_in_": int,
    "n_iter_": int,
    "solver_": str,
}
_CENTRED: Layout = _SHARED | {
    "mean_": "d",
    "scale_": "d",
    "noise_variance_": "",
    "exact.mean_low": "d",
    "exact.deviations": "d",
    "exact.scale": "d",
    "exact.spreads": "k",
    "exact.noise": float,
    "exact.samples": float,
}
_STREAM: Layout = {
    "var_": "d",
    "n_samples_seen_": float,
    "batch_size_": int,
    "stream.mean": "d",
    "stream.mean_low": "d",
    "stream.exponents": "d",
    "stream.products": "d",
    "stream.rounding": float,
    "stream.weight": float,
    "stream.pair_weight": float,
    "stream.factor": "rd",
    "stream.rows": int,
    "stream.repeated": int,
    "stream.single": bool,
}
LAYOUTS: dict[str, Layout] = {
    "TruncatedSVD": _SHARED,
    "PCA": _CENTRED | {"n_samples_": int},
    "IncrementalPCA": _CENTRED | _STREAM,
}
OPTIONAL = ("scale_", "exact.scale", "stream.exponents")  # These may be None.
_FITTED = {name for layout in LAYOUTS.values() for name in layout} | {"feature_names_in_"}
_COUNTS = ("rows", "repeated", "single")


def _flattened(prefix: str, fields: dict[str, Any]) -> dict[str, Any]:
    return {f"{prefix}.{name}": value for name, value in fields.items()}


def pack(attributes: dict[str, Any], parameters: Container[str]) -> dict[str, Any]:
    rest = dict(attributes)
    rest.pop("_pending", None)
    if (exact := rest.pop("_exact", None)) is not None:
        rest |= _flattened("exact", exact._asdict())
    if (stream := rest.pop("_stream", None)) is not None:
        counts = {name: getattr(stream, name) for name in _COUNTS}
        rest |= _flattened(
            "stream", stream.scatter._asdict() | counts | {"factor": stream.factor()}
        )
    return {
        "format": FORMAT,
        "parameters": {name: rest.pop(name) for name in list(rest) if name in parameters},
        "fitted": {name: rest.pop(name) for name in list(rest) if name in _FITTED},
        "output": rest.pop("_sklearn_output_config", {}).get("transform"),
        "requests": rest.pop("_weight_requests", {}),
        "other": rest,
    }


def unpack(state: dict[str, Any]) -> dict[str, Any]:
    require_known_format(state["format"], "the pickle")
    fitted = state["fitted"]
    attributes = state["other"] | state["parameters"]
    attributes |= {name: value for name, value in fitted.items() if "." not in name}
    if state["output"] is not None:
        attributes["_sklearn_output_config"] = {"transform": state["output"]}
    if state["requests"]:
        attributes["_weight_requests"] = state["requests"]
    if "exact.spreads" in fitted:
        attributes["_exact"] = Exact(*(fitted[f"exact.{name}"] for name in Exact._fields))
    if "stream.factor" in fitted:
        scatter = Scatter(*(fitted[f"stream.{name}"] for name in Scatter._fields))
        rows, repeated, single = (fitted[f"stream.{name}"] for name in _COUNTS)
        levels = ((), (fitted["stream.factor"],))
        attributes["_stream"] = Stream(scatter, rows, repeated, single, None, levels)
    return dict(attributes)
