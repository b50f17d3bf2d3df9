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

POWERS = {"explained_variance_": 2, "singular_values_": 1, "noise_variance_": 2}  # Of the unit.
ROUNDED = (*POWERS, "explained_variance_ratio_", "mean_", "scale_")


class Exact(NamedTuple):
    """In float64, with standard deviations since the variances may be out of range."""

    mean_bytes: bytes  # Of the public mean as it was fitted, to notice an edit.
    mean_low: Array  # What rounding took from that.
    deviations: Array  # Of the features, before any scaling.
    scale: Array | None
    spreads: Array  # Of the scores.
    noise: float
    samples: float
    refined: bool  # Whether tiny values were resolved, even in float32.

    def beside(self, mean: Array) -> Exact:
        """What still holds, now that the public mean is ``mean``."""
        if mean.tobytes() == self.mean_bytes:
            return self
        zeros = np.zeros(len(mean))
        deviations = self.deviations if len(self.deviations) == len(mean) else zeros
        return self._replace(mean_bytes=mean.tobytes(), mean_low=zeros, deviations=deviations)

    def truncated(self, count: int) -> Exact:
        features, dropped = len(self.deviations), self.spreads[count:]
        left_out = max(features - count, 1)
        earlier = self.noise * math.sqrt((features - len(self.spreads)) / left_out)
        noise = math.hypot(earlier, *(dropped / math.sqrt(left_out)))
        return self._replace(spreads=self.spreads[:count].copy(), noise=noise)


# For a model whose attributes were all set by hand.
UNKNOWN = Exact(b"", np.empty(0), np.empty(0), None, np.empty(0), 0.0, math.inf, False)


def unrounded(public: Any, exact: Any, name: str) -> Array:
    """An attribute in the unit of the data and in float64, even if it is itself out of range."""
    public, power = np.asarray(public), POWERS.get(name, 1)
    limits, wide = np.finfo(np.result_type(public, np.float32)), np.asarray(public, np.float64)
    if limits.tiny <= public.min(initial=1) <= public.max(initial=1) <= limits.max:
        return np.asarray(wide ** (1 / power))
    with np.errstate(over="ignore", under="ignore", invalid="ignore"):
        roots = np.asarray(wide ** (1 / power))
        if np.shape(exact) == public.shape:
            rounded = np.power(exact, power).astype(limits.dtype)
            is_unedited = (rounded == public) | (abs(rounded - public) <= limits.smallest_subnormal)
            roots = np.where(is_unedited, exact, roots)
    if not 0 <= roots.min() <= roots.max() < math.inf:
        raise ValueError(f"the model's {name} must be finite and not negative; got {public}")
    return roots


def laid_out(components: Array) -> Array:
    """In Fortran order they need no packing for one row. Large ones are not worth the copy."""
    return np.asfortranarray(components) if components.size <= 1 << 18 else components


def attributes(spectrum: Spectrum, precision: Precision, center: bool) -> dict[str, Any]:
    data, squares = spectrum.data, spectrum.pairs.values
    scatter, scale, features = data.scatter, data.scale, len(data.deviations)
    mean, mean_low = (scatter.mean, scatter.mean_low) if center else np.zeros((2, features))
    variances = squares / data.divisor
    noise = spectrum.remainder / data.divisor / max(features - len(squares), 1)
    fitted: dict[str, Any] = {
        "components_": laid_out(spectrum.directions(precision)),
        "explained_variance_": variances,
        "explained_variance_ratio_": squares / (spectrum.total or 1.0),
        "singular_values_": np.sqrt(squares),
        "mean_": mean,
        "scale_": scale,
        "noise_variance_": np.float64(noise),
        "n_components_": len(squares),
        "n_features_in_": features,
        "solver_": spectrum.route,
        "n_iter_": spectrum.pairs.steps,
    }
    spreads, noise = np.sqrt(variances), math.sqrt(noise)
    if data.exponent or scale is not None or precision.single:
        # A variance may be out of range where the data is not. It is then inf or 0.
        with np.errstate(over="ignore", under="ignore"):
            if data.exponent:
                spreads = np.ldexp(spreads, data.exponent)
                noise = float(np.ldexp(noise, data.exponent))
                for name, power in POWERS.items():
                    fitted[name] = np.ldexp(fitted[name], power * data.exponent)
            for name in ROUNDED:
                if fitted[name] is not None:
                    fitted[name] = fitted[name].astype(precision.dtype)
        if math.inf in spreads[:1].tolist() or (scale is not None and scale.max() == np.inf):
            raise ValueError("X is too large in magnitude: its standard deviation overflows")
        mean_low = (mean - fitted["mean_"]) + mean_low
    samples, refined = scatter.effective_samples(), spectrum.route.startswith("refined")
    fitted["_exact"] = Exact(
        fitted["mean_"].tobytes(),
        mean_low,
        data.deviations,
        scale,
        spreads,
        noise,
        samples,
        refined,
    )
    return fitted


class Axes(NamedTuple):
    """A centred model as it now stands, edits included."""

    components: Array
    mean: Array
    scale: Array | None  # In float64, as are the spreads.
    spreads: Array
    exact: Exact

    def resolution(self, noise: float = 0) -> Resolution:
        exact, largest = self.exact, float(self.spreads.max(initial=noise)) or 1
        return Resolution.of(
            self.mean, exact.deviations, self.scale, largest, exact.samples, exact.refined
        )

    def resolved(self) -> Array:
        """Whether each direction is more than null."""
        return self.resolution().resolves(self.components, self.spreads)
