"""Where scores go: into ``out``, or a frame that ``set_output`` or scikit-learn asks for."""

import sys
from typing import Any

import numpy as np

from .._inputs import as_choice
from .._precision import Array

CONTAINERS = ("default", "pandas", "polars")


def configured_container() -> str:
    get_config = getattr(sys.modules.get("sklearn"), "get_config", None)
    return "default" if get_config is None else get_config().get("transform_output", "default")


def as_frame(scores: Array, names: Array, source: object, container: str) -> Any:
    """A pandas frame keeps the index of the ``source``."""
    if as_choice(container, "the output container", CONTAINERS) == "polars":
        import polars

        return polars.DataFrame(np.asarray(scores), schema=names.tolist(), orient="row")
    import pandas

    index = source.index if isinstance(source, pandas.DataFrame) else None
    return pandas.DataFrame(scores, index, names, copy=False)


def require_writable(out: Any, shape: tuple[int, ...], X: object) -> None:
    is_array = all(hasattr(out, name) for name in ("shape", "__setitem__"))
    if (
        not is_array
        or not isinstance(getattr(out, "dtype", None), np.dtype)
        or hasattr(out, "dask")
    ):
        raise TypeError(f"out must be a NumPy array or an array store; got {type(out).__name__}")
    if tuple(out.shape) != shape:
        raise ValueError(f"out must have the shape of the scores, {shape}; got {out.shape}")
    if out.dtype.kind != "f":
        raise ValueError(f"out must hold floats; got dtype {out.dtype}")
    are_arrays = isinstance(out, np.ndarray) and isinstance(X, np.ndarray)
    if out is X or (are_arrays and np.shares_memory(out, X)):
        raise ValueError("out must not share memory with X")
