"""Principal component analysis."""

from typing import Any, Literal, get_args

import numpy as np

from .._backend import Weights
from .._inputs import (
    Data,
    NonFiniteError,
    as_choice,
    as_flag,
    as_integer,
    as_stopping,
    repeated_rows,
)
from .._precision import precision_of
from ..linalg._planner import Solver
from ..linalg._request import Request
from ..linalg._spectrum import leading_spectrum
from ._centred import Centred, Whiten, as_whitening
from ._choosing import ruled_spectrum
from ._fitted import attributes
from ._ignored import check_sketch
from ._incomplete_count import incomplete_spectrum
from ._rank import Components, all_components, count_or_share, rule_of

SOLVERS = get_args(Solver.__value__)


class PCA(Centred):
    """Principal component analysis, accurate whatever the means and the conditioning.

    The data may be dense or sparse. Sparse data is centred and scaled without being made dense. A
    memory map, an array store or a Dask collection is read in blocks of rows.

    Parameters
    ----------
    n_components : int, float, {"auto", "elbow", "parallel", "mle"} or None
        How many components to keep. A fraction between 0 and 1 keeps the fewest that explain more
        than that share of the variance, and None keeps ``min(n_samples, n_features)``. The rules
        keep those that stand out from noise, which may be none: by Gavish and Donoho's threshold,
        the knee of the scree, Horn's parallel analysis, or Minka's evidence.
    whiten : bool or "zca"
        Give the scores unit variance. A direction with no variance gives scores of 0. "zca" then
        turns them back to the axes of the features.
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
    missing : {"raise", "em"}
        With "em", NaN, None and masked entries are missing, and the fit is the likeliest
        probabilistic PCA. ``tol`` and ``max_iter`` then limit EM.
    verbose : bool
        Show a progress bar. It needs tqdm.
    copy, iterated_power, n_oversamples, power_iteration_normalizer, random_state
        They have no effect: the input is never changed, and no result is a random approximation.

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
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Only after a fit on a data frame whose column names are text.
    solver_ : str
        "em", "lanczos", "power", "gram" or "row_gram". The last two are prefixed by "refined_" or
        "deflated_" if small values needed more work.
    n_iter_ : int
        The products with a block of vectors or the steps of EM, or 1 on a direct route.

    Examples
    --------
    >>> pca = PCA(1).fit([[0, 0], [2, 1], [4, 2]])
    >>> pca.explained_variance_.round(12), (pca.components_ * 5**0.5).round(12)
    (array([5.]), array([[2., 1.]]))
    """

    _KIND = "PCA"
    _LEAST_ROWS = 2

    missing: Literal["raise", "em"] = "raise"  # Formats 1 and 2 have none.

    n_samples_: int

    def __init__(
        self,
        n_components: Components = None,
        *,
        copy: bool = True,
        whiten: Whiten = False,
        svd_solver: Solver = "auto",
        tol: float = 0.0,
        iterated_power: int | str = "auto",
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: object = None,
        max_iter: int | None = None,
        center: bool = True,
        scale: bool = False,
        missing: Literal["raise", "em"] = "raise",
        verbose: bool | int = False,
    ) -> None:
        self.n_components = n_components
        self.copy = copy
        self.whiten = whiten
        self.svd_solver = svd_solver
        self.tol = tol
        self.iterated_power = iterated_power
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state
        self.max_iter = max_iter
        self.center = center
        self.scale = scale
        self.missing = missing
        self.verbose = verbose

    def _takes_missing(self) -> bool:
        return as_choice(self.missing, "missing", ("raise", "em")) == "em"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = isinstance(self.missing, str) and self.missing == "em"
        return tags

    def _solve(self, data: Data, weights: Weights | None) -> tuple[dict[str, Any], str | None]:
        (n, d), precision = data.shape, precision_of(data)
        repeated = repeated_rows(n, weights)
        everything, most = all_components(n, repeated, d), min(max(n, repeated), d)
        keep = count_or_share(self.n_components, everything, most, ", min(n_samples, n_features)")
        if weights is not None and np.count_nonzero(weights.values) == 1 and weights.total <= 1:
            raise ValueError("sample_weight leaves 1 sample, and at least 2 are required")
        center, scale = as_flag(self.center, "center"), as_flag(self.scale, "scale")
        solver = as_choice(self.svd_solver, "svd_solver", SOLVERS)
        stopping = as_stopping(self.tol, self.max_iter)
        as_whitening(self.whiten)
        as_flag(self.copy, "copy")
        if self.iterated_power != "auto":
            as_integer(self.iterated_power, "iterated_power", 0)
        check_sketch(self.n_oversamples, self.power_iteration_normalizer, self.random_state)

        request = Request(data, min(keep, n), center, stopping, scale, weights, solver, True)
        rule = rule_of(self.n_components)
        try:
            spectrum = ruled_spectrum(request, rule) if rule else leading_spectrum(request)
        except NonFiniteError:
            if not self._takes_missing():
                raise
            spectrum = None
        if spectrum is None:
            spectrum = incomplete_spectrum(request, rule, self.n_components is None)
        elif keep > n and not rule:
            spectrum = spectrum.resized(int(keep))
        fitted = attributes(spectrum, precision, center)
        fitted["n_samples_"] = n
        return fitted, spectrum.pairs.failure
