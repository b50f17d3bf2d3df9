"""Any container as a NumPy array of real numbers, with no copy if it is one already.

The kernels notice NaN and infinity as they work. Only then is the input searched for the cause.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _tuning
from .._precision import Array

_REFUSED_KINDS = {
    "U": "text",
    "S": "text",
    "T": "text",
    "M": "dates",
    "m": "durations",
    "V": "records",
}


class NonFiniteError(ValueError):
    """The input holds NaN or infinity."""

    index: tuple[int, ...]

    def moved_down(self, rows: int) -> NonFiniteError:
        """For a block that starts at that row."""
        index = (self.index[0] + rows, *self.index[1:])
        error = NonFiniteError(str(self).replace(_place(self.index), _place(index), 1))
        error.index = index
        return error


def _place(index: tuple[int, ...]) -> str:
    if len(index) < 2:
        return f"index {index[0] if index else 0}"
    place = f"row {index[-2]}, column {index[-1]}"
    return f"{place} of matrix {', '.join(map(str, index[:-2]))}" if len(index) > 2 else place


def _first_true(flags: Array) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(np.argmax(flags), flags.shape)))


def _refusal(value: object) -> str:
    """Why it is not a number, if it is not."""
    if isinstance(value, str | bytes | np.complexfloating):  # float() would take these.
        return "it is not real"
    try:
        float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError) as error:
        return str(error) or "float() refuses it"
    return ""


def _is_absent(value: object) -> bool:
    return value is None or type(value).__name__ == "NAType"


def _from_objects(array: Array, name: str, missing: bool) -> Array:
    if missing:
        array = np.where(np.asarray(np.frompyfunc(_is_absent, 1, 1)(array), bool), np.nan, array)
    refused = np.asarray(np.frompyfunc(_refusal, 1, 1)(array), dtype=bool)
    if refused.any():
        index = _first_true(refused)
        value = array[index]
        if isinstance(value, str | bytes):
            raise ValueError(f"{name} holds text, not numbers: {value!r:.60} at {_place(index)}")
        if _is_absent(value):
            raise ValueError(f"{name} has a missing value, {value}, at {_place(index)}")
        raise TypeError(
            f"{name} must hold real numbers; got {value!r:.60} at {_place(index)}: "
            f"{_refusal(value)}"
        )
    return array.astype(np.float64)


def _is_masked(data: object) -> bool:
    """Imports numpy.ma, which is slow, only for an array that has a mask."""
    return isinstance(data, np.ndarray) and hasattr(data, "mask") and bool(np.ma.is_masked(data))


def _readable(data: Any) -> Any:
    """Tensors that ``numpy.asarray`` would refuse."""
    kind = type(data)
    if hasattr(kind, "detach") and hasattr(kind, "float"):
        return data.detach().float() if "bfloat" in str(data.dtype) else data.detach()
    if hasattr(kind, "__dlpack__") and not hasattr(kind, "__array__"):
        return np.from_dlpack(data)
    return data


def as_array(
    data: ArrayLike, name: str, *, allow_complex: bool = False, missing: bool = False
) -> Array:
    """With ``missing``, masked and absent values become NaN."""
    if type(data) is np.ndarray and data.dtype.kind in "fiub":
        return data
    if hasattr(data, "tocsr"):
        raise TypeError(f"{name} must be dense, but is sparse; use .toarray()")
    if isinstance(data, list | tuple) and any(map(_is_masked, data)):
        data = np.ma.stack(data)
    if _is_masked(data):
        mask = np.ma.getmaskarray(np.asanyarray(data))
        if not missing:
            raise ValueError(f"{name} has a masked (missing) value at {_place(_first_true(mask))}")
        shown = np.ma.getdata(np.asanyarray(data))
        data = np.where(mask, np.nan, shown) if shown.dtype.kind in "fiubO" else shown
    try:
        array = np.asarray(_readable(data))
    except ValueError as error:
        raise ValueError(f"{name} is not a rectangular array of numbers: {error}") from error
    kind = array.dtype.kind
    if kind in "fiub" or (kind == "c" and allow_complex):
        return array
    if kind == "O" and array.ndim == 0:
        raise TypeError(f"{name} must be an array of numbers; got {type(data).__name__}")
    if kind == "O":
        return _from_objects(array, name, missing)
    raise not_real_error(array.dtype, name)


def not_real_error(dtype: np.dtype[Any], name: str) -> ValueError:
    if dtype.kind == "c":  # In the words that scikit-learn's checks look for.
        return ValueError(f"Complex data not supported: {name} holds complex numbers ({dtype})")
    held = _REFUSED_KINDS.get(dtype.kind, "other values")
    return ValueError(f"{name} holds {held} (dtype {dtype}), not real numbers")


def non_finite_value(value: complex, index: tuple[int, ...], name: str) -> ValueError:
    held = "NaN" if np.isnan(value) else "infinity"
    error = NonFiniteError(f"{name} holds {held} at {_place(index)}")
    error.index = index
    return error


def require_finite_array(array: Array, name: str) -> None:
    if array.dtype.kind not in "fc":
        return
    step = max(1, _tuning.SEARCH_ELEMENTS * len(array) // max(array.size, 1))
    for first in range(0, len(array), step):
        block = array[first : first + step]
        refused = ~np.isfinite(block)
        if refused.any():
            index = _first_true(refused)
            raise non_finite_value(block[index], (first + index[0], *index[1:]), name)
