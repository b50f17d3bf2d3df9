"""Frequent Directions (Liberty, 2013): a few rows B with 0 <= A'A - B'B <= cut^2 I.

Each step takes the square of the first dropped singular value from all the others. A direction that
has been held throughout has lost just cut^2, so adding that back makes its value nearly right, and
every value an upper bound (Desai, Ghashami and Phillips, 2016).
"""

import math

import numpy as np

from .._inputs import BY_CONTRACT
from .._precision import Array
from ._factors import converged, principal_rows
from ._request import Request, Spectrum


def shrunk(spectrum: Spectrum) -> tuple[Array, float]:
    """Rows for all the values but the last, and that one as the cut."""
    squares = spectrum.pairs.values
    pairs = spectrum.pairs._replace(values=squares - squares[-1]).first(len(squares) - 1)
    with np.errstate(over="ignore"):
        cut = float(np.ldexp(math.sqrt(squares[-1]), spectrum.data.exponent))
    return principal_rows(spectrum._replace(pairs=pairs), 1.0), cut


def compensated(rows: Array, cut: float, count: int, lengths: Array) -> Spectrum:
    """``lengths`` are those of the true columns, which give the exact total."""
    exponent = math.frexp(float(lengths.max()))[1]
    request = Request(np.ldexp(rows, -exponent), min(count, *rows.shape), False, BY_CONTRACT)
    found = converged(request).resized(count)
    values = np.ldexp(found.pairs.values, 2 * found.data.exponent) + math.ldexp(cut, -exponent) ** 2
    total = float(np.square(np.ldexp(lengths, -exponent)).sum())
    return found._replace(
        data=found.data._replace(exponent=exponent),
        pairs=found.pairs._replace(values=values),
        total=total,
        remainder=max(total - float(values.sum()), 0.0),
        route="sketch",
    )
