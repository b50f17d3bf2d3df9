"""What `PCA` and `IncrementalPCA` share: centred scores, the probabilistic model, and tables."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from .._backend import kernels
from .._errors import ParameterError
from .._inputs import MatrixLike, NonFiniteError, Stored, as_array, as_choice, as_flag, as_integer
from .._precision import Array, precision_of
from .._table import Table
from ._fitted import UNKNOWN, Axes, Exact, unrounded
from ._gaussian import Gaussian
from ._ignored import check_seed
from ._imputing import Conditioned
from ._projection import product, restored, standardized, whitened
from ._protocol import UNCHANGED, Routing
from ._reading import TITLES, Kind, Rotated, loadings_table, summary_table, varimax_table
from ._transformer import Transformer, sample_weights

type Whiten = bool | Literal["zca"]


def as_whitening(whiten: object) -> Whiten:
    if whiten is False or whiten is True:
        return whiten
    if isinstance(whiten, np.bool_):
        return bool(whiten)
    if isinstance(whiten, str) and whiten == "zca":
        return "zca"
    raise ParameterError(f"whiten must be True, False or 'zca'; got {whiten!r}")


class Centred(Transformer):
    whiten: Whiten
    center: bool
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
            variances = self.explained_variance_[: len(components)]
            spreads = unrounded(variances, spreads, "explained_variance_")
        scale = None if scale is None else unrounded(scale, exact.scale, "scale_")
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
            and self._container() == "default"
            and mean.tobytes() == exact.mean_bytes
        ):
            scores = kernels().project_row(X, components.T, mean, exact.mean_low)
            if scores is not None:
                return scores
        return super().transform(X, out=out)

    def _forward(self, data: Stored) -> Array:
        try:
            return self._projected(data)
        except NonFiniteError:
            if not self._takes_missing():
                raise
        return self._projected(self._imputed(data))

    def _projected(self, data: Stored) -> Array:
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
        return float(unrounded(self.noise_variance_, axes.exact.noise, "noise_variance_"))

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
        minus infinity for a row off it. With ``missing="em"``, it is that of the entries seen.
        """
        return self._apply("_log_densities", self._checked(X), X, ())

    def _log_densities(self, data: Stored) -> Array:
        try:
            densities = self._gaussian().log_densities(data)
        except NonFiniteError:
            if not self._takes_missing():
                raise
            densities = Conditioned(self._gaussian(), data).log_densities()
        with np.errstate(over="ignore"):
            return densities.astype(self._result_dtype(data), copy=False)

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

    def sample(self, n_samples: int = 1, random_state: Any = None) -> Array:
        """Rows drawn from the probabilistic model, in the units of the data.

        ``random_state`` is a seed or a generator. It defaults to the estimator's, if that has one.
        """
        count = as_integer(n_samples, "n_samples", 0)
        seed = getattr(self, "random_state", None) if random_state is None else random_state
        check_seed(seed)
        is_legacy = isinstance(seed, np.random.RandomState)
        return self._gaussian().sample(count, seed if is_legacy else np.random.default_rng(seed))

    def impute(self, X: MatrixLike) -> Any:
        """A copy of ``X`` with each missing entry set to its mean, given the rest of its row.

        NaN, None and masked entries are missing. `set_output` chooses the container.

        Examples
        --------
        >>> from semiaxis import PCA
        >>> PCA(1).fit([[0, 0], [2, 1], [4, 2]]).impute([[6, None], [None, None]]).round(6)
        array([[6., 3.],
               [2., 1.]])
        """
        data, features = self._checked(X, missing=True), self._fitted_components().shape[1]
        return self._output("_imputed", data, X, (features,), self._feature_names)

    def _imputed(self, data: Stored) -> Array:
        return Conditioned(self._gaussian(), data).imputed(self._result_dtype(data))

    def _sizes(self, axes: Axes) -> Array:
        if not self.center or "_exact" not in vars(self):
            raise ParameterError(
                "a model fitted with center=False, or made by hand, holds no correlations; "
                "use loadings('covariance') or loadings('direction')"
            )
        return axes.exact.deviations

    def loadings(self, kind: Kind = "correlation") -> Table:
        """A table with a row for each feature and a column for each component.

        Parameters
        ----------
        kind : {"correlation", "cos2", "contribution", "covariance", "direction"}
            The feature's correlation with the scores, which is 0 if it is constant; the square of
            that, the share of its variance explained; its share of the component; the direction
            times the standard deviation of its scores; or the direction.

        Examples
        --------
        >>> from semiaxis import PCA
        >>> PCA(1).fit([[0, 0], [2, 1], [4, 2]]).loadings("contribution")
        Share of each component that each feature makes up
               PC1
        x0  0.8000
        x1  0.2000
        """
        axes, kind = self._axes(), as_choice(kind, "kind", tuple(TITLES))
        sizes = self._sizes(axes) if kind in ("correlation", "cos2") else np.empty(0)
        return loadings_table(axes, sizes, self._feature_names(), kind)

    def summary(self) -> Table:
        """Each component's standard deviation, variance, share of the total and running share."""
        return summary_table(self._axes(), self.explained_variance_, self.explained_variance_ratio_)

    def varimax(self, normalize: bool = True) -> Rotated:
        """The `loadings`, rotated so that each feature leans on few factors. The model stays.

        With ``normalize``, every feature counts equally, as Kaiser and R have it. Without, the
        rotation is that of ``loadings("covariance")``.
        """
        axes, shares = self._axes(), self.explained_variance_ratio_
        normalize = as_flag(normalize, "normalize")
        return varimax_table(axes, self._sizes(axes), self._feature_names(), shares, normalize)

    def set_score_request(self, *, sample_weight: Routing = UNCHANGED) -> Self:
        """As `set_fit_request`, for `score`."""
        return self._request_weights("score", sample_weight)
