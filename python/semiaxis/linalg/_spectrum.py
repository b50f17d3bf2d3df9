"""The leading singular values and vectors of dense data, by the cheapest route that is accurate.

The Gram matrix of the shorter side squares the condition number. So after each attempt an error
estimate says whether the kept values meet the contract, and if not, the next route runs:
float32 products, then float64 products, then a backward-stable SVD.
"""

import math
from typing import NamedTuple

import numpy as np

from .._backend import Operand, active
from .._inputs import non_finite_error
from .._precision import DOUBLE, Array, Precision, precision_of
from ._scatter import measure
from ._standardize import Standardized, standardize

# The eigen-solver's error in an eigenvalue, over the Frobenius norm.
SOLVER_ROUNDING = 6 * DOUBLE.eps

# Multiply-adds below which float32 products save too little to risk a second attempt.
LEAST_SINGLE_WORK = 1e6

# Sums of squares between these have lost nothing to the range of float32.
SINGLE_RANGE = (1e-20, 1e30)

# What the kept values leave of the total must be this many times its error bound.
REMAINDER_MARGIN = 100


class Spectrum(NamedTuple):
    """Squared singular values of ``data.operand``, and its vectors on the shorter side."""

    data: Standardized
    squares: Array  # The kept ones, descending.
    vectors: Array  # In rows: right vectors if the data is tall, left vectors if it is wide.
    total: float  # The sum of all squares.
    remainder: float  # The sum of those not kept.
    route: str

    @property
    def is_wide(self) -> bool:
        return _is_wide(self.data.operand.data)

    def directions(self, precision: Precision) -> Array:
        """The right vectors in rows, with the conventional signs."""
        rows = self.vectors
        if self.is_wide:
            rows = orthonormal_images(self.data.operand.T, rows).T
        return active()[0].oriented(rows, precision.single)


def orthonormal_images(operand: Operand, vectors: Array) -> Array:
    """From singular vectors of one side, in rows, those of the other side, in columns."""
    kernels, threads = active()
    images = kernels.project(operand, vectors.T, None, False, threads)
    if images is None:
        raise non_finite_error(operand.data, "X")
    return kernels.orthonormalize(images, threads)


def _is_wide(X: Array) -> bool:
    return bool(X.shape[0] < X.shape[1])


def _count_kept(squares: Array, total: float, keep: int | float) -> int:
    """A fraction keeps the fewest values whose share of the total exceeds it."""
    if isinstance(keep, int):
        return keep
    enough = int(np.searchsorted(np.cumsum(squares), keep * total, side="right")) + 1
    return min(enough, len(squares)) if total > 0 else 1


def _leading_pairs(gram: Array, count: int) -> tuple[Array, Array]:
    """Eigenvalues, descending, and eigenvectors in rows."""
    kernels, threads = active()
    result = kernels.eigh(gram, "auto", len(gram) - count, count, True, False, threads)
    if result is None:
        raise non_finite_error(gram, "the Gram matrix")
    return result[0][::-1], result[1][:, ::-1].T


def _are_resolved(
    squares: Array, vectors: Array, gram: Array, total: float, rounding: float, precision: Precision
) -> bool:
    """Whether these eigenvalues of a rounded Gram matrix give singular values within contract."""
    if len(squares) == 0 or total == 0:
        return True
    largest, smallest = float(squares[0]), float(squares[-1])
    if smallest <= 0:
        return False

    def allowed(square: Array | float) -> Array | float:
        return 2 * (precision.rtol * square + precision.floor * (square * largest) ** 0.5)

    solver_error = SOLVER_ROUNDING * math.sqrt(largest * total)  # At least the Frobenius norm.
    if rounding * largest + solver_error <= allowed(smallest):
        return True
    # Entries err independently and in proportion to their size, which gives |E v| for each vector.
    row_squares = np.einsum("ij,ij->i", gram, gram)
    errors = rounding * np.sqrt(np.einsum("ki,ki,i->k", vectors, vectors, row_squares))
    errors += SOLVER_ROUNDING * math.sqrt(row_squares.sum())
    return bool(np.all(errors <= allowed(squares)))


def _is_resolved_rest(rest: float, gram: Array, total: float, rounding: float) -> bool:
    """Whether the total less the kept eigenvalues has digits left."""
    if rest >= REMAINDER_MARGIN * (rounding + SOLVER_ROUNDING) * total:
        return True
    error = rounding * math.hypot(*gram.diagonal()) + SOLVER_ROUNDING * total
    return rest >= REMAINDER_MARGIN * error


def _gram_matrix(
    X: Array, center: bool, scale: bool, single: bool, name: str
) -> tuple[Standardized, Array, float]:
    if not _is_wide(X):
        data = standardize(X, measure(X, cross=True, single=single, name=name), center, scale)
        return data, data.column_gram(), data.scatter.rounding
    data = standardize(X, measure(X, cross=False, single=False, name=name), center, scale)
    kernels, threads = active()
    return data, *kernels.row_gram(data.operand, single, threads)


def leading_spectrum(
    X: Array,
    keep: int | float,
    *,
    center: bool,
    scale: bool = False,
    remainder: bool = False,
    name: str = "X",
) -> Spectrum:
    """``keep`` is a count, or the share of the total sum of squares to exceed.

    With ``remainder``, that field is accurate too, even if it is a tiny share of the total.
    """
    precision, wide = precision_of(X), _is_wide(X)
    side = min(X.shape)
    rank_limit = min(side, len(X) - center)
    route = "row_gram" if wide else "gram"
    try_single = precision.single and X.size * side >= LEAST_SINGLE_WORK

    for single in (True, False) if try_single else (False,):
        data, gram, rounding = _gram_matrix(X, center, scale, single, name)
        total = float(gram.trace())
        if single and wide and not SINGLE_RANGE[0] < total < SINGLE_RANGE[1]:
            continue
        squares, vectors = _leading_pairs(gram, max(keep, 1) if isinstance(keep, int) else side)
        count = _count_kept(squares, total, keep)
        squares, vectors = np.maximum(squares[:count], 0), vectors[:count]
        squares[rank_limit:] = 0
        rest = max(total - float(squares.sum()), 0.0) if count < rank_limit else 0.0
        # For a float32 result, float64 products leave an error far below the contract's floor.
        if (precision.single and not single) or (
            (not remainder or count >= rank_limit or _is_resolved_rest(rest, gram, total, rounding))
            and _are_resolved(
                squares[:rank_limit], vectors[:rank_limit], gram, total, rounding, precision
            )
        ):
            return Spectrum(data, squares, vectors, total, rest, route)

    basis = vectors if count == side else _leading_pairs(gram, side)[1]
    kernels, threads = active()
    tall = data.operand.T if wide else data.operand
    values, vectors = kernels.svd(tall, basis.T, center and not wide, threads)
    squares = values**2
    squares[rank_limit:] = 0
    count = _count_kept(squares, total, keep)
    rest = float(squares[count:].sum())
    return Spectrum(data, squares[:count], vectors[:count], total, rest, f"refined_{route}")
