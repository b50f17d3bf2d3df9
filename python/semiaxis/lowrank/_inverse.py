"""The pseudo-inverse and the polar decomposition."""

import math
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import _tuning
from .._errors import ParameterError
from .._inputs import as_array, as_choice, as_flag, as_real, require_finite
from .._precision import DOUBLE, SINGLE, Array, Precision
from ..linalg._products import orthonormal_basis, times
from ._cutoffs import single_cutoffs
from ._orthogonal import STAGE_SHARE, turned

# Turning the columns resolves nothing smaller. LAPACK may, as in a diagonal matrix.
LEAST_CUTOFF = DOUBLE.eps / 4

# With the largest singular value between these, the others and their inverses are in range.
SAFE_VALUES = (1e-200, 1e200)


class Polar(NamedTuple):
    U: Array
    P: Array


def _as_matrices(data: Any) -> tuple[Array, Precision]:
    A = as_array(data, "A", allow_complex=True)
    if A.ndim < 2:
        raise np.linalg.LinAlgError(f"A must be a matrix or a stack of them; got shape {A.shape}")
    return A, SINGLE if A.dtype.char in "efF" else DOUBLE


def _is_turned(A: Array) -> bool:
    rows, cols = A.shape[-2:]
    work = rows * cols * min(rows, cols)
    return A.dtype.kind != "c" and A.size > 0 and work >= _tuning.LEAST_TURNED_WORK


def _lapack_svd(A: Array) -> tuple[Array, Array, Array]:
    """LAPACK may not return from a matrix that holds infinity."""
    if not np.isfinite(A).all():
        require_finite(A, "A")
    wide = A if A.dtype.char in "dD" else A.astype("D" if A.dtype.kind == "c" else "d")
    return np.linalg.svd(wide, False)


def _rounded(result: Array, precision: Precision) -> Array:
    real, imaginary = ("f", "F") if precision.single else ("d", "D")
    if result.dtype.char in (real, imaginary):
        return result
    with np.errstate(over="ignore"):
        return result.astype(imaginary if result.dtype.kind == "c" else real)


def _adjoint(A: Array) -> Array:
    return (A.conj() if A.dtype.kind == "c" else A).swapaxes(-1, -2)


def _lapack_inverse(A: Array, cutoff: Array | float) -> Array:
    U, S, Vh = _lapack_svd(A)
    halves = None
    if S.size and not SAFE_VALUES[0] < S[..., 0].min() <= S.max() < SAFE_VALUES[1]:
        # In two steps, since the unit itself may be out of range.
        peaks = np.maximum(abs(A.real), abs(A.imag)).max(axis=(-2, -1), keepdims=True)
        halves = np.ldexp(1.0, -np.frexp(peaks)[1] // 2)
        U, S, Vh = _lapack_svd(A * halves * halves)
    S[np.asarray(cutoff)[..., None] * S[..., :1] >= S] = math.inf
    with np.errstate(over="ignore", invalid="ignore"):
        inverse = _adjoint(U / S[..., None, :] @ Vh)
        return inverse if halves is None else inverse * halves * halves


def _tall_inverse(A: Array, cutoff: float) -> Array:
    """Transposed."""
    columns, lengths, inverse, basis, exponent = turned(A, cutoff, True)
    np.fill_diagonal(inverse, -1)
    inverse /= -lengths[:, None]
    result = times(columns, times(inverse, basis[:, : len(lengths)].T / lengths[:, None]))
    with np.errstate(over="ignore"):
        return np.ldexp(result, -exponent, out=result) if exponent else result


def pinv(
    A: ArrayLike, rcond: float | None = None, hermitian: bool = False, *, rtol: float | None = None
) -> Array:
    """The Moore-Penrose inverse of a matrix or a stack of them, as NumPy's ``pinv``.

    Parameters
    ----------
    A : array_like of shape (..., m, n)
    rcond, rtol : float, optional
        Two names for the share of the largest singular value at or below which one counts as
        zero. The default is 50 eps of the result's dtype, since NumPy's 1e-15 lets rounding
        error through. In float32 it is less if the large columns are independent.
    hermitian : bool
        It has no effect.

    Examples
    --------
    >>> pinv([[1, 2], [2, 4]]).round(12)
    array([[0.04, 0.08],
           [0.08, 0.16]])
    """
    matrix, precision = _as_matrices(A)
    as_flag(hermitian, "hermitian")
    if rcond is not None and rtol is not None:
        raise ParameterError("rcond and rtol mean the same; give one of them")
    given = rtol if rcond is None else rcond
    if matrix.ndim > 2 and _is_turned(matrix):
        require_finite(matrix, "A")
        return np.stack([pinv(part, given) for part in matrix])
    cutoff: Array | float = DOUBLE.floor if given is None else as_real(given, "the cut-off")
    if given is None and precision.single:
        cutoff = single_cutoffs(matrix)
    if not _is_turned(matrix) or cutoff < LEAST_CUTOFF:
        return _rounded(_lapack_inverse(matrix, cutoff), precision)
    if matrix.shape[0] >= matrix.shape[1]:
        return _rounded(_tall_inverse(matrix, float(cutoff)).T, precision)
    require_finite(matrix, "A")  # The transpose would name the wrong place.
    return _rounded(_tall_inverse(matrix.T, float(cutoff)), precision)


def _tall_isometry(A: Array) -> Array:
    columns, lengths, correction, basis, _ = turned(A, 4 * DOUBLE.eps, False)
    # Of two columns, the shorter one gives way.
    correction *= lengths[:, None] / (lengths[:, None] + lengths)
    np.fill_diagonal(correction, -1)
    correction /= -lengths[:, None]
    if len(lengths) == len(basis) and lengths[-1] > STAGE_SHARE * lengths[0]:
        return times(columns, times(correction, basis.T))
    return times(orthonormal_basis(times(columns, correction), len(basis)).T, basis.T)


def polar(A: ArrayLike, side: Literal["right", "left"] = "right") -> Polar:
    """``(U, P)`` with ``A = U @ P``, or ``P @ U`` for the left side, as SciPy's ``polar``.

    ``U`` has A's shape, and is the nearest matrix to it with orthonormal columns or rows. ``P`` is
    exactly symmetric, and positive semidefinite. ``A`` may be a stack.

    Examples
    --------
    >>> U, P = polar([[0, -2], [3, 0]])
    >>> U.round(12) + 0, P.round(12) + 0
    (array([[ 0., -1.],
           [ 1.,  0.]]), array([[3., 0.],
           [0., 2.]]))
    """
    matrix, precision = _as_matrices(A)
    is_right = as_choice(side, "side", ("right", "left")) == "right"
    if not _is_turned(matrix):
        left, _, right = _lapack_svd(matrix)
        U = left @ right
        P = _adjoint(U) @ matrix if is_right else matrix @ _adjoint(U)
    elif matrix.ndim > 2:
        require_finite(matrix, "A")
        return Polar(*map(np.stack, zip(*(polar(part, side) for part in matrix), strict=True)))
    else:
        require_finite(matrix, "A")
        is_tall = matrix.shape[0] >= matrix.shape[1]
        U = _tall_isometry(matrix) if is_tall else _tall_isometry(matrix.T).T
        P = times(U.T, matrix) if is_right else times(matrix, U.T)
    P *= 0.5
    return Polar(_rounded(U, precision), _rounded(P + _adjoint(P), precision))
