"""The best matrix of a given rank, and the rank that noise leaves."""

import dataclasses
import math
from typing import Literal, get_args

import numpy as np
from numpy.typing import DTypeLike

from .._backend import Operand
from .._errors import ParameterError
from .._inputs import (
    BY_CONTRACT,
    MatrixLike,
    NamedColumns,
    as_choice,
    as_data,
    as_flag,
    as_real,
)
from .._precision import DOUBLE, Array, precision_of
from ..decomposition._choosing import Choice, Counter, choose, counter_of
from ..decomposition._projection import product
from ..decomposition._rank import count_or_share
from ..decomposition._rules import count_above, noise_length
from ..linalg._factors import converged, require_converged
from ..linalg._request import Request, Spectrum
from ..linalg._scree import Scree
from ..linalg._split import Split
from ..linalg._svd import singular_factors

type Rule = Literal["auto", "elbow", "parallel"]
RULES = get_args(Rule.__value__)

# The total less the kept squares has the contract's digits if it is at least this share.
CLEAR_REMAINDER = 1e-2


@dataclasses.dataclass(frozen=True, eq=False)
class Approximation:
    """The matrix ``U * S @ Vh``, plus ``mean`` in every row if that is not None.

    The errors are the Frobenius and spectral norms of its difference from the data.
    """

    U: Array
    S: Array
    Vh: Array
    mean: Array | None
    frobenius_error: float
    spectral_error: float

    @property
    def rank(self) -> int:
        return len(self.S)

    @property
    def storage(self) -> int:
        """The numbers that it holds."""
        return sum(x.size for x in (self.U, self.S, self.Vh, self.mean) if x is not None)

    def toarray(self) -> Array:
        """The product of the factors."""
        single = precision_of(self.Vh).single
        return product(Operand(self.U), self.S[:, None] * self.Vh, single, bias=self.mean)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("an Approximation holds factors, so its array must be made")
        return np.asarray(self.toarray(), dtype)

    def __repr__(self) -> str:
        return (
            f"<Approximation of rank {self.rank} to {len(self.U)} x {self.Vh.shape[1]}, "
            f"storage={self.storage}, frobenius_error={self.frobenius_error:.4g}, "
            f"spectral_error={self.spectral_error:.4g}>"
        )


def _request(X: MatrixLike, center: bool) -> Request:
    return Request(as_data(X), 0, as_flag(center, "center"), BY_CONTRACT, remainder=True)


def _chosen(X: MatrixLike, request: Request, counter: Counter) -> Choice:
    with NamedColumns(X):
        return choose(request, counter)


def _as_noise(noise: float | None) -> float | None:
    return None if noise is None else as_real(noise, "noise")


def optimal_rank(
    X: MatrixLike, noise: float | None = None, *, center: bool = False, rule: Rule = "auto"
) -> int:
    """How many singular values of ``X`` stand out from noise. It may be none.

    Parameters
    ----------
    X : array_like or sparse matrix of shape (n, d)
    noise : float, optional
        The standard deviation of the noise in an entry. Without it, the median singular value
        tells, so the rank must be below half of ``min(n, d)``.
    center : bool
        Take out the column means first, as `PCA` does.
    rule : {"auto", "elbow", "parallel"}
        As for `PCA`'s ``n_components``. Only "auto", the optimal threshold, takes ``noise``.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> noise = rng.standard_normal((200, 50))
    >>> signal = rng.standard_normal((200, 3)) @ rng.standard_normal((3, 50))
    >>> optimal_rank(signal + noise), optimal_rank(noise)
    (3, 0)
    """
    request, rule = _request(X, center), as_choice(rule, "rule", RULES)
    if noise is not None and rule != "auto":
        raise ParameterError(f"only rule='auto' takes a noise level; got rule={rule!r}")
    counter = counter_of(rule, precision_of(request.X), _as_noise(noise))
    return _chosen(X, request, counter).n_components


