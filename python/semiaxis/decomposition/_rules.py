"""The rules that count the components that stand out from noise."""

import functools
import math

import numpy as np

from .. import _tuning
from .._precision import Array, Precision
from ..linalg._products import gram_of
from ..linalg._scree import Scree
from ..linalg._symmetric import direct_values

# Noise passes its usual largest value by so many Tracy-Widom units about once in 500 times.
EDGE_MARGIN = 3

# In a tiny table nothing could pass that. A first value with this share stands out even so.
EVIDENT_SHARE = 0.95

# Parallel analysis: noise passes the mean of so many draws by so many deviations once in 100 times.
NULL_DRAWS = 20
NULL_DEVIATIONS = 3


@functools.lru_cache(maxsize=16)
def noise_median(ratio: float) -> float:
    """The median of the Marchenko-Pastur law, by Newton's method on its distribution function."""
    root, angle = math.sqrt(ratio), math.pi / 2
    for _ in range(6):
        value = 1 + ratio + 2 * root * math.cos(angle)
        turned = math.atan((1 - root) / (1 + root) * math.tan(angle / 2))
        above = (1 + ratio) * angle - 2 * root * math.sin(angle) - 2 * (1 - ratio) * turned
        angle -= (above / ratio - math.pi) * value / (4 * math.sin(angle) ** 2)
    return 1 + ratio + 2 * root * math.cos(angle)


def noise_length(scree: Scree, noise: float | None) -> float:
    """That of a line of noise along the longer side. If unknown, the median value tells it."""
    shorter, longer = scree.sides
    if noise is not None:
        with np.errstate(over="ignore", under="ignore"):
            return float(np.ldexp(noise, -scree.exponent)) * math.sqrt(longer)
    count = len(scree.squares)
    median = (math.sqrt(scree.squares[count // 2]) + math.sqrt(scree.squares[~(count // 2)])) / 2
    return median / math.sqrt(noise_median(shorter / longer))


def count_above(scree: Scree, length: float) -> int:
    return int(np.count_nonzero(np.sqrt(scree.squares) > length))


def by_threshold(scree: Scree, noise: float | None = None) -> int:
    """The hard threshold of least squared error (Gavish and Donoho, 2014)."""
    ratio = scree.sides[0] / scree.sides[1]
    excess = 8 * ratio / (ratio + 1 + math.sqrt(ratio**2 + 14 * ratio + 1))
    return count_above(scree, math.sqrt(2 * (ratio + 1) + excess) * noise_length(scree, noise))


def _count_standing_out(scree: Scree) -> int:
    """Up to the last value that is too large to be the first of noise like the rest."""
    squares, taken = scree.squares, np.arange(len(scree.squares) - 1)
    rows, cols = scree.samples - taken, len(scree.lengths) - taken
    roots = np.sqrt(rows - 0.5), np.sqrt(cols - 0.5)
    edges = roots[0] + roots[1]
    shares = edges * (edges + EDGE_MARGIN * np.cbrt(1 / roots[0] + 1 / roots[1])) / (rows * cols)
    shares[0] = min(shares[0], EVIDENT_SHARE)
    standing = squares[:-1] > shares * np.cumsum(squares[::-1])[:0:-1]
    return int(np.flatnonzero(standing).max(initial=-1)) + 1


def by_elbow(scree: Scree) -> int:
    """Those before the variance that lies farthest below the line from the first to the last.

    Noise has a bent scree too, so only values that stand out from it are counted.
    """
    squares = scree.squares
    if len(squares) < 2:
        return 0
    depths = np.linspace(squares[0], squares[-1], len(squares)) - squares
    return min(int(np.argmax(depths[1:])) + 1, _count_standing_out(scree))


def _null_squares(scree: Scree, generator: np.random.Generator) -> Array:
    """Those of independent Gaussian columns of the same lengths."""
    features, side = len(scree.lengths), len(scree.squares)
    step, gram = max(_tuning.NULL_BLOCK_ELEMENTS // side, side), np.zeros((side, side))
    for first in range(0, features, step):
        lengths = scree.lengths[first : first + step]
        columns = generator.standard_normal((len(lengths), side))
        if side == features:  # Their triangular factor can be drawn directly (Bartlett, 1933).
            columns *= np.tri(side, k=-1, dtype=bool)
            np.fill_diagonal(columns, np.sqrt(generator.chisquare(scree.samples - np.arange(side))))
        columns *= (lengths / np.sqrt(np.einsum("ji,ji->j", columns, columns)))[:, None]
        gram += gram_of(columns)
    return direct_values(gram)


def by_parallel_analysis(scree: Scree, precision: Precision) -> int:
    """The leading values above those that uncorrelated columns would give (Horn, 1965)."""
    if len(scree.squares) < 2:
        return 0
    generator = np.random.default_rng(0)
    draws = np.array([_null_squares(scree, generator) for _ in range(NULL_DRAWS)])
    draws /= scree.squares[0]
    limits = draws.mean(axis=0) + NULL_DEVIATIONS * draws.std(axis=0, ddof=1)
    above = scree.squares > limits * (1 + precision.eps) * scree.squares[0]
    return int(np.argmin(np.append(above, False)))


def most_likely_count(squares: Array, rank: int, samples: float, precision: Precision) -> int:
    """The count of greatest evidence under probabilistic PCA (Minka, 2000, equation 30).

    ``squares`` are proportional to all the variances, of which ``rank`` are not null. The formula
    is infinite for a tie, which is therefore given the gap that sampling would leave.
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
        usual = np.sqrt(larger * smaller * d / samples)
        chosen: Array = np.where(gaps > precision.rtol * larger, gaps, usual)
        return np.asarray(np.log(chosen))

    # The log determinant of the Hessian has a term for each kept value and each smaller one.
    curvature, direct, among_kept = np.empty(rank - 1), 0.0, 0.0
    for i, (value, level) in enumerate(zip(kept, noise, strict=True)):
        direct += log_gaps(value, values[i + 1 :]).sum()
        among_kept += log_gaps(1 / value, 1 / values[:i]).sum()
        with_noise = (d - i - 1) * log_gaps(1 / level, 1 / values[: i + 1]).sum()
        curvature[i] = direct + among_kept + with_noise + free[i] * log_n
    volume = (free + counts) * math.log(2 * math.pi) - curvature - counts * log_n
    return int(np.argmax(prior + likelihood + volume / 2)) + 1
