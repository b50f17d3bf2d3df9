"""A SciPy sparse matrix as checked CSR or CSC arrays, with no copy if it is canonical already.

SciPy's flags are not trusted, and its conversions run only on checked indices: either could crash.
"""

from typing import Any

import numpy as np

from .. import _tuning
from .._backend import Sparse
from .._precision import Array


def is_sparse(data: object) -> bool:
    return type(data) is not np.ndarray and hasattr(data, "tocsr")


def _malformed(name: str, cause: str) -> ValueError:
    return ValueError(f"{name} is a malformed sparse matrix: {cause}")


def _require_integers(array: Array, what: str, name: str) -> None:
    if array.ndim != 1 or array.dtype.kind not in "iu":
        raise _malformed(name, f"its {what} must be a 1-D array of integers")


def _require_in_range(indices: Array, size: int, name: str) -> None:
    for extreme in (indices.min(), indices.max()) if len(indices) else ():
        if not 0 <= extreme < size:
            raise _malformed(name, f"it has the index {extreme} on an axis of length {size}")


def _checked_starts(matrix: Any, lines: int, name: str) -> Array:
    _require_integers(matrix.indptr, "indptr", name)
    _require_integers(matrix.indices, "indices", name)
    starts = np.array(matrix.indptr, np.int64)
    if len(starts) != lines + 1:
        raise _malformed(name, f"its indptr has {len(starts)} entries, not {lines + 1}")
    if starts[0] != 0 or (starts[1:] < starts[:-1]).any():
        raise _malformed(name, "its indptr must start at 0 and never fall")
    if starts[-1] > min(len(matrix.indices), len(matrix.data)):
        raise _malformed(name, f"its indptr ends at {starts[-1]}, beyond its indices or data")
    return starts


def _rise_within_lines(indices: Array, firsts: Array) -> bool:
    """``firsts`` are the starts of the lines that have entries."""
    falls = 0
    for first in range(0, len(indices), _tuning.CHECKED_ENTRIES):
        part = indices[first : first + _tuning.CHECKED_ENTRIES + 1]
        falls += int(np.count_nonzero(part[1:] <= part[:-1]))
    return falls == int(np.count_nonzero(indices[firsts[1:]] <= indices[firsts[1:] - 1]))


def _from_compressed(matrix: Any, name: str) -> Sparse:
    by_rows = matrix.format == "csr"
    lines, length = matrix.shape if by_rows else matrix.shape[::-1]
    starts = _checked_starts(matrix, lines, name)
    if matrix.data.ndim != 1:
        raise _malformed(name, "its data must be a 1-D array")
    values, indices = np.asarray(matrix.data[: starts[-1]]), matrix.indices[: starts[-1]]
    indices = np.require(
        indices, np.int32 if indices.dtype == np.int32 else np.int64, ["C", "A", "E"]
    )
    stored = Sparse(values, indices, starts, matrix.shape, by_rows)
    filled = starts[:-1] < starts[1:]
    firsts, lasts = starts[:-1][filled], starts[1:][filled] - 1
    if _rise_within_lines(indices, firsts):
        _require_in_range(indices[np.concatenate([firsts, lasts])], length, name)
        return stored
    _require_in_range(indices, length, name)
    canonical = stored.to_scipy().copy()
    canonical.sum_duplicates()
    return Sparse.from_scipy(canonical)


def as_sparse(matrix: Any, name: str) -> Sparse:
    """The shape and the dtype are checked already."""
    form = getattr(matrix, "format", None)
    if form == "coo" and hasattr(matrix, "row"):
        for indices, size in zip((matrix.row, matrix.col), matrix.shape, strict=True):
            _require_integers(indices, "coordinates", name)
            if indices.shape != matrix.data.shape:
                raise _malformed(name, "its coordinates and its data differ in length")
            _require_in_range(indices, size, name)
    if form == "bsr":
        _checked_starts(matrix, matrix.shape[0] // matrix.blocksize[0], name)
    if form not in ("csr", "csc") or not hasattr(matrix, "indptr"):
        matrix = matrix.tocsr()
    return _from_compressed(matrix, name)


def first_non_finite(matrix: Sparse) -> tuple[float, int, int] | None:
    """Its value, row and column, counting along the rows."""
    places = np.flatnonzero(~np.isfinite(matrix.values))
    if len(places) == 0:
        return None
    lines, indices = np.searchsorted(matrix.starts, places, "right") - 1, matrix.indices[places]
    rows, cols = (lines, indices) if matrix.by_rows else (indices, lines)
    first = int(np.argmin(rows))
    return float(matrix.values[places[first]]), int(rows[first]), int(cols[first])
