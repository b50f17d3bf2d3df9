"""Orthogonal projection on the span of any vectors."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._backend import Operand
from .._inputs import (
    MatrixLike,
    NamedColumns,
    Stored,
    are_positions,
    dense,
    feature_labels,
    plain_label,
    require_finite,
    require_matching,
    row_labels,
)
from .._precision import Array, precision_of
from .._table import Table
from ..decomposition._projection import product
from ..linalg import truncated_svd
from ..linalg._products import orthonormal_basis
from ..lowrank import pinv
from ._points import as_points

# Vectors that Gram-Schmidt leaves at least this long are independent, in either precision.
INDEPENDENT_LENGTH = 1e-3


def _is_in_columns(basis: Any, shape: tuple[int, ...], features: int, X: MatrixLike) -> bool:
    """Of a square one, the labels tell. A table of loadings has a row for each feature."""
    names, across, down = feature_labels(X), feature_labels(basis), row_labels(basis)
    in_columns = shape[1] != features
    if isinstance(basis, Table) and shape[0] == features:
        in_columns, down = True, np.array([*map(plain_label, basis.index)], object)
    elif across is not None and down is not None and shape[0] == features:
        given = set(() if names is None else names)
        are_components = all(re.fullmatch(r"PC\d+", label) for label in across)
        are_features = given == set(down) and not are_positions(down)
        in_columns |= given != set(across) and (are_features or are_components)
    require_matching(down if in_columns else across, names)
    return in_columns


def _vectors_for(X: MatrixLike, points: Stored, basis: ArrayLike) -> tuple[Array, Array, float]:
    """In rows with a largest entry of 1; what they were divided by; and their precision's floor."""
    given, features = dense(as_points(basis, "basis")[0]), points.shape[1]
    if features not in given.shape:
        raise ValueError(
            f"the vectors of basis must have the length of X's rows, {features}; "
            f"got shape {given.shape}"
        )
    rows = given.T if _is_in_columns(basis, given.shape, features, X) else given
    rows = rows.astype(np.float64, copy=False)
    sizes = np.abs(rows).max(axis=1)
    if not math.isfinite(sum(sizes.tolist())):
        require_finite(given, "basis")
    sizes[sizes == 0] = 1
    return rows / sizes[:, None], sizes, precision_of(given).floor


def _span(rows: Array, floor: float) -> Array:
    """Orthonormal rows."""
    if len(rows) <= rows.shape[1]:
        axes = orthonormal_basis(rows.T, len(rows))
        if min(np.einsum("ij,ij->i", axes, rows).tolist()) > INDEPENDENT_LENGTH:
            return axes
    _, values, axes = truncated_svd(rows, min(rows.shape))
    return np.asarray(axes[values > floor * values[0]])


def coordinates(X: MatrixLike, basis: ArrayLike) -> Array:
    """The multiples of the vectors of ``basis`` that add up to `project`'s result.

    If the vectors are dependent, it is one of many answers.

    Examples
    --------
    >>> coordinates([3, 4, 5], [[1, 0, 0], [2, 2, 0]]).round(12)
    array([-1.,  2.])
    """
    points, is_one = as_points(X)
    rows, sizes, floor = _vectors_for(X, points, basis)
    # In float64, since large coordinates may cancel.
    with NamedColumns(X):
        result = product(Operand(points), pinv(rows, floor) / sizes, False)
    result = result.astype(precision_of(points).dtype, copy=False)
    return result[0] if is_one else result


def project(X: MatrixLike, basis: ArrayLike) -> Array:
    """The nearest point to each row of ``X`` in the span of ``basis``.

    Parameters
    ----------
    X : array_like or sparse matrix of shape (n, d), or one point
    basis : array_like of shape (k, d), or one vector
        Vectors in rows, or in columns if only those have the length d or the labels of the
        features, as in `PCA.loadings`. They need not be orthogonal, of one size, or independent.

    Examples
    --------
    >>> project([3, 4, 5], [[1, 0, 0], [2, 2, 0]]).round(12) + 0
    array([3., 4., 0.])
    """
    points, is_one = as_points(X)
    rows, _, floor = _vectors_for(X, points, basis)
    axes = _span(rows, floor)
    with NamedColumns(X):
        scores = product(Operand(points), axes.T, True)
    result = product(Operand(scores), axes, True)
    return result[0] if is_one else result
