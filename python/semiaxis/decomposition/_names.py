"""Feature names, checked and made by scikit-learn's rules. Users and checks match its phrases."""

import sys
import warnings

import numpy as np
from numpy.typing import ArrayLike

from .._inputs import require_same_names
from .._precision import Array


def _callers_level() -> int:
    """The ``stacklevel`` of the first frame outside this package."""
    frame, level = sys._getframe(1), 1
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    return level


def check_names(known: Array | None, given: Array | None, owner: str) -> None:
    if known is not None and given is not None:
        require_same_names(known, given)
    elif known is not None or given is not None:
        has, had = ("has", "without") if known is None else ("does not have valid", "with")
        message = f"X {has} feature names, but {owner} was fitted {had} feature names"
        warnings.warn(message, stacklevel=_callers_level())


def numbered(prefix: str, count: int) -> Array:
    return np.array([f"{prefix}{i}" for i in range(count)], object)


def input_names(known: Array | None, claimed: ArrayLike | None, features: int) -> Array:
    """The names of the features. A pipeline may claim some, which must fit."""
    if claimed is None:
        return numbered("x", features) if known is None else known.copy()
    names = np.array(claimed, object)
    if known is not None and not np.array_equal(known, names):
        raise ValueError("input_features is not equal to feature_names_in_")
    if names.shape != (features,):
        raise ValueError(
            f"input_features should have length equal to {features}; got {names.shape}"
        )
    return names
