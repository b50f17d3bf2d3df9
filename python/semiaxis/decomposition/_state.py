"""An estimator's state as plain, versioned data, for both pickles and files.

docs/storage.md describes it. It names no private class, so those are free to change.
"""

import os
from typing import IO, Any

import numpy as np

from .._format import FORMAT, require_known_format
from ..linalg._scatter import Scatter
from ..linalg._stream import Stream
from ._fitted import Exact

type File = str | os.PathLike[str] | IO[bytes]

# The type of each field or, for an array, its axes: k components, d features, r rows.
type Layout = dict[str, type | str]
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
    "exact.refined": bool,
}
_STREAM: Layout = {
    "var_": "d",
    "n_samples_seen_": float,
    "batch_size_": int,
    "error_bound_": float,
    "stream.mean": "d",
    "stream.mean_low": "d",
    "stream.exponents": "d",
    "stream.products": "d",
    "stream.rounding": float,
    "stream.weight": float,
    "stream.pair_weight": float,
    "stream.factor": "rd",
    "stream.rows": int,
    "stream.counted": bool,
    "stream.single": bool,
    "stream.coarse": bool,
    "stream.cut": float,
    "stream.grain": "d",
}
LAYOUTS: dict[str, Layout] = {
    "TruncatedSVD": _SHARED,
    "PCA": _CENTRED | {"n_samples_": int},
    "IncrementalPCA": _CENTRED | _STREAM,
}
OPTIONAL = ("scale_", "exact.scale", "stream.exponents", "stream.grain")  # These may be None.
VERSION = "semiaxis.format"
_FIELDS = ("rows", "counted", "single", "coarse", "cut", "grain")


def missing_fields(version: int) -> dict[str, Any]:
    """Those that a stream of an older format lacks, with the values that they would have had."""
    added = {"error_bound_": 0.0, "stream.coarse": False, "stream.cut": 0.0, "stream.grain": None}
    return added if version < 2 else {}


def pack(attributes: dict[str, Any]) -> dict[str, Any]:
    """The attributes, with the fields of the private ones spread out."""
    state: dict[str, Any] = attributes | {VERSION: FORMAT}
    state.pop("_pending", None)
    if (exact := state.pop("_exact", None)) is not None:
        exact = exact.beside(np.ravel(state["mean_"]))
        state |= {f"exact.{name}": getattr(exact, name) for name in Exact._fields[1:]}
    if (stream := state.pop("_stream", None)) is not None:
        fields = stream.scatter._asdict() | {name: getattr(stream, name) for name in _FIELDS}
        fields["factor"] = stream.factor()
        state |= {f"stream.{name}": value for name, value in fields.items()}
    return state


def unpack(state: dict[str, Any]) -> dict[str, Any]:
    """A subclass may pass its plain attributes instead."""
    state = dict(state)
    version = state.pop(VERSION, FORMAT)
    require_known_format(version, "the pickle")
    if "exact.spreads" in state:
        parts = (state.pop(f"exact.{name}") for name in Exact._fields[1:])
        state["_exact"] = Exact(np.ravel(state["mean_"]).tobytes(), *parts)
    if "stream.factor" in state:
        state = missing_fields(version) | state
        scatter = Scatter(*(state.pop(f"stream.{name}") for name in Scatter._fields))
        fields = {name: state.pop(f"stream.{name}") for name in _FIELDS}
        state["_stream"] = Stream(scatter, levels=((), (state.pop("stream.factor"),)), **fields)
    return state
