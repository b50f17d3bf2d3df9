"""How many components to keep: reading ``n_components``, and the rules that choose a count."""

import math
import numbers
from typing import Literal, TypeAlias

import numpy as np

from .._errors import ParameterError
from .._inputs import as_integer
from .._precision import Array, Precision

Components: TypeAlias = int | float | Literal["mle"] | None

# Integer weights stand for more rows than there are. Each adds a null direction, up to this size.
MOST_PADDED_ELEMENTS = 1 << 20


def all_components(rows: int, repeated: int, features: int) -> int:
    """What None keeps: as many as the rows would give if weights were repeats."""
    return min(repeated, features, max(rows, MOST_PADDED_ELEMENTS // features))


def count_or_share(n_components: object, everything: int, most: int, why: str) -> int | float:
    """A rule needs ``everything`` to choose from. ``why`` explains the limit ``most``."""
    if type(n_components) is int or isinstance(n_components, numbers.Integral):
        return as_integer(n_components, "n_components", 0, most, why)
    if n_components is None or is_rule(n_components):
        return everything
    if not isinstance(n_components, numbers.Real):
        raise ParameterError(
            f"n_components must be an integer, a fraction, 'mle' or None; got {n_components!r}"
        )
    if not 0 < float(n_components) < 1:
        raise ParameterError(
            f"n_components as a float is a share of the variance, and must be strictly between "
            f"0 and 1; got {n_components}. For a count, pass an integer"
        )
    return float(n_components)


def is_rule(n_components: object) -> bool:
    return isinstance(n_components, str) and n_components == "mle"


def most_likely_count(squares: Array, rank: int, samples: float, precision: Precision) -> int:
    """The count of greatest evidence under probabilistic PCA (Minka, 2000, equation 30).

    ``squares`` are proportional to all the variances, of which ``rank`` are not null. Unlike in the
    formula, a tie counts neither for nor against: the Laplace approximation has no width there.
    """
    d, values = len(squares), squares / squares[0]
    counts, log_n, kept = np.arange(1, rank), math.log(samples), values[: rank - 1]
    noise = np.cumsum(values[::-1])[::-1][1:rank] / (d - counts)
    free = counts * d - counts * (counts + 1) / 2
    halves = (d - counts + 1) / 2
    prior = np.cumsum([math.lgamma(x) - x * math.log(math.pi) - math.log(2) for x in halves])
    logs = np.cumsum(np.log(kept))
    likelihood = -samples / 2 * (logs + (d - counts) * np.log(noise))

    def log_gaps(larger: Array | float, smaller: Array | float) -> Array:
        gaps = larger - smaller
        neutral = np.sqrt(larger * smaller / samples)
        return np.asarray(np.log(np.where(gaps > precision.rtol * larger, gaps, neutral)))

    # The log determinant of the Hessian has a term for each kept value and each smaller one.
    curvature, direct, among_kept = np.empty(rank - 1), 0.0, 0.0
    for i, (value, level) in enumerate(zip(kept, noise, strict=True)):
        direct += log_gaps(value, values[i + 1 :]).sum()
        among_kept += log_gaps(1 / value, 1 / values[:i]).sum()
        with_noise = (d - i - 1) * log_gaps(1 / level, 1 / values[: i + 1]).sum()
        curvature[i] = direct + among_kept + with_noise + free[i] * log_n
    volume = (free + counts) * math.log(2 * math.pi) - curvature - counts * log_n
    return int(np.argmax(prior + likelihood + volume / 2)) + 1
