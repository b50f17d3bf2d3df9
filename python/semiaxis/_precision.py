"""Result types, and the accuracy that the contract promises for each."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]


class Precision(NamedTuple):
    """A singular value is promised to within ``rtol * itself + floor * the largest``."""

    dtype: np.dtype[Any]
    single: bool
    eps: float
    rtol: float

    @property
    def floor(self) -> float:
        return 50 * self.eps


SINGLE = Precision(np.dtype(np.float32), True, 2.0**-23, 1e-5)
DOUBLE = Precision(np.dtype(np.float64), False, 2.0**-52, 1e-10)


def unit_exponents(magnitudes: Array) -> Array:
    """Of the power of two just above each, limited so that it and its inverse are normal."""
    return np.asarray(np.frexp(magnitudes)[1].clip(-1021, 1022))


class Typed(Protocol):
    @property
    def dtype(self) -> np.dtype[Any]: ...


def precision_of(array: Typed) -> Precision:
    """float16 and float32 give float32 results; all else gives float64."""
    return SINGLE if array.dtype.char in "ef" else DOUBLE
