"""Checks of single numbers, flags and choices."""

import math
import numbers
import sys
from typing import NamedTuple

import numpy as np

from .._errors import ParameterError


def as_integer(value: object, name: str, least: int, most: float = math.inf, why: str = "") -> int:
    """``why`` explains the upper limit."""
    if type(value) is not int:
        if isinstance(value, bool) or not isinstance(value, numbers.Integral):
            raise ParameterError(f"{name} must be an integer; got {value!r}")
        value = int(value)
    if not least <= value <= most:
        allowed = f"at least {least}" if most == math.inf else f"between {least} and {most}"
        raise ParameterError(f"{name} must be {allowed}{why}; got {value}")
    return value


def as_real(value: object, name: str) -> float:
    """A finite number that is not negative."""
    if isinstance(value, bool) or not isinstance(value, (float, int, numbers.Real)):
        raise ParameterError(f"{name} must be a number; got {value!r}")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not 0 <= number < math.inf:
        raise ParameterError(f"{name} must be finite and not negative; got {value}")
    return number


def as_flag(value: object, name: str) -> bool:
    if value is True or value is False:
        return value
    if isinstance(value, np.bool_):
        return bool(value)
    raise ParameterError(f"{name} must be True or False; got {value!r}")


def as_choice[Choice: str](value: Choice, name: str, choices: tuple[str, ...]) -> Choice:
    if not isinstance(value, str) or value not in choices:
        raise ParameterError(f"{name} must be one of {', '.join(choices)}; got {value!r}")
    return value


class Stopping(NamedTuple):
    """Zero stands for the default."""

    tol: float = 0.0
    max_iter: int = 0


BY_CONTRACT = Stopping()


def as_stopping(tol: object, max_iter: object) -> Stopping:
    if max_iter is None and (tol is None or (type(tol) is float and tol == 0)):
        return BY_CONTRACT
    return Stopping(
        0.0 if tol is None else as_real(tol, "tol"),
        0 if max_iter is None else min(as_integer(max_iter, "max_iter", 1), sys.maxsize),
    )
