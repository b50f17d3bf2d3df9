"""Data frames: anything with ``columns`` and ``__array__``, as in pandas, Polars and Arrow."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._precision import Array
from .arrays import NonFiniteError, as_array

MOST_NAMES_SHOWN = 5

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


def _labels(frame: Any) -> list[Any]:
    labels = frame.column_names if hasattr(type(frame), "column_names") else frame.columns
    return list(labels.tolist() if hasattr(labels, "tolist") else labels)


def text_labels(frame: Any) -> Array:
    return np.array([str(label) for label in _labels(frame)], object)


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
        for label, column in zip(_labels(frame), _columns(frame), strict=True)
    ]
    return np.stack(columns).T if columns else np.empty((len(frame), 0))


def column_names(data: Any) -> Array | None:
    """As scikit-learn keeps them: an array of objects, and only if all are text."""
    if not is_frame(data):
        return None
    labels = _labels(data)
    is_text = set(map(type, labels)) == {str}  # Quicker than a loop, on a wide frame.
    others = [] if is_text else [label for label in labels if not isinstance(label, str)]
    if len(others) == len(labels):
        return None
    if others:
        raise TypeError(
            f"column names must all be text, or none of them; got {others[0]!r} among text. "
            "Use X.columns = X.columns.astype(str)"
        )
    return np.array(labels, dtype=object)


def _listed(heading: str, names: set[str]) -> str:
    shown = sorted(names)[:MOST_NAMES_SHOWN] + ["..."] * (len(names) > MOST_NAMES_SHOWN)
    return "".join([heading, *(f"\n- {name}" for name in shown), "\n"]) if names else ""


def require_same_names(
    known: Array, given: Array, whose: str = "that were passed during fit"
) -> None:
    """The fixed phrases are those that scikit-learn's checks look for."""
    if np.array_equal(known, given):
        return
    cause = _listed("Feature names unseen at fit time:", set(given) - set(known))
    cause += _listed("Feature names seen at fit time, yet now missing:", set(known) - set(given))
    if not cause and len(known) != len(given):
        cause = f"A name is repeated: there are {len(given)} columns, not {len(known)}."
    elif not cause:
        first = int(np.argmax(known != given))
        cause = (
            "Feature names must be in the same order as they were in fit.\n"
            f"Column {first} is {given[first]!r}, but was {known[first]!r}."
        )
    raise ValueError(f"The feature names should match those {whose}.\n{cause}")


def feature_labels(data: Any) -> Array | None:
    """As `column_names`, and also those of one row, as a pandas series holds it."""
    if type(data) is np.ndarray:
        return None
    if is_frame(data) or not hasattr(type(data), "iloc"):
        return column_names(data)
    return column_names(data.to_frame().T)


def require_same_labels(*labelled: Any) -> Array | None:
    """The `feature_labels` of those that have any."""
    found = [names for names in map(feature_labels, labelled) if names is not None]
    for names in found[1:]:
        require_same_names(found[0], names, "of the other arguments")
    return found[0] if found else None


class NamedColumns:
    """A context in which an error about a value of a data frame gets the name of its column."""

    def __init__(self, data: object) -> None:
        self._data = data

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, NonFiniteError) and is_frame(self._data) and len(error.index) == 2:
            error.args = (f"{error} ({_labels(self._data)[error.index[1]]!r})",)
