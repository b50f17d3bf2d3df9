"""The truncated SVD as an estimator, also known as latent semantic analysis."""

from typing import Any, Literal

import numpy as np

from .._backend import Operand, Weights
from .._inputs import Stored, as_choice, as_integer, as_stopping, repeated_rows
from .._precision import Array, precision_of
from ..linalg._products import images
from ..linalg._request import Request, Spectrum
from ..linalg._scatter import measure
from ..linalg._spectrum import leading_spectrum
from ..linalg._standardize import standardize
from ._ignored import check_sketch
from ._projection import product
from ._transformer import Transformer


def _score_scatter(
    request: Request, spectrum: Spectrum, components: Array
) -> tuple[Array, float, int]:
    """The centred sums of squares of the scores, and of the data, in units of ``4**exponent``."""
    X, uncentred = request.X, spectrum.data
    scatter = measure(X, request.weights, cross=False, single=False)
    centred = standardize(X, scatter, True, False, request.weights)
    along = np.einsum("kj,j->k", components, np.ldexp(scatter.mean, -uncentred.exponent))
    squares = spectrum.pairs.values - (along * scatter.weight**0.5) ** 2
    # Where the mean takes most of a square, the difference would lose digits.
    cancels = squares < spectrum.pairs.values / 2
    squares[~cancels] = np.ldexp(squares[~cancels], 2 * (uncentred.exponent - centred.exponent))
    if cancels.any():
        scores = images(centred.operand, components[cancels], single=False)
        squares[cancels] = np.einsum("ik,ik->k", scores, scores)
    return squares, centred.total(), centred.exponent


class TruncatedSVD(Transformer):
    """The leading singular directions of data that is not centred, dense or sparse.

    Parameters
    ----------
    n_components : int
        At most ``n_features``. If there are fewer samples than that, it keeps one for each.
    algorithm : {"randomized", "arpack", "auto"}
        All mean the cheapest route that meets the accuracy contract.
    tol : float
        A relative error that would do. With 0, it is the contract's.
    n_iter, n_oversamples, power_iteration_normalizer, random_state
        They tune scikit-learn's approximation, and have no effect here.

    Attributes
    ----------
    components_ : ndarray of shape (n_components_, n_features_in_)
        Orthonormal directions, by falling singular value. The largest entry of each is positive.
    singular_values_ : ndarray
    explained_variance_, explained_variance_ratio_ : ndarray
        The variance (ddof=0) of each column of the scores, and its share of that of the data.
    n_components_, n_features_in_, feature_names_in_, solver_, n_iter_
        As for `PCA`.

    Examples
    --------
    >>> TruncatedSVD(1).fit_transform([[3, 4], [6, 8]]).round(12)
    array([[ 5.],
           [10.]])
    """

    _KIND = "TruncatedSVD"

    def __init__(
        self,
        n_components: int = 2,
        *,
        algorithm: Literal["randomized", "arpack", "auto"] = "randomized",
        n_iter: int = 5,
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: object = None,
        tol: float = 0.0,
    ) -> None:
        self.n_components = n_components
        self.algorithm = algorithm
        self.n_iter = n_iter
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state
        self.tol = tol

    def _solve(self, data: Stored, weights: Weights | None) -> tuple[dict[str, Any], str | None]:
        (n, d), precision = data.shape, precision_of(data)
        wanted = as_integer(self.n_components, "n_components", 1, d, f" (n_features={d})")
        as_choice(self.algorithm, "algorithm", ("randomized", "arpack", "auto"))
        as_integer(self.n_iter, "n_iter", 0)
        check_sketch(self.n_oversamples, self.power_iteration_normalizer, self.random_state)
        count = min(wanted, repeated_rows(n, weights))
        request = Request(data, min(count, n), False, as_stopping(self.tol, None), False, weights)
        spectrum = leading_spectrum(request).resized(count)
        components = spectrum.directions(precision)
        squares, total, exponent = _score_scatter(request, spectrum, components)
        with np.errstate(over="ignore", under="ignore"):
            values = {
                "singular_values_": np.ldexp(
                    np.sqrt(spectrum.pairs.values), spectrum.data.exponent
                ),
                "explained_variance_": np.ldexp(
                    squares / spectrum.data.scatter.weight, 2 * exponent
                ),
                "explained_variance_ratio_": squares / (total or 1),
            }
            fitted = {name: array.astype(precision.dtype) for name, array in values.items()}
        others = {
            "components_": components,
            "n_components_": count,
            "n_features_in_": d,
            "solver_": spectrum.route,
            "n_iter_": spectrum.pairs.steps,
        }
        return fitted | others, spectrum.pairs.failure

    def _forward(self, data: Stored) -> Array:
        return product(Operand(data), self.components_.T, precision_of(self.components_).single)

    def _backward(self, scores: Array) -> Array:
        return product(Operand(scores), self.components_, precision_of(self.components_).single)
