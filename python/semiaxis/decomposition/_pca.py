"""Principal component analysis."""

import copy
import numbers
from typing import Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from .._backend import Weights
from .._errors import ConvergenceError, NotFittedError
from .._inputs import (
    MatrixLike,
    Stored,
    as_array,
    as_flag,
    as_integer,
    as_matrix,
    as_stopping,
    as_weights,
)
from .._precision import Array, precision_of
from ..linalg._planner import Solver
from ..linalg._request import Request, Spectrum
from ..linalg._spectrum import leading_spectrum
from ._projection import Projection
from ._whitening import Whitening

_DEFAULTS = {
    "n_components": None,
    "whiten": False,
    "svd_solver": "auto",
    "tol": 0.0,
    "max_iter": None,
    "center": True,
    "scale": False,
}
SOLVERS = get_args(Solver)


def _components_to_keep(n_components: object, shape: tuple[int, ...]) -> int | float:
    if n_components is None:
        return min(shape)
    if isinstance(n_components, int | numbers.Integral):
        return as_integer(
            n_components, "n_components", 0, min(shape), ", min(n_samples, n_features)"
        )
    if not isinstance(n_components, numbers.Real):
        error = ValueError if isinstance(n_components, str) else TypeError
        raise error(f"n_components must be an integer, a fraction or None; got {n_components!r}")
    if not 0 < float(n_components) < 1:
        raise ValueError(
            f"n_components as a float is a share of the variance, and must be strictly between "
            f"0 and 1; got {n_components}. For a count, pass an integer"
        )
    return float(n_components)


def _sample_weights(sample_weight: ArrayLike, samples: int) -> Weights:
    weights = as_weights(sample_weight, samples, "sample_weight")
    if weights.total == 0:
        raise ValueError("sample_weight must not be all zeros")
    return weights


