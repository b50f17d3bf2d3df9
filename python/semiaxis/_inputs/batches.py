"""Iterables of batches, which may allow only one reading."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeGuard

import numpy as np

from .._backend import Sparse
from .sources import Data

_MATRIX_SIGNS = ("shape", "__array__", "__array_interface__", "__dlpack__", "__dask_graph__")


def _is_table(item: Any) -> bool:
    if isinstance(item, list | tuple):
        return bool(item) and (isinstance(item[0], list | tuple) or np.ndim(item[0]) > 0)
    return len(getattr(item, "shape", ())) == 2


def is_batches(data: object) -> TypeGuard[Iterable[Any]]:
    """A list of rows is a matrix, and a list of matrices is batches."""
    if isinstance(data, Sequence) and not isinstance(data, str | bytes | memoryview):
        return bool(data) and _is_table(data[0])
    return (
        isinstance(data, Iterable)
        and not isinstance(data, str | bytes | dict)
        and not any(hasattr(data, sign) for sign in _MATRIX_SIGNS)
    )


def detached(batch: Data) -> Data:
    """A copy, since a reader may fill the same buffer again while the batch is still in use."""
    if isinstance(batch, Sparse):
        return batch._replace(values=batch.values.copy(), indices=batch.indices.copy())
    return batch.copy(order="K") if isinstance(batch, np.ndarray) else batch
