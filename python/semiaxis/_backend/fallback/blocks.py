"""Reading a matrix in blocks of rows, so that nothing copies all of it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike

from ..._precision import Array
from ..protocol import Operand

BLOCK_ELEMENTS = 1 << 17
LEAST_BLOCK_ROWS = 256


def row_slices(rows: int, cols: int) -> Iterator[slice]:
    # Blocks of many columns get more rows, to repay what is done once a block on cols x cols.
    step = max(BLOCK_ELEMENTS // max(cols, 1), min(max(cols, LEAST_BLOCK_ROWS), 2048))
    return (slice(first, first + step) for first in range(0, rows, step))


def shape_of(operand: Operand) -> tuple[int, int]:
    rows, cols = operand.data.shape
    return (cols, rows) if operand.transposed else (rows, cols)


def row_blocks(operand: Operand, dtype: DTypeLike = np.float64) -> Iterator[tuple[slice, Array]]:
    """Each block of the operand's rows, as a new array, with its place."""
    for rows in row_slices(*shape_of(operand)):
        samples, features = (slice(None), rows) if operand.transposed else (rows, slice(None))
        block = operand.data[samples, features].astype(dtype)
        if operand.unit is not None:
            block *= operand.unit[features]
        for part in (operand.mean, operand.mean_low):
            if part is not None:
                block -= part[features]
        if operand.scale is not None:
            block *= operand.scale[features]
        yield rows, block.T if operand.transposed else block