class PCA:
    """Principal component analysis, accurate whatever the means and the conditioning.

    The data may be dense or sparse. Sparse data is centred and scaled without being made dense.

    Parameters
    ----------
    n_components : int, float or None
        How many components to keep. A fraction between 0 and 1 keeps the fewest that explain more
        than that share of the variance. None keeps ``min(n_samples, n_features)``.
    whiten : bool
        Give the scores unit variance. A direction with no variance gives scores of 0.
    svd_solver : {"auto", "full", "covariance_eigh", "arpack", "randomized", "power"}
        All meet the accuracy contract, and "auto" picks the cheapest. "covariance_eigh" forms the
        Gram matrix of the shorter side, and "full" also refines it. "arpack" and "randomized" are
        both block Lanczos, and "power" is block power iteration.
    tol : float
        A relative error that would do. With 0, it is the contract's.
    max_iter : int or None
        The most products of the covariance with a block of vectors.
    center : bool
        Subtract the column means.
    scale : bool
        Divide each column by its standard deviation (ddof=1). A constant column is left as it is.

    Attributes
    ----------
    components_ : ndarray of shape (n_components_, n_features_in_)
        Orthonormal directions, by falling variance. The largest entry of each is positive.
    explained_variance_, explained_variance_ratio_, singular_values_ : ndarray
        One entry for each component.
    mean_ : ndarray of shape (n_features_in_,)
        Zeros if ``center`` is False.
    scale_ : ndarray of shape (n_features_in_,) or None
    noise_variance_ : float
        The mean variance of the ``n_features_in_ - n_components_`` directions left out. If they
        hold only a tiny share of the total, it is accurate to about 1%.
    n_components_, n_samples_, n_features_in_ : int
    solver_ : str
        "lanczos", "power", "gram" or "row_gram". The last two are prefixed by "refined_" or
        "deflated_" if small values needed more work.
    n_iter_ : int
        The products with a block of vectors, or 1 on a direct route.

    Examples
    --------
    >>> pca = PCA(1).fit([[0, 0], [2, 1], [4, 2]])
    >>> pca.explained_variance_.round(12), (pca.components_ * 5**0.5).round(12)
    (array([5.]), array([[2., 1.]]))
    """

    components_: Array
    explained_variance_: Array
    explained_variance_ratio_: Array
    singular_values_: Array
    mean_: Array
    scale_: Array | None
    noise_variance_: float
    n_components_: int
    n_samples_: int
    n_features_in_: int
    solver_: str
    n_iter_: int
    _mean_low: Array  # What rounding took from mean_.
    _scale: Array | None  # scale_ in float64.
    _whitening: Whitening

    def __init__(
        self,
        n_components: int | float | None = None,
        *,
        whiten: bool = False,
        svd_solver: Solver = "auto",
        tol: float = 0.0,
        max_iter: int | None = None,
        center: bool = True,
        scale: bool = False,
    ) -> None:
        self.n_components = n_components
        self.whiten = whiten
        self.svd_solver = svd_solver
        self.tol = tol
        self.max_iter = max_iter
        self.center = center
        self.scale = scale

    def __repr__(self) -> str:
        values = {name: getattr(self, name) for name in _DEFAULTS}
        changed = (
            f"{name}={v!r}" for name, v in values.items() if repr(v) != repr(_DEFAULTS[name])
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def fit(self, X: MatrixLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Find the components of ``X``, which has samples in rows. ``y`` is ignored.

        Integer weights act as repeated rows; `covariance` gives the rule for others. If the fit
        fails or is interrupted, the model stays as it was.
        """
        return self._fit(as_matrix(X, least_rows=2), sample_weight)

    def _fit(self, data: Stored, sample_weight: ArrayLike | None) -> Self:
        keep = _components_to_keep(self.n_components, data.shape)
        center, scale = as_flag(self.center, "center"), as_flag(self.scale, "scale")
        as_flag(self.whiten, "whiten")
        if not isinstance(self.svd_solver, str) or self.svd_solver not in SOLVERS:
            raise ValueError(
                f"svd_solver must be one of {', '.join(SOLVERS)}; got {self.svd_solver!r}"
            )
        stopping = as_stopping(self.tol, self.max_iter)
        weights = None if sample_weight is None else _sample_weights(sample_weight, data.shape[0])
        request = Request(data, keep, center, stopping, scale, weights, self.svd_solver, True)
        spectrum = leading_spectrum(request)
        if spectrum.pairs.failure is not None:
            raise ConvergenceError(spectrum.pairs.failure, copy.copy(self)._adopt(data, spectrum))
        return self._adopt(data, spectrum)

    def _adopt(self, data: Stored, spectrum: Spectrum) -> Self:
        precision, center, scale = precision_of(data), self.center, self.scale
        dtype, (n, d) = precision.dtype, data.shape
        _, exponent, deviations, divisors, scatter, dof, _ = spectrum.data
        squares, count = spectrum.pairs.values, len(spectrum.pairs.values)
        variances = squares / dof
        noise = spectrum.remainder / dof / max(d - count, 1)
        mean = scatter.mean.astype(dtype) if center else np.zeros(d, dtype)
        # A variance may be out of range where the data is not. It is then inf or 0.
        with np.errstate(over="ignore", under="ignore"):
            spreads = np.ldexp(np.sqrt(variances), exponent)
            if (count and spreads[0] == np.inf) or (scale and deviations.max() == np.inf):
                raise ValueError("X is too large in magnitude: its standard deviation overflows")
            vars(self).update(
                components_=spectrum.directions(precision),
                explained_variance_=np.ldexp(variances, 2 * exponent).astype(dtype),
                explained_variance_ratio_=(squares / (spectrum.total or 1)).astype(dtype),
                singular_values_=np.ldexp(np.sqrt(squares), exponent).astype(dtype),
                mean_=mean,
                scale_=None if divisors is None else divisors.astype(dtype),
                noise_variance_=dtype.type(np.ldexp(noise, 2 * exponent)),
                n_components_=count,
                n_samples_=n,
                n_features_in_=d,
                solver_=spectrum.route,
                n_iter_=spectrum.pairs.steps,
                _mean_low=(scatter.mean - mean) + scatter.mean_low if center else np.zeros(d),
                _scale=divisors,
                _whitening=Whitening(spreads, deviations, n),
            )
        return self

    def transform(self, X: MatrixLike) -> Array:
        """The scores of the rows of ``X``, of shape (n_samples, n_components_)."""
        projection, data = self._projection(), as_matrix(X)
        if data.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {data.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return projection.forward(data)

    def fit_transform(
        self, X: MatrixLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Array:
        """The same as ``fit(X).transform(X)``."""
        data = as_matrix(X, least_rows=2)
        return self._fit(data, sample_weight)._projection().forward(data)

    def inverse_transform(self, X: ArrayLike) -> Array:
        """The points, in the space of the data, that have the scores ``X``."""
        projection, scores = self._projection(), as_array(X, "X")
        count = len(projection.components)
        if scores.ndim not in (1, 2) or scores.shape[-1] != count:
            raise ValueError(
                f"X must have a column for each of the {count} components; got shape {scores.shape}"
            )
        points = projection.backward(np.atleast_2d(scores))
        return points if scores.ndim == 2 else points[0]

    def _projection(self) -> Projection:
        if not hasattr(self, "components_"):
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")
        whitening = self._whitening if self.whiten else None
        return Projection(
            self.components_,
            self.mean_,
            self._mean_low,
            self._scale,
            self._whitening.features,
            whitening,
        )
