"""The truncated SVD as an estimator, also known as latent semantic analysis."""

from typing import Any, Literal

import numpy as np

from .._backend import Operand, Weights
from .._inputs import Data, Source, Stored, as_choice, as_integer, as_stopping, repeated_rows
from .._precision import Array, precision_of
from ..linalg._passes import condensed_images
from ..linalg._products import images
from ..linalg._request import Request
from ..linalg._scatter import measure
from ..linalg._spectrum import leading_spectrum
from ..linalg._standardize import standardize
from ._fitted import laid_out
from ._ignored import check_sketch
from ._projection import product
from ._transformer import Transformer


def _variances(X: Data, weights: Weights | None, components: Array) -> tuple[Array, Array]:
    """Of the scores, and their shares. The singular values less the means' part would cancel."""
    scatter = measure(X, weights, cross=False, single=False)
    centred = standardize(X, scatter, True, False, weights)
    if isinstance(X, Source):
        scores = condensed_images(centred.operand, components.T, centred=False)
    else:
        scores = images(centred.operand, components, single=False)
    squares = np.einsum("ik,ik->k", scores, scores)
    with np.errstate(over="ignore", under="ignore"):
        variances = np.ldexp(squares / scatter.weight, 2 * centred.exponent)
    return variances, squares / (centred.total() or 1)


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
    verbose : bool
        Show a progress bar. It needs tqdm.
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
        verbose: bool | int = False,
    ) -> None:
        self.n_components = n_components
        self.algorithm = algorithm
        self.n_iter = n_iter
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state
        self.tol = tol
        self.verbose = verbose

    def _solve(self, data: Data, weights: Weights | None) -> tuple[dict[str, Any], str | None]:
        (n, d), precision = data.shape, precision_of(data)
        wanted = as_integer(self.n_components, "n_components", 1, d, f" (n_features={d})")
        as_choice(self.algorithm, "algorithm", ("randomized", "arpack", "auto"))
        as_integer(self.n_iter, "n_iter", 0)
        check_sketch(self.n_oversamples, self.power_iteration_normalizer, self.random_state)
        count = min(wanted, repeated_rows(n, weights))
        request = Request(data, min(count, n), False, as_stopping(self.tol, None), False, weights)
        spectrum = leading_spectrum(request).resized(count)
        components = spectrum.directions(precision)
        variances, shares = _variances(data, weights, components)
        with np.errstate(over="ignore", under="ignore"):
            lengths = np.ldexp(np.sqrt(spectrum.pairs.values), spectrum.data.exponent)
            fitted = {
                "components_": laid_out(components),
                "singular_values_": lengths.astype(precision.dtype),
                "explained_variance_": variances.astype(precision.dtype),
                "explained_variance_ratio_": shares.astype(precision.dtype),
                "n_components_": count,
                "n_features_in_": d,
                "solver_": spectrum.route,
                "n_iter_": spectrum.pairs.steps,
            }
        return fitted, spectrum.pairs.failure

    def _forward(self, data: Stored) -> Array:
        components = self._fitted_components()
        return product(Operand(data), components.T, precision_of(components).single)

    def _backward(self, scores: Array) -> Array:
        components = self._fitted_components()
        return product(Operand(scores), components, precision_of(components).single)
