"""Any container as a NumPy array of real numbers, with no copy if it is one already.

The kernels notice NaN and infinity as they work. Only then is the input searched for the cause.
"""

import numpy as np
from numpy.typing import ArrayLike

from .._precision import Array

SEARCH_ELEMENTS = 1 << 18
_REFUSED_KINDS = {
    "c": "complex numbers",
    "U": "text",
    "S": "text",
    "T": "text",
    "M": "dates",
    "m": "durations",
    "V": "records",
}


def _place(index: tuple[int, ...]) -> str:
    if len(index) < 2:
        return f"index {index[0] if index else 0}"
    place = f"row {index[-2]}, column {index[-1]}"
    return f"{place} of matrix {', '.join(map(str, index[:-2]))}" if len(index) > 2 else place


def _first_true(flags: Array) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(np.argmax(flags), flags.shape)))


def _is_number(value: object) -> bool:
    if isinstance(value, str | bytes | np.complexfloating):  # float() would take these.
        return False
    try:
        float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return False
    return True


def _from_objects(array: Array, name: str) -> Array:
    refused = ~np.asarray(np.frompyfunc(_is_number, 1, 1)(array), dtype=bool)
    if refused.any():
        index = _first_true(refused)
        value = array[index]
        if isinstance(value, str | bytes):
            raise ValueError(f"{name} holds text, not numbers: {value!r:.60} at {_place(index)}")
        raise TypeError(f"{name} must hold real numbers; got {value!r:.60} at {_place(index)}")
    return array.astype(np.float64)


def _is_masked(data: object) -> bool:
    """Imports numpy.ma, which is slow, only for an array that has a mask."""
    return isinstance(data, np.ndarray) and hasattr(data, "mask") and bool(np.ma.is_masked(data))


def as_array(data: ArrayLike, name: str, *, allow_complex: bool = False) -> Array:
    if type(data) is np.ndarray and data.dtype.kind in "fiub":
        return data
    if hasattr(data, "tocsr"):
        raise TypeError(f"{name} is sparse, and only dense input is supported; use .toarray()")
    if isinstance(data, list | tuple) and any(map(_is_masked, data)):
        data = np.ma.stack(data)
    if _is_masked(data):
        place = _place(_first_true(np.ma.getmaskarray(np.asanyarray(data))))
        raise ValueError(f"{name} has a masked (missing) value at {place}")
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise ValueError(f"{name} is not a rectangular array of numbers: {error}") from error
    kind = array.dtype.kind
    if kind in "fiub" or (kind == "c" and allow_complex):
        return array
    if kind == "O" and array.ndim == 0:
        raise TypeError(f"{name} must be an array of numbers; got {type(data).__name__}")
    if kind == "O":
        return _from_objects(array, name)
    held = _REFUSED_KINDS.get(kind, "other values")
    raise ValueError(f"{name} holds {held} (dtype {array.dtype}), not real numbers")


def as_matrix(data: ArrayLike, name: str = "X", *, least_rows: int = 1) -> Array:
    array = as_array(data, name)
    if array.ndim != 2:
        hint = "; use .reshape(-1, 1) for one feature, or .reshape(1, -1) for one sample"
        raise ValueError(
            f"{name} must be 2-D, with samples in rows; got shape {array.shape}"
            + (hint if array.ndim == 1 else "")
        )
    rows, cols = array.shape
    if cols == 0 or (rows == 0 and least_rows):
        raise ValueError(f"{name} is empty: it has {rows} sample(s) and {cols} feature(s)")
    if rows < least_rows:
        raise ValueError(f"{name} has {rows} sample(s), and at least {least_rows} are required")
    return array


def as_square(data: ArrayLike, name: str = "A") -> Array:
    array = as_array(data, name)
    if array.ndim != 2 or array.shape[0] != array.shape[1]:
        raise ValueError(f"{name} must be a square 2-D matrix; got shape {array.shape}")
    if array.size == 0:
        raise ValueError(f"{name} is empty")
    return array


def require_finite(array: Array, name: str) -> None:
    """Raise a ValueError that names the first NaN or infinity, if there is one."""
    if array.dtype.kind not in "fc":
        return
    step = max(1, SEARCH_ELEMENTS * len(array) // max(array.size, 1))
    for first in range(0, len(array), step):
        block = array[first : first + step]
        refused = ~np.isfinite(block)
        if refused.any():
            index = _first_true(refused)
            value = "NaN" if np.isnan(block[index]) else "infinity"
            raise ValueError(f"{name} holds {value} at {_place((first + index[0], *index[1:]))}")


def non_finite_error(array: Array, name: str) -> ValueError:
    """The error for a kernel that met NaN or infinity while it worked on ``array``."""
    try:
        require_finite(array, name)
    except ValueError as error:
        return error
    return ValueError(f"the values of {name} are out of range: the computation overflows")
