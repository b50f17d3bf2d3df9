"""Reading a matrix in blocks of rows, so that nothing copies all of it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike

from .._precision import Array
from .forms import Operand

BLOCK_ELEMENTS = 1 << 17
MOST_ROWS_FOR_A_PRODUCT = 2048


def row_blocks(
    operand: Operand,
    dtype: DTypeLike = np.float64,
    *,
    outputs: int = 1,
    weights: Array | None = None,
) -> Iterator[tuple[slice, Array]]:
    """Each block of the operand's rows, as a new array, with its place.

    If each block meets a matrix with ``outputs`` columns, it gets about as many rows, which repays
    reading that matrix and needs no more memory than it. Rows whose ``weights`` are zero start as
    zeros, so that their values cannot overflow; NaN and infinity still show.
    """
    count, width = operand.shape
    step = max(BLOCK_ELEMENTS // max(width, 1), min(outputs, MOST_ROWS_FOR_A_PRODUCT), 1)
    for first in range(0, count, step):
        rows = slice(first, first + step)
        samples, features = (slice(None), rows) if operand.transposed else (rows, slice(None))
        block = operand.data[samples, features].astype(dtype)
        if weights is not None:
            block *= weights[samples, None] > 0
        if operand.roots is not None:
            block *= operand.roots[samples, None] > 0
        if operand.unit is not None:
            block *= operand.unit[features]
        for part in (operand.mean, operand.mean_low):
            if part is not None:
                block -= part[features]
        if operand.scale is not None:
            block *= operand.scale[features]
        if operand.roots is not None:
            block *= operand.roots[samples, None]
        yield rows, block.T if operand.transposed else block
