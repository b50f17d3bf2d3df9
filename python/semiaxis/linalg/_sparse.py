"""Centring and scaling a sparse matrix without making it dense.

The means are subtracted from the products, not from the entries. That cancels digits only in a
column whose mean far exceeds its spread. Such a column is nearly full, so a copy of the matrix can
hold it centred. The same copy brings columns of extreme magnitude into range.
"""

import math

import numpy as np

from .._backend import Operand, Sparse, Weights, active
from .._backend.blocks import subtract_outer
from .._backend.forms import Moments
from .._inputs import non_finite_error, require_finite
from .._precision import DOUBLE, Array, unit_exponents

# A column is centred in the copy if its mean is over this many standard deviations.
HEAVY_MEAN = 8

# Magnitudes within 2**+-this can be squared and summed.
SAFE_EXPONENT = 150
MOST_PASSES = 8


def _columns(X: Sparse) -> Array:
    """The column of each stored entry."""
    return X.indices if X.by_rows else np.repeat(np.arange(X.shape[1]), np.diff(X.starts))


def _rescaled(X: Sparse, unit: Array) -> Sparse:
    with np.errstate(over="ignore", under="ignore"):
        return X._replace(values=X.values * unit[_columns(X)])


def _without_rows(X: Sparse, weights: Array | None) -> Sparse:
    """Zeroes the rows of no weight, whose values could overflow in the others' units."""
    if weights is None:
        return X
    return X._replace(values=np.where(weights[_columns(X.T)] > 0, X.values, 0))


def _shifted(X: Sparse, shift: Array, weights: Array | None) -> Sparse:
    """Subtracts ``shift`` from every row that has any weight."""
    rows, cols = X.shape[0], np.flatnonzero(shift)
    counts = len(cols) * (np.ones(rows, bool) if weights is None else weights > 0)
    starts = np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
    repeats = int(starts[-1]) // len(cols)
    shifts = Sparse(np.tile(shift[cols], repeats), np.tile(cols, repeats), starts, X.shape, True)
    return Sparse.from_scipy(X.to_scipy().astype(np.float64, copy=False) - shifts.to_scipy())


