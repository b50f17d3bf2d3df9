"""The fitted model that the estimators share.

Its public attributes are in the result's dtype, and users may edit them. `Exact` holds beside them
what that dtype cannot.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from .._precision import Array, Precision
from ..linalg._request import Spectrum
from ._whitening import Resolution

ROUNDED = (
    "explained_variance_",
    "explained_variance_ratio_",
    "singular_values_",
    "mean_",
    "scale_",
    "noise_variance_",
)


class Exact(NamedTuple):
    """In float64, with standard deviations since the variances may be out of range."""

    mean_low: Array  # What rounding took from the mean.
    deviations: Array  # Of the features, before any scaling.
    scale: Array | None
    spreads: Array  # Of the scores.
    noise: float
    samples: float

    @classmethod
    def unknown(cls, features: int) -> "Exact":
        """For a model whose attributes were set by hand."""
        return cls(np.zeros(features), np.zeros(features), None, np.empty(0), 0.0, math.inf)

    def truncated(self, count: int) -> "Exact":
        features, dropped = len(self.deviations), self.spreads[count:]
        left_out = max(features - count, 1)
        earlier = self.noise * math.sqrt((features - len(self.spreads)) / left_out)
        noise = math.hypot(earlier, *(dropped / math.sqrt(left_out)))
        return self._replace(spreads=self.spreads[:count].copy(), noise=noise)


def unrounded(public: Any, exact: Any, power: int = 1) -> Array:
    """The ``power``-th root of an attribute, in float64, even if the attribute is out of range."""
    public = np.asarray(public)
    roots = np.asarray(public, np.float64) ** (1 / power)
    limits = np.finfo(np.result_type(public, np.float32))
    in_range = (limits.tiny <= public) & (public <= limits.max)
    if in_range.all() or np.shape(exact) != public.shape:
        return np.asarray(roots)
    return np.where(in_range, roots, exact)


def attributes(spectrum: Spectrum, precision: Precision, center: bool) -> dict[str, Any]:
    _, exponent, deviations, scale, scatter, dof, _ = spectrum.data
    squares, features = spectrum.pairs.values, len(deviations)
    mean, mean_low = (scatter.mean, scatter.mean_low) if center else np.zeros((2, features))
    variances, lengths = squares / dof, np.sqrt(squares)
    spreads = np.sqrt(variances)
    noise = spectrum.remainder / dof / max(features - len(squares), 1)
    samples = scatter.effective_samples()
    fitted = {
        "components_": spectrum.directions(precision),
        "explained_variance_": variances,
        "explained_variance_ratio_": squares / (spectrum.total or 1),
        "singular_values_": lengths,
        "mean_": mean,
        "scale_": scale,
        "noise_variance_": np.float64(noise),
        "n_components_": len(squares),
        "n_features_in_": features,
        "solver_": spectrum.route,
        "n_iter_": spectrum.pairs.steps,
        "_exact": Exact(mean_low, deviations, scale, spreads, math.sqrt(noise), samples),
    }
    if exponent or scale is not None or precision.single:
        # A variance may be out of range where the data is not. It is then inf or 0.
        with np.errstate(over="ignore", under="ignore"):
            _rescale(fitted, exponent, precision)
    return fitted


def _rescale(fitted: dict[str, Any], exponent: int, precision: Precision) -> None:
    exact, dtype, mean = fitted["_exact"], precision.dtype, fitted["mean_"]
    spreads, noise = exact.spreads, exact.noise
    if exponent:
        spreads, noise = np.ldexp(spreads, exponent), float(np.ldexp(noise, exponent))
        for name, power in (
            ("explained_variance_", 2),
            ("singular_values_", 1),
            ("noise_variance_", 2),
        ):
            fitted[name] = np.ldexp(fitted[name], power * exponent)
    if math.inf in spreads[:1].tolist() or (
        exact.scale is not None and exact.scale.max() == np.inf
    ):
        raise ValueError("X is too large in magnitude: its standard deviation overflows")
    for name in ROUNDED:
        if fitted[name] is not None:
            fitted[name] = fitted[name].astype(dtype)
    mean_low = (mean - fitted["mean_"]) + exact.mean_low
    fitted["_exact"] = Exact(mean_low, exact.deviations, exact.scale, spreads, noise, exact.samples)


class Axes(NamedTuple):
    """A centred model as it now stands, edits included."""

    components: Array
    mean: Array
    scale: Array | None  # In float64, as are the spreads.
    spreads: Array
    exact: Exact

    def resolution(self, largest: float) -> Resolution:
        exact = self.exact
        return Resolution.of(self.mean, exact.deviations, self.scale, largest, exact.samples)

    def resolved(self) -> Array:
        """Whether each direction is more than null."""
        largest = float(self.spreads.max(initial=0))
        if largest == 0:
            return np.zeros(len(self.spreads), bool)
        return self.resolution(largest).resolves(self.components, self.spreads / largest)
