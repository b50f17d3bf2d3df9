"""A fitted model as labelled tables: loadings, shares of the variance, and rotated loadings."""

from typing import Literal

import numpy as np

from .._backend import active, kernels
from .._errors import ConvergenceError
from .._precision import Array, precision_of
from .._table import Table
from ..linalg._products import times
from ._fitted import Axes

type Kind = Literal["correlation", "cos2", "contribution", "covariance", "direction"]
TITLES = {
    "correlation": "Correlation of each feature with each component",
    "cos2": "Share of each feature's variance that each component explains",
    "contribution": "Share of each component that each feature makes up",
    "covariance": "Directions times their standard deviations",
    "direction": "Directions",
}

# A slow search gains by turning past each best angle. Any stretch below 2 is still a gain.
PLAIN_SWEEPS = 8
STRETCH = 1.7
MOST_SWEEPS = 10_000
LEAST_ANGLE = 1e-10


class Rotated(Table):
    """Rotated loadings, as a `Table`.

    Attributes
    ----------
    rotation : ndarray of shape (k, k)
        Orthogonal. The values are ``loadings() @ rotation``, and the new factors' scores are the
        whitened scores times it.
    explained_variance_ratio : ndarray of shape (k,)
        Of each new factor, descending.
    """

    rotation: Array
    explained_variance_ratio: Array


def _labels(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{i + 1}" for i in range(count)]


def _covariances(axes: Axes) -> Array:
    return np.asarray(axes.components.T * axes.spreads)


def _correlations(axes: Axes, sizes: Array) -> Array:
    sizes = sizes if axes.scale is None else sizes / axes.scale
    divisors: Array = np.where(sizes > 0, sizes, np.inf)
    ratios: Array = _covariances(axes) / divisors[:, None]
    return ratios.clip(-1, 1, ratios)


def loadings_table(axes: Axes, sizes: Array, names: Array, kind: Kind) -> Table:
    """``sizes`` are the standard deviations of the features."""
    if kind in ("correlation", "cos2"):
        values = _correlations(axes, sizes)
    else:
        values = _covariances(axes) if kind == "covariance" else axes.components.T
    values = values**2 if kind in ("cos2", "contribution") else values
    columns = _labels("PC", len(axes.components))
    return Table(values.astype(axes.components.dtype), names, columns, TITLES[kind])


def summary_table(axes: Axes, variances: Array, shares: Array) -> Table:
    values = np.column_stack([axes.spreads, variances, shares, np.cumsum(shares, dtype=np.float64)])
    columns = ("deviation", "variance", "share", "cumulative")
    rows = _labels("PC", len(values))
    return Table(values.astype(axes.components.dtype), rows, columns, "Variance by component")


def _varimax_rotation(loadings: Array) -> Array:
    features, count = loadings.shape
    factors = np.ascontiguousarray(np.hstack([loadings.T, np.eye(count)]))
    backend, threads = active(factors.size * count)
    for sweep in range(MOST_SWEEPS):
        stretch = 1.0 if sweep < PLAIN_SWEEPS else STRETCH
        if not backend.varimax_sweep(factors, features, stretch, LEAST_ANGLE, threads):
            return factors[:, features:].T
    raise ConvergenceError(f"varimax did not converge in {MOST_SWEEPS} sweeps")


def varimax_table(
    axes: Axes, sizes: Array, names: Array, shares: Array, normalize: bool
) -> Rotated:
    precision, correlations = precision_of(axes.components), _correlations(axes, sizes)
    loadings = _covariances(axes) / (axes.spreads.max(initial=0) or 1)
    if normalize:  # A feature that the components do not explain has no direction to count.
        lengths = np.sqrt(np.square(correlations).sum(axis=1, keepdims=True))
        loadings = correlations / np.where(lengths > 100 * precision.floor, lengths, np.inf)
    rotation = _varimax_rotation(loadings)
    shares = np.einsum("i,ij,ij->j", shares, rotation, rotation)
    order = np.argsort(-shares, kind="stable")
    values = times(correlations, rotation[:, order])
    signs = np.where(
        np.einsum("ki,ik->k", kernels().oriented(values.T, precision.single), values) < 0, -1, 1
    )
    title = "Correlation of each feature with each factor, after varimax"
    table = Rotated(
        (values * signs).astype(precision.dtype), names, _labels("RC", len(order)), title
    )
    table.rotation = (rotation[:, order] * signs).astype(precision.dtype)
    table.explained_variance_ratio = shares[order].astype(precision.dtype)
    return table
