"""Hotelling's T2 and the squared prediction error, with their limits."""

import copy
import functools
import math
import operator
from typing import Any, Literal, Self

import numpy as np

from .._errors import not_fitted_error
from .._format import FORMAT, require_known_format
from .._inputs import (
    Data,
    MatrixLike,
    NonFiniteError,
    Source,
    Stored,
    as_choice,
    located,
    name_column,
)
from .._precision import DOUBLE, Array, precision_of
from .._quantiles import MOST_FREEDOM, as_confidence, hotelling_quantile
from ..decomposition import PCA, IncrementalPCA
from ..decomposition._protocol import Estimator
from ..linalg._products import gram_of, times
from ..linalg._split import Split, dense_parts
from ..linalg._symmetric import direct_values
from ._limits import spe_limit

# The rows of the fit have a mean T2 that is this close to what the model makes it.
SAME_ROWS = 1e-4


def _residual_gram(split: Split, block: Stored, _: Array | None = None) -> Array:
    elements = max(1 << 19, block.shape[1] ** 2)
    gram = np.zeros((block.shape[1],) * 2)
    for first, part in dense_parts(block, elements):
        with located(first, "a block of X"):
            gram += gram_of(split.residuals(part))
    return gram


def _residual_squares(split: Split, data: Data) -> Array:
    """The eigenvalues of the residuals' Gram matrix."""
    if data.shape[0] < data.shape[1]:
        gram = gram_of(split.residuals(data).T)
    elif isinstance(data, Source):
        gram = np.asarray(data.reduce(functools.partial(_residual_gram, split), operator.add))
    else:
        gram = _residual_gram(split, data)
    return np.asarray(np.maximum(direct_values(gram), 0))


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
            raise TypeError(f"pca must be a PCA or an IncrementalPCA; got {self.pca!r:.60}")
        model = self.pca
        if is_own := not model.__sklearn_is_fitted__():
            model = copy.copy(model).fit(X)
        data, gaussian = model._checked(X), model._gaussian()
        split, count, rows = gaussian.split(), len(gaussian.spreads), data.shape[0]
        samples, center = min(model._axes().exact.samples, MOST_FREEDOM), bool(model.center)
        try:
            if not is_own and rows == samples:
                total = float(split.squares(data)[0].sum())
                is_own = math.isclose(total, count * (rows - 1), rel_tol=SAME_ROWS)
            squares = _residual_squares(split, data) if gaussian.across else np.zeros(1)
        except NonFiniteError as error:
            raise name_column(error, X) from None
        if gaussian.across and is_own and rows - center <= count:
            raise ValueError(
                f"{count} components fit these {rows} rows exactly, so they show nothing of the "
                "noise; keep fewer components, or fit the monitor on other rows"
            )
        t2_limit = count and hotelling_quantile(level, count, samples - center)
        t2_limit *= (1 + center / samples) * (samples - 1) / (samples - center)
        length = float(gaussian.rounding(t2_limit)) if gaussian.across else 0.0
        if squares.sum() > length**2:
            fit = (gaussian.spreads**2 * (rows - 1), center) if is_own else None
            limit = spe_limit(level, squares[squares > 0], gaussian.across, rows, fit)
            length = max(length, math.sqrt(limit))
        self._adopt(model._snapshot())
        self.t2_limit_, self._spe_root = float(t2_limit), math.ldexp(length, gaussian.exponent)
        self.spe_limit_ = self._spe_root * self._spe_root
        return self

    def _adopt(self, model: PCA | IncrementalPCA) -> None:
        gaussian = model._gaussian()
        self.pca_, self.n_features_in_ = model, len(model.mean_)
        self._split, self._exponent = gaussian.split(), gaussian.exponent

    def _checked(self, X: MatrixLike) -> Data:
        if "pca_" not in vars(self):
            raise not_fitted_error("this Monitor is not fitted yet; call fit first")
        return self.pca_._matching(X, self.n_features_in_)

    def _squares(self, X: MatrixLike) -> tuple[Array, Data]:
        data = self._checked(X)
        try:
            return self._split.squares(data), data
        except NonFiniteError as error:
            raise name_column(error, X) from None

    def _published(self, values: Array, data: Data, exponent: int = 0) -> Array:
        dtype = precision_of(data if precision_of(self.pca_.components_).single else DOUBLE).dtype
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
        return np.where((t2 > self.t2_limit_) | (spe > root * root), -1, 1)

    def contributions(self, X: MatrixLike, statistic: Literal["spe", "t2"] = "spe") -> Array:
        """What each feature adds to a statistic. None is negative, and a row's add up to it.

        For the SPE they are the squared residuals. For T2 they are the squared whitened scores,
        turned back to the axes of the features.
        """
        data, matrix = self._checked(X), self._split.matrix
        is_spe = as_choice(statistic, "statistic", ("spe", "t2")) == "spe"
        try:
            parts = self._split.residuals(data) if is_spe else self._split.scores(data)
        except NonFiniteError as error:
            raise name_column(error, X) from None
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
            self._adopt(self.pca_)
