"""Checks of single numbers and flags."""

import math
import numbers
import sys
from typing import NamedTuple

import numpy as np


def as_integer(value: object, name: str, least: int, most: float = math.inf, why: str = "") -> int:
    """``why`` explains the upper limit."""
    if isinstance(value, bool) or not isinstance(value, int | numbers.Integral):
        raise TypeError(f"{name} must be an integer; got {value!r}")
    if not least <= int(value) <= most:
        allowed = f"at least {least}" if most == math.inf else f"between {least} and {most}"
        raise ValueError(f"{name} must be {allowed}{why}; got {value}")
    return int(value)


def as_real(value: object, name: str) -> float:
    """A finite number that is not negative."""
    if isinstance(value, bool) or not isinstance(value, int | float | numbers.Real):
        raise TypeError(f"{name} must be a number; got {value!r}")
    if not 0 <= float(value) < math.inf:
        raise ValueError(f"{name} must be finite and not negative; got {value}")
    return float(value)


def as_flag(value: object, name: str) -> bool:
    if value is True or value is False or isinstance(value, np.bool_):
        return bool(value)
    raise TypeError(f"{name} must be True or False; got {value!r}")


class Stopping(NamedTuple):
    """Zero stands for the default."""

    tol: float = 0.0
    max_iter: int = 0


def as_stopping(tol: object, max_iter: object) -> Stopping:
    return Stopping(
        0.0 if tol is None else as_real(tol, "tol"),
        0 if max_iter is None else min(as_integer(max_iter, "max_iter", 1), sys.maxsize),
    )
