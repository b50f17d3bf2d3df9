"""Distances in standard deviations. They are found in the unit of each feature's own."""

import math
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .._inputs import MatrixLike, NamedColumns, Stored, require_same_labels
from .._precision import DOUBLE, SINGLE, Array, precision_of
from ..decomposition import PCA
from ..decomposition._projection import standardized
from ..linalg._split import Split
from ..linalg._symmetric import direct_pairs, sharpened
from ._points import as_points, as_square, as_vector, require_features

# The error of a covariance matrix that was computed, in eps times its Frobenius norm.
COVARIANCE_ROUNDING = 16

# A point is on the plane within so many of the largest spreads that would count as null.
NULL_SPREADS = 8

LEAST_UNIT = 1e-290


def _correlations(covariance: Array, eps: float) -> tuple[Array, Array]:
    """With the standard deviations."""
    variances = covariance.diagonal().astype(np.float64)
    if variances.min() < 0:
        first = int(np.argmax(variances < 0))
        raise ValueError(
            f"covariance has a negative variance, {variances[first]}, at index {first}"
        )
    deviations = np.sqrt(variances)
    units = np.where(deviations > 0, deviations, LEAST_UNIT)
    with np.errstate(over="ignore"):
        correlations = (covariance / units / units[:, None]).clip(-2, 2)
    if (gaps := np.abs(correlations - correlations.T)).max() > math.sqrt(eps):
        i, j = divmod(int(gaps.argmax()), len(gaps))
        raise ValueError(
            f"covariance is not symmetric: [{i}, {j}] is {covariance[i, j]}, "
            f"but [{j}, {i}] is {covariance[j, i]}"
        )
    return correlations, deviations


class Metric(NamedTuple):
    """A Gaussian, by the axes of its correlation matrix that are not null."""

    mean: Array
    mean_low: Array
    deviations: Array
    directions: Array  # In rows.
    spreads: Array
    null: float  # The spread across those that could not be told from none.
    single: bool  # Whether the mean was float32.

    @classmethod
    def from_covariance(cls, mean: ArrayLike, covariance: ArrayLike) -> Self:
        matrix = as_square(covariance, "covariance")
        precision, given = precision_of(matrix), as_vector(mean, "mean", len(matrix))
        correlations, deviations = _correlations(matrix, precision.eps)
        found = direct_pairs(correlations, len(matrix))
        values, vectors = sharpened(correlations, found, precision.rtol, found.values[0])[:2]
        if values[-1] < -math.sqrt(precision.eps) * values[0]:
            raise ValueError(
                "covariance is not positive semidefinite: its correlation matrix has the "
                f"eigenvalue {values[-1]:.3g}"
            )
        null = COVARIANCE_ROUNDING * precision.eps * math.hypot(1, *values.tolist())
        null = max(null, -2 * float(values[-1]))
        # Rounding the data to its dtype has left some variance too.
        units: Array = np.maximum(deviations, LEAST_UNIT)
        grains = np.minimum(precision_of(given).eps * abs(given) / units, 1)
        kept = values > null + np.einsum("kj,kj,j->k", vectors, vectors, grains**2 / 4)
        centre, single = given.astype(np.float64), precision_of(given).single
        spreads = np.sqrt(values[kept])
        return cls(centre, 0 * centre, deviations, vectors[kept], spreads, math.sqrt(null), single)

    @classmethod
    def from_model(cls, model: PCA) -> Self:
        """Of a scaled fit with all its components."""
        axes = model._axes()
        kept, precision = axes.resolved(), precision_of(axes.components)
        directions = axes.components[kept].astype(np.float64)
        null = precision.floor * max(float(axes.spreads[0]), 1)
        mean, (_, low, deviations, *_) = axes.mean.astype(np.float64), axes.exact
        return cls(mean, low, deviations, directions, axes.spreads[kept], null, precision.single)

    @property
    def is_flat(self) -> bool:
        return len(self.spreads) < len(self.mean)

    def squared_distances(self, points: Stored) -> Array:
        """Infinite off the plane."""
        require_features(points, len(self.mean))
        scale, back, thickness = self.deviations, None, 0.0
        if self.is_flat:
            eps = (SINGLE if self.single or precision_of(points).single else DOUBLE).eps
            grains, varies = eps * np.abs(self.mean), scale > 0
            across = np.maximum(1 - np.square(self.directions).sum(axis=0), 0)[varies]
            rounding = math.hypot(*(np.sqrt(across) * (grains[varies] / scale[varies] + eps)))
            thickness = self.null + rounding
            # A constant feature may be off by its own rounding, and no more.
            widths: Array = grains / thickness
            scale = np.where(varies, scale, widths.clip(LEAST_UNIT))
            back = self.directions * -self.spreads[:, None]
        terms = standardized(points, self.mean, self.mean_low, scale)
        squares, off = Split(terms, self.directions.T / self.spreads, back).squares(points)
        if self.is_flat:
            squares[np.sqrt(off) > thickness * (NULL_SPREADS + np.sqrt(squares))] = np.inf
        return np.asarray(squares)

    def measured(self, X: MatrixLike) -> tuple[Any, np.dtype[Any]]:
        """The squared distances, of one point or of rows, and the dtype for results."""
        points, is_one = as_points(X)
        with NamedColumns(X):
            squares = self.squared_distances(points)
        return squares[0] if is_one else squares, precision_of(points).dtype


def mahalanobis(X: MatrixLike, mean: ArrayLike, covariance: ArrayLike) -> Any:
    """The distance of each row of ``X`` from ``mean``, in standard deviations. It is not squared.

    It does not depend on the units of the features. If the covariance is singular, it is the
    distance within the plane that the Gaussian lies in, and infinite for a point off that.

    Parameters
    ----------
    X : array_like or sparse matrix of shape (n, d), or one point
    mean : array_like of shape (d,)
    covariance : array_like of shape (d, d)
        Symmetric and positive semidefinite. It is not the inverse, which SciPy takes.

    Examples
    --------
    >>> mahalanobis([[2, 2], [1, 0]], [0, 0], [[1, 1], [1, 1]]).round(12)
    array([ 2., inf])
    """
    require_same_labels(covariance, mean, X)
    squares, dtype = Metric.from_covariance(mean, covariance).measured(X)
    with np.errstate(over="ignore"):
        return np.sqrt(squares).astype(dtype, copy=False)
