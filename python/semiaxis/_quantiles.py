"""Quantiles of distributions, from SciPy, which is optional."""

from typing import Any

from ._errors import ParameterError
from ._inputs import as_real

# With more degrees of freedom in the denominator, F is chi-squared to ten digits.
MOST_FREEDOM = 1e11


def _special() -> Any:
    try:
        import scipy.special
    except ImportError as error:
        raise ImportError("confidence limits need SciPy: install semiaxis[stats]") from error
    return scipy.special


def as_confidence(value: object) -> float:
    confidence = as_real(value, "confidence")
    if not 0 < confidence < 1:
        raise ParameterError(
            f"confidence must be a probability strictly between 0 and 1, such as 0.95; got {value}"
        )
    return confidence


def chi2_quantile(probability: float, freedom: float) -> float:
    return 2 * float(_special().gammaincinv(freedom / 2, probability))


def f_quantile(probability: float, numerator: float, denominator: float) -> float:
    return float(_special().fdtri(numerator, min(denominator, MOST_FREEDOM), probability))


def hotelling_quantile(probability: float, dimensions: int, freedom: float) -> float:
    """Of a Gaussian row's squared distance, by a covariance estimated with so much ``freedom``."""
    spare = freedom - dimensions + 1
    return dimensions * freedom / spare * f_quantile(probability, dimensions, spare)
