"""Rows B that stand for other rows A, in that B'B is A'A."""

import numpy as np

from .._backend import Sparse, Weights
from .._backend.forms import roots_of
from .._errors import ConvergenceError
from .._inputs import Stopping, Stored
from .._precision import DOUBLE, Array
from ._request import Request, Spectrum
from ._scatter import Scatter
from ._spectrum import leading_spectrum

# The errors of repeated condensing add up, so each gets a share of the contract.
TIGHT = Stopping(DOUBLE.rtol / 10)


def require_converged(spectrum: Spectrum) -> Spectrum:
    if spectrum.pairs.failure is not None:
        raise ConvergenceError(spectrum.pairs.failure)
    return spectrum


def converged(request: Request) -> Spectrum:
    return require_converged(leading_spectrum(request))


def principal_rows(spectrum: Spectrum, units: Array | float) -> Array:
    lengths = np.ldexp(np.sqrt(spectrum.pairs.values), spectrum.data.exponent)
    with np.errstate(over="ignore"):
        return np.asarray(spectrum.directions(DOUBLE) * lengths[:, None] * units)


def condensed(rows: Array) -> Array:
    """At most d rows. Columns are brought to one size, so that each keeps its own digits."""
    peaks = np.abs(rows).max(axis=0)
    balanced = rows / np.where(peaks > 0, peaks, 1)
    return principal_rows(converged(Request(balanced, min(rows.shape), False, TIGHT)), peaks)


def centred_rows(X: Stored, weights: Weights | None, scatter: Scatter) -> Array:
    kept = slice(None) if weights is None else np.flatnonzero(weights.values)
    rows = X.to_scipy()[kept].toarray() if isinstance(X, Sparse) else X[kept]
    with np.errstate(over="ignore"):
        rows = np.subtract(rows, scatter.mean, dtype=np.float64, casting="unsafe")
        rows -= scatter.mean_low
        if weights is not None:
            rows *= roots_of(weights.values[kept, None])
    return np.asarray(rows)