def _remainder(spectrum: Spectrum) -> float:
    operand = spectrum.data.operand
    is_clear = spectrum.remainder >= CLEAR_REMAINDER * spectrum.total
    if is_clear or not isinstance(operand.data, np.ndarray):
        return spectrum.remainder
    directions = spectrum.directions(DOUBLE)
    return float(Split(operand, directions.T, -directions).squares(operand.data)[1].sum())


def _assembled(request: Request, spectrum: Spectrum, errors: list[float]) -> Approximation:
    """``errors`` are squares, in the spectrum's unit."""
    precision = precision_of(request.X)
    mean = spectrum.data.scatter.mean.astype(precision.dtype) if request.center else None
    with np.errstate(over="ignore"):
        norms = np.ldexp(np.sqrt(errors), spectrum.data.exponent).tolist()
    U, S, Vh = singular_factors(spectrum, precision)
    return Approximation(U, S, Vh, mean, *norms)


def approximate(X: MatrixLike, k: int | float | Rule, *, center: bool = False) -> Approximation:
    """The matrix of rank ``k`` that is nearest to ``X``, in both the Frobenius and spectral norms.

    Parameters
    ----------
    X : array_like or sparse matrix of shape (n, d)
    k : int, float or {"auto", "elbow", "parallel"}
        A rank from 0 to ``min(n, d)``, a share of the sum of squares to exceed, or a rule.
    center : bool
        Approximate ``X`` less its column means, and keep those too.

    Examples
    --------
    >>> best = approximate([[3, 0], [0, 2], [0, 0]], 1)
    >>> abs(best.toarray()).round(12).tolist(), round(best.spectral_error, 12), best.storage
    ([[3.0, 0.0], [0.0, 0.0], [0.0, 0.0]], 2.0, 6)
    """
    request = _request(X, center)
    side = min(request.X.shape)
    if isinstance(k, str):
        counter = counter_of(as_choice(k, "k", RULES), precision_of(request.X))
        count: int | float = _chosen(X, request, counter).n_components
    else:
        count = count_or_share(k, side, side, f" for a matrix of shape {request.X.shape}", "k")
    with NamedColumns(X):
        if isinstance(count, float):
            count = len(converged(request._replace(keep=count)).pairs.values)
        longer = converged(request._replace(keep=min(count + 1, side)))
    spectrum, following = longer.resized(count), float(longer.pairs.values[count:].sum())
    rest = max(_remainder(spectrum), following) if following else 0.0
    return _assembled(request, spectrum, [rest, following])


def denoise(
    X: MatrixLike,
    noise: float | None = None,
    *,
    method: Literal["shrink", "threshold"] = "shrink",
    center: bool = False,
) -> Array:
    """An estimate of the low-rank matrix that ``X`` is, but for independent noise of one level.

    Parameters
    ----------
    X, noise, center
        As for `optimal_rank`.
    method : {"shrink", "threshold"}
        Shrink each singular value to the one of least squared error (Gavish and Donoho, 2017), or
        keep the `optimal_rank` largest as they are.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> signal = rng.standard_normal((200, 3)) @ rng.standard_normal((3, 50))
    >>> round(float(np.std(denoise(signal + rng.standard_normal((200, 50))) - signal)), 1)
    0.3
    """
    request, level = _request(X, center), _as_noise(noise)
    shrinks = as_choice(method, "method", ("shrink", "threshold")) == "shrink"

    def edges(scree: Scree) -> tuple[float, float]:
        """Of the singular values of pure noise."""
        length, root = noise_length(scree, level), math.sqrt(scree.sides[0] / scree.sides[1])
        return length * (1 - root), length * (1 + root)

    def beyond_noise(scree: Scree) -> int:
        return count_above(scree, edges(scree)[1])

    counter = beyond_noise if shrinks else counter_of("auto", precision_of(request.X), level)
    choice = _chosen(X, request, counter)
    spectrum = require_converged(choice.spectrum())
    result = _assembled(request, spectrum, [0, 0])
    if shrinks and result.rank:
        low, high = (edge**2 / spectrum.pairs.values for edge in edges(choice.scree))
        result.S[:] *= np.sqrt(np.maximum((1 - low) * (1 - high), 0))
    return result.toarray()
