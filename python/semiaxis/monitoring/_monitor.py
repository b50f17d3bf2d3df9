"""Hotelling's T2 and the squared prediction error, with their limits."""

import copy
import math
from typing import Any, Literal, Self

import numpy as np

from .._errors import not_fitted_error
from .._format import FORMAT, require_known_format
from .._inputs import Data, MatrixLike, NamedColumns, as_choice
from .._precision import Array
from .._quantiles import MOST_FREEDOM, as_confidence, hotelling_quantile
from ..decomposition import PCA, IncrementalPCA
from ..decomposition._gaussian import Gaussian
from ..decomposition._protocol import Estimator
from ..linalg._products import times
from ._limits import spe_limit
from ._residuals import residuals_of


def _longest_residual(
    level: float,
    model: PCA | IncrementalPCA,
    gaussian: Gaussian,
    data: Data,
    are_own: bool,
    t2_limit: float,
) -> float:
    """The root of the limit of the SPE, in the unit of the model's Gaussian."""
    center = bool(model.center)
    if not gaussian.across:
        gaussian.split().squares(data)  # Checks the values.
        return 0.0
    # A row with a weight of 2 says no more about the noise than one with 1.
    samples = min(gaussian.samples, getattr(model, "n_samples_", MOST_FREEDOM))
    residuals = residuals_of(gaussian.split(), data, center, samples, are_own)
    least = float(gaussian.rounding(t2_limit))
    if residuals.squares.sum() > least**2 and residuals.freedom > 0:
        limit = spe_limit(level, residuals, gaussian.across, gaussian.spreads, samples, center)
        return max(least, math.sqrt(limit))
    if samples - center <= len(gaussian.spreads):
        raise ValueError(
            f"{len(gaussian.spreads)} components fit these {data.shape[0]} rows exactly, so they "
            "show nothing of the noise; keep fewer components, or fit the monitor on other rows"
        )
    return least


class Monitor(Estimator):
    """Flags rows that are unlike normal operation. Its limits need SciPy.

    T2 is a row's squared Mahalanobis distance along the components, and the squared prediction
    error (SPE, or Q) is that of its residual, in the model's scaled units.

    Parameters
    ----------
    pca : PCA or IncrementalPCA
        `fit` uses a copy, and fits that if it is not fitted. Sensors in different units need
        ``scale=True``.
    confidence : float
        The chance that a new, normal row is within a limit. It holds for each of the two, so
        `predict` flags about twice the rest.

    Attributes
    ----------
    pca_ : PCA or IncrementalPCA
    t2_limit_, spe_limit_ : float
        For independent Gaussian rows. `predict` follows a change to them.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> normal = rng.standard_normal((500, 1)) * [1, 1, 1, 1] + rng.normal(0, 0.1, (500, 4))
    >>> monitor = Monitor(PCA(1)).fit(normal)
    >>> monitor.predict([[1, 1, 1, 1], [5, 5, 5, 5], [1, 1, 1, 2]])
    array([ 1, -1, -1])
    >>> monitor.contributions([[1, 1, 1, 2]]).argmax(axis=1)
    array([3])
    """

    pca_: PCA | IncrementalPCA
    t2_limit_: float
    spe_limit_: float

    def __init__(self, pca: PCA | IncrementalPCA, confidence: float = 0.99) -> None:
        self.pca = pca
        self.confidence = confidence

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Set the limits from rows of normal operation: those of the model's fit, or others."""
        level = as_confidence(self.confidence)
        if not isinstance(self.pca, PCA | IncrementalPCA):
            raise TypeError(
                f"pca must be a PCA or IncrementalPCA of semiaxis; got {self.pca!r:.60}"
            )
        model = self.pca
        if is_own := not model.__sklearn_is_fitted__():
            model = copy.copy(model).fit(X)
        data, model = model._checked(X), model._snapshot()
        gaussian = model._gaussian()
        count, center = len(gaussian.spreads), bool(model.center)
        samples = min(gaussian.samples, MOST_FREEDOM)
        t2_limit = count and hotelling_quantile(level, count, samples - center)
        t2_limit *= (1 + center / samples) * (samples - 1) / (samples - center)
        with NamedColumns(X):
            length = _longest_residual(level, model, gaussian, data, is_own, t2_limit)
        self._adopt(model, gaussian)
        self.t2_limit_, self._spe_root = float(t2_limit), math.ldexp(length, gaussian.exponent)
        self.spe_limit_ = self._spe_root * self._spe_root
        return self

    def _adopt(self, model: PCA | IncrementalPCA, gaussian: Gaussian) -> None:
        self.pca_, self.n_features_in_ = model, len(model.mean_)
        self._split, self._exponent = gaussian.split(), gaussian.exponent

    def _checked(self, X: MatrixLike) -> Data:
        if "pca_" not in vars(self):
            raise not_fitted_error("this Monitor is not fitted yet; call fit first")
        return self.pca_._matching(X, self.n_features_in_)

    def _squares(self, X: MatrixLike) -> tuple[Array, Data]:
        data = self._checked(X)
        with NamedColumns(X):
            return self._split.squares(data), data

    def _published(self, values: Array, data: Data, exponent: int = 0) -> Array:
        dtype = self.pca_._result_dtype(data)
        with np.errstate(over="ignore", under="ignore"):
            return np.asarray(np.ldexp(values, exponent, out=values).astype(dtype, copy=False))

    def t2(self, X: MatrixLike) -> Array:
        """Hotelling's T2 of each row. A component with no variance counts as residual."""
        squares, data = self._squares(X)
        return self._published(squares[0], data)

    def spe(self, X: MatrixLike) -> Array:
        """The squared prediction error of each row."""
        squares, data = self._squares(X)
        return self._published(squares[1], data, 2 * self._exponent)

    def predict(self, X: MatrixLike) -> Array:
        """-1 for a row beyond either limit, and 1 for the others."""
        t2, spe = self._squares(X)[0]
        is_edited = self.spe_limit_ != self._spe_root * self._spe_root
        root = math.sqrt(self.spe_limit_) if is_edited else self._spe_root
        root = math.ldexp(root, -self._exponent)
        return np.asarray(np.where((t2 > self.t2_limit_) | (spe > root * root), -1, 1))

    def contributions(self, X: MatrixLike, statistic: Literal["spe", "t2"] = "spe") -> Array:
        """What each feature adds to a statistic. None is negative, and a row's add up to it.

        For the SPE they are the squared residuals. For T2 they are the squared whitened scores,
        turned back to the axes of the features.
        """
        data, matrix = self._checked(X), self._split.matrix
        is_spe = as_choice(statistic, "statistic", ("spe", "t2")) == "spe"
        with NamedColumns(X):
            parts = self._split.residuals(data) if is_spe else self._split.scores(data)
        if not is_spe:
            parts = times(parts, (matrix / np.sqrt(np.square(matrix).sum(axis=0))).T)
        with np.errstate(over="ignore"):
            np.square(parts, out=parts)
        return self._published(parts, data, 2 * self._exponent * is_spe)

    def __sklearn_is_fitted__(self) -> bool:
        return "pca_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.transformer_tags = "outlier_detector", None
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return {x: y for x, y in vars(self).items() if x != "_split"} | {"format": FORMAT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        require_known_format(state.pop("format"), "the pickle")
        vars(self).update(state)
        if "pca_" in state:
            self._adopt(self.pca_, self.pca_._gaussian())
