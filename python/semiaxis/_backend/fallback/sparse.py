"""Sparse products by SciPy, which a sparse input shows to be installed."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from ... import _tuning
from ..._precision import DOUBLE, SINGLE, Array
from ..forms import Sparse


def _bands(matrix: Sparse) -> Iterator[tuple[slice, slice, Any]]:
    """Bands of whole lines in float64, with their rows and columns. SciPy would convert it all."""
    starts, everything = matrix.starts, slice(None)
    step = max(
        _tuning.SPARSE_BAND_ENTRIES,
        _tuning.LEAST_BAND_ENTRIES_PER_PLACE * matrix.shape[matrix.by_rows],
    )
    cuts = np.searchsorted(starts, np.arange(step, starts[-1], step))
    bounds = np.unique([0, *cuts, len(starts) - 1]).tolist()
    for first, last in pairwise(bounds):
        entries = slice(starts[first], starts[last])
        shape = (last - first, matrix.shape[matrix.by_rows])
        band = Sparse(
            matrix.values[entries].astype(np.float64, copy=False),
            matrix.indices[entries],
            starts[first : last + 1] - starts[first],
            shape if matrix.by_rows else shape[::-1],
            matrix.by_rows,
        ).to_scipy()
        lines = slice(first, last)
        yield (lines, everything, band) if matrix.by_rows else (everything, lines, band)


def product(left: Sparse, right: Array) -> Array:
    right = np.ascontiguousarray(right, np.float64)
    if left.dtype == np.float64:  # It needs no converting, and SciPy would copy each band.
        return np.asarray(left.to_scipy() @ right)
    result = np.zeros((left.shape[0], right.shape[1]))
    for rows, cols, band in _bands(left):
        result[rows] += band @ right[cols]
    return result


def _weighted(band: Any, weights: Array) -> Any:
    factors = (
        np.repeat(weights, np.diff(band.indptr)) if band.format == "csr" else weights[band.indices]
    )
    return type(band)((band.data * factors, band.indices, band.indptr), band.shape)


def sparse_totals(matrix: Sparse, weights: Array | None, threads: int, /) -> Array:
    totals = np.zeros((matrix.shape[1], 3))
    with np.errstate(all="ignore"):
        for rows, cols, band in _bands(matrix):
            terms = band if weights is None else _weighted(band, weights[rows])
            for place, data in enumerate((terms.data, terms.data * band.data, np.abs(terms.data))):
                part = type(band)((data, band.indices, band.indptr), band.shape)
                totals[cols, place] += part.sum(axis=0)
    return totals


def sparse_gram(matrix: Sparse, weights: Array | None, threads: int, /) -> tuple[Array, float]:
    by_rows = matrix if matrix.by_rows else Sparse.from_scipy(matrix.to_scipy().tocsr())
    gram, longest = np.zeros((matrix.shape[1],) * 2), 0
    for rows, _, band in _bands(by_rows):
        left = (band if weights is None else _weighted(band, weights[rows])).T.tocsr()
        longest = max(longest, int(np.diff(left.indptr).max())) + 1
        step = max(1, _tuning.SPARSE_BAND_ENTRIES // len(gram))
        for first in range(0, len(gram), step):
            gram[first : first + step] += (left[first : first + step] @ band).toarray()
    for row in range(len(gram)):
        gram[row, row:] = gram[row:, row]
    return gram, (longest + 8) * DOUBLE.eps / 4


def sparse_project(
    left: Sparse, matrix: Array, bias: Array | None, single: bool, threads: int, /
) -> Array | None:
    with np.errstate(all="ignore"):
        result = product(left, matrix)
        if bias is not None:
            result += bias
        result = result.astype((SINGLE if single else DOUBLE).dtype, copy=False)
    return result if np.isfinite(result).all() else None
