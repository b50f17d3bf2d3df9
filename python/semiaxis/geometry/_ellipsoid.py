"""Confidence ellipsoids in any dimension."""

import math
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from .._backend import kernels
from .._format import FORMAT, require_known_format
from .._inputs import (
    BY_CONTRACT,
    MatrixLike,
    as_choice,
    as_integer,
    feature_labels,
    require_matching,
    require_same_labels,
)
from .._precision import DOUBLE, SINGLE, Array, Precision
from .._quantiles import as_confidence, chi2_quantile, hotelling_quantile
from ..decomposition import PCA
from ..linalg import eigh
from ..linalg._factors import converged
from ..linalg._products import gram_of, times
from ..linalg._request import Request
from ._metric import Metric
from ._points import proper

Region = Literal["population", "prediction", "mean"]

LEAST_UNIT_RATIO = 1e-4


def _sphere(dimensions: int, resolution: int) -> Array:
    turn = np.linspace(0, 2 * math.pi, resolution)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    if dimensions == 1:
        return np.array([[-1.0], [1.0]])
    if dimensions == 2:
        return circle
    if dimensions == 3:
        heights = np.repeat(np.cos(turn / 2), resolution)
        return np.column_stack([np.kron(np.sin(turn / 2)[:, None], circle), heights])
    points = np.random.default_rng(0).standard_normal((resolution**2, dimensions))
    return np.asarray(points / np.sqrt(np.square(points).sum(axis=1, keepdims=True)))


def _principal_axes(metric: Metric) -> tuple[Array, Array]:
    """The standard deviations in the units of the data, and their directions in columns."""
    sizes, rank = metric.deviations, len(metric.spreads)
    factor, largest = np.zeros((len(sizes), len(sizes))), float(sizes.max()) or 1
    factor[:rank] = metric.spreads[:, None] * metric.directions * (sizes / largest)
    if sizes.min(where=sizes > 0, initial=largest) > LEAST_UNIT_RATIO * largest:
        found = converged(Request(factor, len(sizes), False, BY_CONTRACT))
        squares, axes = found.pairs.values, found.directions(DOUBLE).T
    else:  # Jacobi's method keeps the digits of a feature in a tiny unit.
        turn = eigh(gram_of(factor), method="jacobi").eigenvectors
        squares, further = eigh(gram_of(times(factor, turn)), method="jacobi")
        squares, axes = squares[::-1], kernels().oriented(times(turn, further).T[::-1], False).T
    return np.sqrt(np.maximum(squares, 0)) * largest * (np.arange(len(sizes)) < rank), axes


