"""What `PCA` and `IncrementalPCA` share: centred scores, whitening and the likelihood."""

from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._backend import kernels
from .._errors import ParameterError
from .._inputs import MatrixLike, Stored, as_array
from .._precision import Array, Precision, precision_of
from ..linalg._request import Spectrum
from ._fitted import UNKNOWN, Axes, Exact, attributes, unrounded
from ._gaussian import Gaussian
from ._projection import product, restored, standardized, whitened
from ._protocol import UNCHANGED, Routing
from ._rank import most_likely_count
from ._transformer import Transformer, sample_weights

Whiten: TypeAlias = bool | Literal["zca"]


def as_whitening(whiten: object) -> Whiten:
    if whiten is False or whiten is True:
        return whiten
    if isinstance(whiten, np.bool_):
        return bool(whiten)
    if isinstance(whiten, str) and whiten == "zca":
        return "zca"
    raise ParameterError(f"whiten must be True, False or 'zca'; got {whiten!r}")


def by_evidence(spectrum: Spectrum, precision: Precision, center: bool, rows: int) -> Spectrum:
    """Cuts a whole spectrum as "mle" does. No count is as likely as that of an exact plane."""
    whole = attributes(spectrum, precision, center)
    exact = whole["_exact"]
    axes = Axes(whole["components_"], whole["mean_"], exact.scale, exact.spreads, exact)
    rank, features = int(axes.resolved().sum()), len(axes.mean)
    # Centring costs square data a dimension, which is no sign of a plane.
    if rank < features - (center and rows == features) or rank <= 1:
        return spectrum.resized(rank)
    squares = spectrum.pairs.values
    return spectrum.resized(most_likely_count(squares, rank, exact.samples, precision))


class Centred(Transformer):
    whiten: Whiten
    mean_: Array
    scale_: Array | None
    noise_variance_: float
    _exact: Exact

    def _keeps_features(self) -> bool:
        return as_whitening(self.whiten) == "zca"

    def _axes(self, with_spreads: bool = True) -> Axes:
        components, state = self._fitted_components(), vars(self)
        mean = as_array(self.mean_, "mean_").reshape(-1)
        exact, scale = state.get("_exact", UNKNOWN).beside(mean), state.get("scale_")
        spreads = exact.spreads[: len(components)]
        if with_spreads:
            spreads = unrounded(self.explained_variance_[: len(components)], spreads, 2)
        scale = None if scale is None else unrounded(scale, exact.scale)
        return Axes(components, mean, scale, spreads, exact)

    def transform(self, X: MatrixLike, *, out: Any = None) -> Any:
        # A short path: for one row, the general one would take longer than the product.
        state = self.__dict__
        components, mean, exact = state.get("components_"), state.get("mean_"), state.get("_exact")
        if (
            type(X) is type(components) is type(mean) is np.ndarray
            and exact is not None
            and out is None
            and self.whiten is False
            and state.get("scale_") is None
            and "feature_names_in_" not in state
            and mean.tobytes() == exact.mean_bytes
        ):
            scores = kernels().project_row(X, components.T, mean, exact.mean_low)
            if scores is not None:
                return self._contained(scores, X)
        return super().transform(X, out=out)

    def _forward(self, data: Stored) -> Array:
        whiten = as_whitening(self.whiten)
        axes = self._axes(bool(whiten))
        if whiten:
            return whitened(data, axes, whiten == "zca")
        operand = standardized(data, axes.mean, axes.exact.mean_low, axes.scale)
        single = precision_of(axes.components).single
        return product(operand, axes.components.T, single, axes.exact.deviations)

    def _backward(self, scores: Array) -> Array:
        whiten = as_whitening(self.whiten)
        return restored(scores, self._axes(bool(whiten)), bool(whiten), whiten == "zca")

    def truncate(self, n_components: int | float) -> Self:
        smaller, axes = super().truncate(n_components), self._axes()
        current = axes.exact._replace(spreads=axes.spreads, noise=self._noise(axes))
        smaller._exact = current.truncated(smaller.n_components_)
        with np.errstate(over="ignore", under="ignore"):
            smaller.noise_variance_ = np.square(smaller._exact.noise).astype(axes.components.dtype)
        return smaller

    def _noise(self, axes: Axes) -> float:
        return float(unrounded(self.noise_variance_, axes.exact.noise, 2))

    def _gaussian(self) -> Gaussian:
        axes = self._axes()
        return Gaussian(axes, self._noise(axes))

    def get_covariance(self) -> Array:
        """The covariance of the probabilistic model, in the units of the data."""
        return self._gaussian().covariance()

    def get_precision(self) -> Array:
        """The inverse of `get_covariance`, or its pseudo-inverse if it is singular."""
        return self._gaussian().precision()

    def score_samples(self, X: MatrixLike) -> Any:
        """The log-likelihood of each row under the probabilistic model.

        If the model has no noise and lies in a plane, this is the density within that plane, and
        minus infinity for a row off it.
        """
        return self._apply("_log_densities", self._checked(X), X, ())

    def _log_densities(self, data: Stored) -> Array:
        densities = self._gaussian().log_densities(data)
        single = precision_of(data).single and precision_of(self._fitted_components()).single
        with np.errstate(over="ignore"):
            return densities.astype(np.float32) if single else densities

    def score(
        self, X: MatrixLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """The mean of `score_samples`. ``y`` is ignored."""
        densities = np.asarray(self.score_samples(X))
        if sample_weight is None:
            return float(densities.mean(dtype=np.float64))
        weights = sample_weights(sample_weight, len(densities))
        counted = weights.values > 0
        shares = weights.values[counted].astype(np.float64) / weights.total
        return float((densities[counted] * shares).sum())

    def set_score_request(self, *, sample_weight: Routing = UNCHANGED) -> Self:
        """As `set_fit_request`, for `score`."""
        return self._request_weights("score", sample_weight)
