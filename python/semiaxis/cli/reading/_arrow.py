"""Between Arrow and NumPy, by the ways that do not import pandas, which is slow."""

import itertools
from typing import Any

import numpy as np
import pyarrow

from ... import _tuning
from ..._backend import active
from ..._precision import Array


def text_workers() -> int:
    """The threads on which Arrow parses or formats blocks."""
    return min(active()[1], _tuning.MOST_TEXT_WORKERS)


def numeric_columns(table: Any) -> Array:
    """Of an Arrow table, with NaN for null."""
    values, first = np.empty(table.shape, order="F"), 0
    for part in table.to_batches():
        if len(part):
            values[first : first + len(part)] = part.to_tensor(null_to_nan=True, row_major=False)
        first += len(part)
    return values


def number_array(values: Array, is_known: Array | None = None) -> Any:
    known = (
        None if is_known is None else pyarrow.py_buffer(np.packbits(is_known, bitorder="little"))
    )
    buffers = [known, pyarrow.py_buffer(np.ascontiguousarray(values))]
    return pyarrow.Array.from_buffers(pyarrow.from_numpy_dtype(values.dtype), len(values), buffers)


def text_array(cells: Any) -> Any:
    if not isinstance(cells, list):
        return cells
    encoded = [cell.encode() for cell in cells]
    offsets = np.array([0, *itertools.accumulate(map(len, encoded))], np.int32)
    buffers = [None, pyarrow.py_buffer(offsets), pyarrow.py_buffer(b"".join(encoded))]
    return pyarrow.Array.from_buffers(pyarrow.string(), len(cells), buffers)


def filled_places(column: Any) -> Array:
    """Of a column of text."""
    import pyarrow.compute

    lengths = pyarrow.compute.binary_length(column)
    return np.flatnonzero(numeric_columns(pyarrow.table([lengths], ["length"])) > 0)
