"""The limit of the squared prediction error for a new Gaussian row.

That error is a weighted sum of chi-squared terms, and a shifted chi-squared with its first three
moments stands for it. The usual limit takes the weights from the rows of the fit, and as known.
Here they allow for the components having been fitted to those rows, and for being estimates.
"""

import math

import numpy as np

from .._precision import Array
from .._quantiles import chi2_quantile, f_quantile, hotelling_quantile
from ._residuals import Residuals


def _shape(squares: Array, freedom: float, across: int) -> tuple[float, float]:
    """The degrees of freedom that match the second moment, and those that match the third.

    They come from unbiased estimates of the traces of the covariance's square and cube.
    """
    if freedom < 3:
        return 1, 1
    shares, m = squares / squares.sum(), freedom
    two, three = float(np.square(shares).sum()), float((shares**3).sum())
    second = max((two - 1 / m) * m**2 / ((m - 1) * (m + 2)), 1 / across)
    third = (three - 3 * two / m + 2 / m**2) * m**4 / ((m - 1) * (m - 2) * (m + 2) * (m + 4))
    second = min(second, 1)
    return 1 / second, max(second**3 / max(third, second**2) ** 2, 1)


def _extra_components(kept: Array, squares: Array, freedom: float) -> float:
    """A component near the noise takes more from the residuals of its own rows than one far above.

    This is the excess, in the latter's share, by the shrinkage of Ledoit and Peche (2011).
    """
    blurred = kept[:, None] - squares * (1 - 0.1j * freedom ** (-1 / 3))
    pulls = (squares / blurred).sum(axis=1) / freedom
    taken = kept * (2 * pulls.real + abs(pulls) ** 2) / abs(1 + pulls) ** 2
    return max(float(taken.sum()) * freedom / (2 * float(squares.sum())) - len(kept), 0)


def spe_limit(
    confidence: float,
    residuals: Residuals,
    across: int,
    spreads: Array,
    samples: float,
    center: bool,
) -> float:
    """For residuals in ``across`` dimensions, and a fit of those ``spreads`` to the ``samples``."""
    squares, freedom, inflation, leverage = residuals.squares, residuals.freedom, 1.0, 0.0
    if residuals.are_fitted:
        spare = max(samples - center - len(spreads), 1)
        kept, rest = spreads**2 * (samples - 1), squares * (spare / freedom)
        leverage = len(spreads) / max(spare - 1, 1)
        extra = _extra_components(kept, rest, samples - center)
        inflation = (1 + center / samples) * (1 + leverage + 2 * extra / spare)
    terms, skewed = _shape(squares, freedom, across)
    known = 1 + (chi2_quantile(confidence, skewed) - skewed) / (terms * skewed) ** 0.5
    widening = f_quantile(confidence, terms, freedom * terms) * terms
    excess = known * widening / chi2_quantile(confidence, terms) - 1
    if leverage and excess > 0:
        # A row far out along the components also carries more of their error. In wide data that
        # is most of the spread, and it has the long tail of T2.
        far = hotelling_quantile(confidence, len(spreads), spare + len(spreads))
        excess = math.hypot(
            excess, max(far / (spare + len(spreads)) - leverage, 0) / (1 + leverage)
        )
    return float(squares.sum() / freedom * inflation * (1 + excess))