class Ellipsoid:
    """The smallest region that holds a share of a Gaussian. Make one by `fit` or `from_covariance`.

    If the covariance is singular, it is flat: some semi-axes and the volume are zero, and it holds
    that share within its plane.

    Attributes
    ----------
    center : ndarray of shape (d,)
    semi_axes : ndarray of shape (d,)
        Descending.
    rotation : ndarray of shape (d, d)
        The axes, in columns, with a determinant of +1.
    radius : float
        The Mahalanobis distance of the surface.
    confidence : float

    Examples
    --------
    >>> ellipse = Ellipsoid.from_covariance([0, 0], [[9, 4], [4, 3]])
    >>> round(ellipse.radius, 3), (ellipse.semi_axes / ellipse.radius).round(3)
    (2.448, array([3.317, 1.   ]))
    >>> ellipse.contains([[6, 3], [-3, 3]])
    array([ True, False])
    """

    def __init__(
        self, metric: Metric, squared_radius: float, confidence: float, names: Array | None = None
    ) -> None:
        self._metric, self._names = metric, names
        self.radius, self.confidence = math.sqrt(squared_radius), confidence
        self._spreads, axes = _principal_axes(metric)
        dtype = self._precision.dtype
        self.center = metric.mean.astype(dtype)
        self.semi_axes = (self._spreads * self.radius).astype(dtype)
        self.rotation = proper(axes).astype(dtype)

    @classmethod
    def fit(
        cls,
        X: MatrixLike,
        confidence: float = 0.95,
        *,
        region: Region = "population",
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """That of the mean and the covariance (ddof=1) of the rows of ``X``.

        Parameters
        ----------
        region : {"population", "prediction", "mean"}
            What it holds with that ``confidence``: a point of the fitted Gaussian (chi-squared); a
            new row, given that the fit is only an estimate (F); or the true mean (Hotelling).
        """
        level = as_confidence(confidence)
        as_choice(region, "region", ("population", "prediction", "mean"))
        model = PCA(scale=True).fit(X, sample_weight=sample_weight)
        metric, samples = Metric.from_model(model), model._exact.samples
        rank = max(len(metric.spreads), 1)
        if region == "population":
            square = chi2_quantile(level, rank)
        elif samples <= len(metric.mean):
            raise ValueError(
                f"region={region!r} needs more rows than the {len(metric.mean)} features; "
                f"got {samples:g}"
            )
        else:
            square = hotelling_quantile(level, rank, samples - 1)
            square *= 1 / samples + (region == "prediction")
        return cls(metric, square, level, feature_labels(X))

    @classmethod
    def from_covariance(
        cls, mean: ArrayLike, covariance: ArrayLike, confidence: float = 0.95
    ) -> Self:
        """That of a known Gaussian."""
        level, metric = as_confidence(confidence), Metric.from_covariance(mean, covariance)
        return cls(
            metric,
            chi2_quantile(level, max(len(metric.spreads), 1)),
            level,
            require_same_labels(covariance, mean),
        )

    @property
    def _precision(self) -> Precision:
        return SINGLE if self._metric.single else DOUBLE

    def _log_spreads(self) -> float:
        """The sum over the axes. From the metric, it keeps its digits in any units."""
        metric = self._metric
        if metric.is_flat:
            return float(np.log(self._spreads[: len(metric.spreads)]).sum())
        return float(np.log(metric.spreads).sum() + np.log(metric.deviations).sum())

    @property
    def log_volume(self) -> float:
        """In many dimensions, the volume itself is out of range."""
        if self._metric.is_flat:
            return -math.inf
        half = len(self.center) / 2
        ball = half * math.log(math.pi * self.radius**2) - math.lgamma(half + 1)
        return ball + self._log_spreads()

    @property
    def volume(self) -> float:
        """In two dimensions, the area."""
        with np.errstate(over="ignore", under="ignore"):
            return float(np.exp(self.log_volume))

    def _measured(self, X: MatrixLike) -> tuple[Any, np.dtype[Any]]:
        require_matching(self._names, feature_labels(X), "of the ellipsoid")
        return self._metric.measured(X)

    def contains(self, X: MatrixLike) -> Any:
        """Whether each row, or one point, is inside. Rounding may put `surface` on either side."""
        return self._measured(X)[0] <= self.radius**2 * (1 + self._precision.rtol)

    def logpdf(self, X: MatrixLike) -> Any:
        """The Gaussian's log-density: that of a product of one normal density along each axis.

        If it is flat, this is the density within its plane, and minus infinity off that.
        """
        squares, dtype = self._measured(X)
        constant = self._log_spreads() + len(self._metric.spreads) * math.log(2 * math.pi) / 2
        with np.errstate(over="ignore"):
            return (squares / -2 - constant).astype(dtype, copy=False)

    def surface(self, resolution: int = 65) -> Array:
        """Points on its surface, in rows.

        In 2-D they are a closed curve of ``resolution`` points. In more dimensions there are
        ``resolution**2``, which in 3-D reshape to a grid of latitudes by longitudes.
        """
        sphere = _sphere(len(self.center), as_integer(resolution, "resolution", 2))
        points = times(sphere, (self.rotation * self.semi_axes).T) + self.center
        return np.asarray(points.astype(self._precision.dtype, copy=False))

    def __repr__(self) -> str:
        with np.printoptions(precision=4, threshold=8):
            shape = f"center={self.center}, semi_axes={self.semi_axes}"
        return f"<Ellipsoid of {100 * self.confidence:g}%, {shape}>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_metric": self._metric._asdict(), "format": FORMAT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        require_known_format(state.pop("format"), "the pickle")
        vars(self).update(state, _metric=Metric(**state["_metric"]))
