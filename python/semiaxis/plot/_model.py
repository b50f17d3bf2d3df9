"""What the figures read from a fitted model. scikit-learn's models have the same attributes."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._errors import ParameterError, not_fitted_error
from .._inputs import MatrixLike, as_integer
from .._precision import Array
from .._text import one_line, percent


def components_of(model: Any) -> Array:
    if not all(hasattr(model, name) for name in ("components_", "explained_variance_ratio_")):
        kind = type(model).__name__
        if hasattr(model, "n_components") and not hasattr(model, "n_features_in_"):
            raise not_fitted_error(f"this {kind} is not fitted yet; call fit first")
        raise TypeError(f"model must be a fitted PCA, IncrementalPCA or TruncatedSVD; got {kind}")
    return np.asarray(model.components_)


def chosen_components(model: Any, components: Any, default: int) -> list[int]:
    """Positions from 0. None gives the leading ``default``, or as many as there are."""
    count = len(components_of(model))
    if count == 0:
        raise ValueError("the model has no components to draw")
    if components is None:
        return [*range(min(default, count))]
    chosen = np.atleast_1d(components).tolist()
    if not chosen:
        raise ParameterError("components must not be empty")
    why = f" (the model has {count}, counted from 0)"
    return [as_integer(index, "components", 0, count - 1, why) for index in chosen]


def component_title(model: Any, index: int, separator: str = " ") -> str:
    return f"PC{index + 1}{separator}({percent(model.explained_variance_ratio_[index])})"


def feature_names(model: Any, names: Sequence[str] | None) -> list[str]:
    features = components_of(model).shape[1]
    if names is None:
        names = getattr(model, "feature_names_in_", [f"x{j}" for j in range(features)])
    if len(names) != features:
        raise ValueError(f"names must name each of the {features} features; got {len(names)}")
    return [one_line(str(name)) for name in names]


def unwhitened(model: Any) -> Any:
    """A copy whose scores are an array, in the units of the data."""
    plain = copy.copy(model)
    plain.whiten, plain._sklearn_output_config = False, {"transform": "default"}
    return plain


def plain_scores(model: Any, X: MatrixLike, chosen: list[int]) -> Array:
    plain, needed = unwhitened(model), max(chosen) + 1
    if hasattr(plain, "truncate"):
        plain = plain.truncate(needed)
    return np.asarray(plain.transform(X), np.float64)[:, chosen]
