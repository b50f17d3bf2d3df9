"""The names of a data frame's columns, and the checks that they match."""

import itertools
from typing import Any

import numpy as np

from .._precision import Array
from .._text import first_few
from .arrays import NonFiniteError
from .frames import is_frame, labels_of

IN_THE_FIT = "that were passed during fit"
OTHER_ARGUMENTS = "of the other arguments"


def text_labels(frame: Any) -> Array:
    return np.array([str(label) for label in labels_of(frame)], object)


def column_names(data: Any) -> Array | None:
    """As scikit-learn keeps them: an array of objects, and only if all are text."""
    if not is_frame(data):
        return None
    labels = labels_of(data)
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
    shown = first_few(sorted(names))
    return "".join([heading, *(f"\n- {name}" for name in shown), "\n"]) if names else ""


def require_same_names(known: Array, given: Array, whose: str = IN_THE_FIT) -> None:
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


def plain_label(label: object) -> str:
    """Reading a file or shifting a series turns 1 into "1" or 1.0."""
    return str(label).removesuffix(".0")


def feature_labels(data: Any) -> Array | None:
    """Of any type, as text: those of a frame's columns, or of one row that is a pandas series."""
    if type(data) is np.ndarray or not (is_frame(data) or hasattr(type(data), "iloc")):
        return None
    return np.array([*map(plain_label, labels_of(data) if is_frame(data) else data.index)], object)


def row_labels(data: Any) -> Array | None:
    """The same of the rows of a pandas frame."""
    has_index = hasattr(type(data), "iloc") and data.ndim == 2
    return np.array([*map(plain_label, data.index)], object) if has_index else None


def are_positions(labels: Array) -> bool:
    """As pandas and `loadings` supply them where there are none."""
    return all(label.removeprefix("x") == str(place) for place, label in enumerate(labels))


def require_matching(
    first: Array | None, second: Array | None, whose: str = OTHER_ARGUMENTS
) -> None:
    """Of two `feature_labels`. Mere positions say nothing, unless the other has them shuffled."""
    if first is None or second is None:
        return
    if set(first) == set(second) or not (are_positions(first) or are_positions(second)):
        require_same_names(first, second, whose)


def require_same_labels(*labelled: Any) -> Array | None:
    """The most telling `feature_labels` of those that have any."""
    found = [names for names in map(feature_labels, labelled) if names is not None]
    for first, second in itertools.combinations(found, 2):
        require_matching(first, second)
    return min(found, key=are_positions) if found else None


def require_same_rows(X: Any, values: Any, name: str) -> None:
    """pandas would pair them by label, and NumPy by position."""
    own, given = (x.index if hasattr(type(x), "iat") else None for x in (X, values))
    if own is None or given is None or len(own) != len(given) or own.equals(given):
        return
    if given[:1].isin(own).all() and own.isin(given).all():  # The first test is quick.
        raise ValueError(
            f"{name} has the index of X in another order; pass {name}.loc[X.index] to pair them "
            f"by label, or {name}.to_numpy() to pair them by position"
        )


class NamedColumns:
    """A context in which an error about a value of a data frame gets the name of its column."""

    def __init__(self, data: object) -> None:
        self._data = data

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, NonFiniteError) and is_frame(self._data) and len(error.index) == 2:
            error.args = (f"{error} ({labels_of(self._data)[error.index[1]]!r})",)
