"""Data frames: anything with ``columns`` and ``__array__``, as in pandas, Polars and Arrow."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._precision import Array
from .arrays import as_array

# Polars joins any of these as NumPy would.
PLAIN_POLARS = {
    "Float32",
    "Float64",
    "Int8",
    "Int16",
    "Int32",
    "Int64",
    "UInt8",
    "UInt16",
    "UInt32",
}


def is_frame(data: object) -> bool:
    kind = type(data)
    return kind is not np.ndarray and hasattr(kind, "columns") and hasattr(kind, "__array__")


def labels_of(frame: Any) -> list[Any]:
    labels = frame.column_names if hasattr(type(frame), "column_names") else frame.columns
    return list(labels.tolist() if hasattr(labels, "tolist") else labels)


def _columns(frame: Any) -> Iterable[Any]:
    if hasattr(type(frame), "iloc"):
        return (column for _, column in frame.items())
    if hasattr(type(frame), "column_names"):
        return list(frame.columns)
    return (frame[label] for label in frame.columns)


def _column_values(column: Any, name: str, missing: bool) -> Array:
    values = as_array(column, name, missing=missing)
    if values.ndim != 1:
        raise ValueError(f"{name} holds several values in each row; give each a column of its own")
    return values


def frame_values(frame: Any, name: str, missing: bool = False) -> Any:
    """An array or a sparse matrix. Converting a whole frame of mixed types would be slow, and some
    libraries would turn dates into numbers.
    """
    types = set(frame.dtypes) if hasattr(type(frame), "iloc") else set()
    if types and all(isinstance(kind, np.dtype) and kind.kind in "fiub" for kind in types):
        return frame.to_numpy(np.result_type(*types))
    if types and all(str(getattr(kind, "fill_value", None)) in ("0", "0.0") for kind in types):
        return frame.sparse.to_coo()
    if (
        hasattr(type(frame), "iter_columns")
        and set() < {kind.__name__ for kind in set(map(type, frame.dtypes))} <= PLAIN_POLARS
    ):
        return frame.to_numpy()
    columns = [
        _column_values(column, f"{name}'s column {label!r}", missing)
        for label, column in zip(labels_of(frame), _columns(frame), strict=True)
    ]
    return np.stack(columns).T if columns else np.empty((len(frame), 0))
