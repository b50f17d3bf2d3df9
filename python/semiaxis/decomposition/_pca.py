"""Principal component analysis."""

import numbers
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from .._errors import NotFittedError
from .._inputs import as_array, as_flag, as_integer, as_matrix
from .._precision import Array, precision_of
from ..linalg._spectrum import leading_spectrum
from ._projection import Projection
from ._whitening import Whitening

_DEFAULTS = {"n_components": None, "whiten": False, "center": True, "scale": False}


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


class PCA:
    """Principal component analysis of dense data, accurate whatever its means and conditioning.

    Parameters
    ----------
    n_components : int, float or None
        How many components to keep. A fraction between 0 and 1 keeps the fewest that explain more
        than that share of the variance. None keeps ``min(n_samples, n_features)``.
    whiten : bool
        Give the scores unit variance. A direction with no variance gives scores of 0.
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
        The mean variance of the ``n_features_in_ - n_components_`` directions left out.
    n_components_, n_samples_, n_features_in_ : int
    solver_ : str
        "gram" or "row_gram", prefixed by "refined_" if small values needed a second pass.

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
    _mean_low: Array  # What rounding took from mean_.
    _scale: Array | None  # scale_ in float64.
    _whitening: Whitening

    def __init__(
        self,
        n_components: int | float | None = None,
        *,
        whiten: bool = False,
        center: bool = True,
        scale: bool = False,
    ) -> None:
        self.n_components = n_components
        self.whiten = whiten
        self.center = center
        self.scale = scale

    def __repr__(self) -> str:
        values = {name: getattr(self, name) for name in _DEFAULTS}
        changed = (f"{name}={v!r}" for name, v in values.items() if v is not _DEFAULTS[name])
        return f"{type(self).__name__}({', '.join(changed)})"

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Find the components of ``X``, which has samples in rows. ``y`` is ignored.

        If the fit fails or is interrupted, the model stays as it was.
        """
        data = as_matrix(X, least_rows=2)
        keep = _components_to_keep(self.n_components, data.shape)
        center, scale = as_flag(self.center, "center"), as_flag(self.scale, "scale")
        as_flag(self.whiten, "whiten")
        spectrum = leading_spectrum(data, keep, center=center, scale=scale, remainder=True)

        precision = precision_of(data)
        dtype, (n, d) = precision.dtype, data.shape
        _, exponent, deviations, divisors, scatter = spectrum.data
        squares, count = spectrum.squares, len(spectrum.squares)
        variances = squares / (n - 1)
        noise = spectrum.remainder / (n - 1) / max(d - count, 1)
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
                _mean_low=(scatter.mean - mean) + scatter.mean_low if center else np.zeros(d),
                _scale=divisors,
                _whitening=Whitening(spreads, deviations, n),
            )
        return self

    def transform(self, X: ArrayLike) -> Array:
        """The scores of the rows of ``X``, of shape (n_samples, n_components_)."""
        projection, data = self._projection(), as_matrix(X)
        if data.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {data.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return projection.forward(data)

    def fit_transform(self, X: ArrayLike, y: object = None) -> Array:
        """The same as ``fit(X).transform(X)``."""
        data = as_array(X, "X")
        return self.fit(data).transform(data)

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
        return Projection(self.components_, self.mean_, self._mean_low, self._scale, whitening)
