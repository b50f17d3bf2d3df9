"""The truncated singular value decomposition."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._inputs import as_flag, as_integer, as_matrix, as_real
from .._precision import Array, precision_of
from ._spectrum import leading_spectrum, orthonormal_images


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def truncated_svd(
    A: ArrayLike, k: int, *, center: bool = False, tol: float | None = None
) -> SVDResult:
    """The ``k`` largest singular values of a dense matrix, with their vectors.

    Parameters
    ----------
    A : array_like of shape (n, d)
    k : int
        From 1 to ``min(n, d)``.
    center : bool
        Decompose ``A`` less its column means, without forming that matrix.
    tol : float, optional
        A relative error that would do. The dense solver is direct, so it does no worse than the
        accuracy contract whatever this is.

    Returns
    -------
    U : ndarray of shape (n, k)
    S : ndarray of shape (k,)
        Descending.
    Vh : ndarray of shape (k, d)
        The largest entry of each row is positive.

    Examples
    --------
    >>> U, S, Vh = truncated_svd([[3, 1], [0, 2]], 2)
    >>> float(S.prod().round(12))
    6.0
    """
    data = as_matrix(A, "A")
    k = as_integer(k, "k", 1, min(data.shape), f" for a matrix of shape {data.shape}")
    if tol is not None:
        as_real(tol, "tol")
    precision = precision_of(data)
    spectrum = leading_spectrum(data, k, center=as_flag(center, "center"), name="A")
    Vh = spectrum.directions(precision)
    # Taken from the final Vh, so that its signs carry over and A v = s u holds for each pair.
    U = orthonormal_images(spectrum.data.operand, Vh)
    S = np.ldexp(np.sqrt(spectrum.squares), spectrum.data.exponent)
    return SVDResult(U.astype(precision.dtype, copy=False), S.astype(precision.dtype), Vh)
