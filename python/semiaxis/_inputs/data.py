"""Samples in rows, in whatever holds them: a matrix in memory, or a source of blocks."""

from typing import Any

import numpy as np

from .matrices import as_matrix, require_real, require_shape
from .sources import Data, Source
from .stores import Store, is_large_map, is_store


def dask_collection(data: Any) -> Any:
    """None unless it is one, or wraps one as xarray does."""
    kind = type(data)
    if not hasattr(kind, "__dask_graph__"):
        return None
    if hasattr(kind, "to_delayed"):
        return data
    return data.data if hasattr(kind, "data") and data.chunks else None


def as_data(data: Any, name: str = "X", *, least_rows: int = 1, missing: bool = False) -> Data:
    if isinstance(data, np.ndarray):
        matrix = as_matrix(data, name, least_rows=least_rows, missing=missing)
        return Store(matrix, name) if data.base is not None and is_large_map(data) else matrix
    if (collection := dask_collection(data)) is not None:
        from .dask_source import DaskSource  # Dask is optional.

        source: Source = DaskSource(collection, name, least_rows)
    elif not is_store(data) or data.dtype.kind == "O":
        return as_matrix(data, name, least_rows=least_rows, missing=missing)
    else:
        require_shape(data.shape, name, least_rows)
        require_real(data, name)
        source = store = Store(data, name)
        if store.is_one_block:
            return as_matrix(store.read(), name, least_rows=least_rows, missing=missing)
    source.takes_missing = missing
    return source
