"""The symmetric eigenproblem and the sign convention in NumPy."""

import numpy as np

from ..._precision import DOUBLE, SINGLE, Array
from .jacobi import jacobi_eigh
from .lapack import lapack_eigh

JACOBI_EXPONENT = 900  # A large norm leaves the most room below it for a graded matrix.


def oriented(rows: Array, single: bool, /) -> Array:
    precision = SINGLE if single else DOUBLE
    rows = np.array(rows, dtype=precision.dtype, order="C")
    sizes = np.abs(rows)
    first = np.argmax(sizes >= sizes.max(axis=-1, keepdims=True) * (1 - precision.rtol), axis=-1)
    flipped = np.take_along_axis(rows, first[..., None], axis=-1) < 0
    return np.subtract(0, rows, out=rows, where=flipped)


def eigh(
    stack: Array, method: str, first: int, count: int, vectors: bool, single: bool, threads: int, /
) -> tuple[Array, Array | None] | None:
    dtype = (SINGLE if single else DOUBLE).dtype
    n, wanted = stack.shape[-1], slice(first, first + count)
    with np.errstate(over="ignore", under="ignore"):
        lower = np.tril(stack.reshape(-1, n, n)).astype(np.float64, copy=False)
        peaks = np.abs(lower).max(axis=(1, 2))
        if not np.isfinite(peaks).all():
            return None
        exponents = np.frexp(peaks)[1][:, None] - (JACOBI_EXPONENT if method == "jacobi" else 0)
        np.ldexp(lower, -exponents[..., None], out=lower)
        values, columns = jacobi_eigh(lower) if method == "jacobi" else lapack_eigh(lower, vectors)
        values = (
            np.ldexp(values[:, wanted], exponents).astype(dtype).reshape(*stack.shape[:-2], count)
        )
    if columns is None or not vectors:
        return values, None
    rows = oriented(columns[..., wanted].swapaxes(1, 2), single)
    return values, np.ascontiguousarray(rows.swapaxes(1, 2)).reshape(*stack.shape[:-1], count)