def _exponents(X: Sparse) -> Array | None:
    peaks = np.zeros(X.shape[1])
    np.maximum.at(peaks, _columns(X), np.abs(X.values, dtype=np.float64, casting="unsafe"))
    exponents = unit_exponents(peaks)
    exponents[np.abs(exponents) < SAFE_EXPONENT // 2] = 0
    return exponents if exponents.any() else None


def sparse_moments(X: Sparse, weights: Weights | None, cross: bool, name: str) -> Moments:
    """As `Backend.moments`, but ``rounding`` is relative to the sums about zero."""
    kernels, threads = active()
    shares, count, weight = None, float(X.shape[0]), 1.0
    if weights is not None:
        weight = math.ldexp(1.0, max(math.frexp(weights.largest)[1], -1000))
        shares, count = weights.values.astype(np.float64) / weight, weights.total / weight

    sums, squares, sizes = kernels.sparse_totals(X, shares, threads).T
    exponents = None
    if not np.isfinite(sizes).all() or np.abs(np.frexp(sizes)[1]).max() > SAFE_EXPONENT:
        require_finite(X, name)
        X = _without_rows(X, shares)
        exponents = _exponents(X)
        if exponents is not None:
            X = _rescaled(X, np.ldexp(1.0, -exponents))
        sums, squares, sizes = kernels.sparse_totals(X, shares, threads).T
    if not np.isfinite(squares).all():
        raise non_finite_error(X, name)

    shift, centred = np.zeros(X.shape[1]), X
    for _ in range(MOST_PASSES):
        step = sums / count
        heavy = sums * step > HEAVY_MEAN**2 * (squares - sums * step)
        if not np.any(heavy & (shift + step != shift)):
            break
        shift[heavy] += step[heavy]
        centred = _shifted(X, shift, shares)
        sums, squares, sizes = kernels.sparse_totals(centred, shares, threads).T

    step, offset = sums / count, sums / np.sqrt(count)
    scatter, rounding = np.maximum(squares - offset**2, 0), count**0.5 * DOUBLE.eps
    if cross:
        diagonal = scatter
        scatter, rounding = kernels.sparse_gram(centred, shares, threads)
        subtract_outer(scatter, offset, offset)
        np.fill_diagonal(scatter, diagonal)
    if weight != 1:
        scatter *= weight
    mean = shift + step
    mean_low = step - (mean - shift)
    if exponents is not None:
        mean, mean_low = np.ldexp(mean, exponents), np.ldexp(mean_low, exponents)
    return mean, mean_low, exponents, scatter, rounding


def conditioned(operand: Operand, deviations: Array) -> Operand:
    """The same matrix with no ``unit``, no ``mean_low`` and no mean that would cancel.

    ``deviations`` are those of the columns as stored.
    """
    X, unit, mean, mean_low, scale, roots, transposed = operand
    if unit is not None:
        # A moderate unit moves into the scale, which saves the copy.
        applied = np.where(np.abs(np.frexp(unit)[1]) < SAFE_EXPONENT // 2, 1, unit)
        if (applied != 1).any():
            X = _rescaled(_without_rows(X, roots), applied)
        moved, deviations = unit / applied, deviations * applied
        scale = moved if scale is None else scale * moved
        mean, mean_low = (None if part is None else part / moved for part in (mean, mean_low))
    if mean is not None:
        mean = mean.astype(np.float64, copy=False)
        is_heavy = np.abs(mean) / HEAVY_MEAN > deviations
        if is_heavy.any():
            # In new rows the column may be far from full. It is then far from its mean too.
            rows = np.ones(X.shape[0]) if roots is None else roots**2
            pattern = X._replace(values=np.broadcast_to(1.0, len(X.values)))
            kernels, threads = active()
            is_heavy &= kernels.sparse_totals(pattern, rows, threads)[:, 0] >= rows.sum() / 2
        if is_heavy.any():
            X, mean = _shifted(X, mean * is_heavy, roots), mean * ~is_heavy
        mean = mean if mean_low is None else mean + mean_low
    return Operand(X, None, mean, None, scale, roots, transposed)


def _without_empty_columns(X: Sparse) -> tuple[Sparse, Array]:
    """With the place that each column had. Stored by rows, each entry gets a column of its own."""
    if X.by_rows:
        used, packed = X.indices, X._replace(indices=np.arange(len(X.indices), dtype=np.int64))
    else:
        used = np.flatnonzero(X.starts[1:] > X.starts[:-1])
        packed = X._replace(starts=np.append(X.starts[used], X.starts[-1]))
    return packed._replace(shape=(X.shape[0], len(used))), used


def sparse_project(operand: Operand, matrix: Array, single: bool) -> Array | None:
    """As `Backend.project`, for a `conditioned` operand."""
    kernels, threads = active()
    X, _, mean, _, scale, roots, transposed = operand
    before, after = (roots, scale) if transposed else (scale, roots)
    left, right = X.T if transposed else X, matrix
    along = None
    with np.errstate(all="ignore"):
        if mean is not None:
            shifts = np.ones(len(matrix)) if transposed else mean
            along = kernels.matvec(matrix.T, shifts if before is None else shifts * before, threads)
        if 0 < len(left.values) < len(matrix):  # So few entries meet only a few of its rows.
            left, used = _without_empty_columns(left)
            right, before = matrix[used], None if before is None else before[used]
        if before is not None and (before != 1).any():
            right = right * before[:, None]
    bias = None if transposed or along is None else -along
    result = kernels.sparse_project(left, right, bias, single, threads)
    if result is not None and transposed and mean is not None and along is not None:
        subtract_outer(result, mean, along)
    if result is not None and after is not None and (after != 1).any():
        result *= after[:, None]
    return result


def sparse_row_gram(operand: Operand) -> tuple[Array, float]:
    """As `Backend.row_gram`, for a `conditioned` operand."""
    kernels, threads = active()
    X, _, mean, _, scale, roots, _ = operand
    weights = np.ones(X.shape[1]) if scale is None else scale**2
    gram, rounding = kernels.sparse_gram(_without_rows(X, roots).T, weights, threads)
    if mean is not None:
        # With a = X D mean - mean'D mean / 2, centring subtracts a 1' + 1 a'.
        column = (weights * mean)[:, None]
        bias = np.einsum("j,jk->k", mean, column) / -2
        along = kernels.sparse_project(X, column, bias, False, threads)
        if along is None:
            raise non_finite_error(X, "X")
        gram -= along
        gram -= along.T
    if roots is not None:
        gram *= roots
        gram *= roots[:, None]
    return gram, rounding
