"""The sums of the rows so far, and whether a row's figures show them."""

import math
from typing import NamedTuple, Self

import numpy as np

from ..._precision import Array

ROUNDING = 2e-3  # Of a sum of figures that were each rounded.
MOST_DECIMALS = 4
RECENT_ROWS = 50

# Beyond this share of the spread from the mean, a figure shows nothing, however it is rounded.
TELLING_SPREAD = 1 / 8
TOTAL_SHARE, MEAN_SHARE = 0.5, 0.9  # Of the cells that must agree.
RATE_SHARE = 1 / 3  # Of the cells of a total with no name, which may hold rates or means.
LEAST_CHANCE = 1e-5
ONE_SERIES = 0.999  # The mean squared correlation.
LEAST_DISTINCT_ROWS = 5  # Made-up rows often run 1, 2, 3, 4, 5, and the last is half of the rest.


def _half_units(rows: Array) -> Array:
    """Of the last decimal that each row shows."""
    known = np.nan_to_num(rows)
    places: Array | int = sum(
        (known.round(x) != known).any(-1, keepdims=True) for x in range(MOST_DECIMALS)
    )
    return np.asarray(0.5 / 10.0**places)


def _mean(rows: Array) -> Array:
    return np.asarray(np.nansum(rows, axis=0) / np.count_nonzero(~np.isnan(rows), axis=0))


def _extremes(rows: Array) -> tuple[Array, Array]:
    return np.fmin.reduce(rows), np.fmax.reduce(rows)


def _share_within(row: Array, rows: Array, slack: float = 0) -> float:
    """Of its cells that are in the range of those rows."""
    lows, highs = _extremes(rows)
    return float(np.mean((lows - slack <= row) & (row <= highs + slack)))


class Sums(NamedTuple):
    """NumPy's warnings must be off, since a column may be empty or overflow."""

    totals: Array
    squares: Array
    filled: Array  # A spreadsheet's mean passes over the empty cells.
    rows: int
    recent: Array  # They show what a row of data is like.

    @classmethod
    def of_nothing(cls, width: int) -> Self:
        return cls(np.zeros(width), np.zeros(width), np.zeros(width), 0, np.empty((0, width)))

    def plus(self, values: Array, has_gaps: bool = True) -> Sums:
        known: Array = np.where(np.isnan(values), 0, values) if has_gaps else values
        totals: Array = self.totals + known.sum(axis=0)
        squares: Array = self.squares + np.einsum("ij,ij->j", known, known, dtype=np.float64)
        filled = self.filled + len(values) - (np.isnan(values).sum(axis=0) if has_gaps else 0)
        recent = np.concatenate([self.recent, values[-RECENT_ROWS:]])[-RECENT_ROWS:]
        return Sums(totals, squares, filled, self.rows + len(values), recent)

    @property
    def means(self) -> Array:
        return np.asarray(self.totals / self.filled)

    def _spreads(self) -> Array:
        return np.asarray(np.sqrt(_mean((self.recent - _mean(self.recent)) ** 2)))

    def is_like(self, row: Array) -> bool:
        """Whether most of its cells are within the range of the recent rows."""
        return _share_within(row, self.recent) > 0.5

    def is_spread_or_count(self, row: Array) -> bool:
        scatter: Array = self.squares - self.totals * self.means
        variances = [scatter / (self.filled - 1), scatter / self.filled]
        exact = np.array([*variances, *np.sqrt([*variances, variances[0] / self.filled])])
        is_close = np.abs(row - exact) <= np.fmin(_half_units(row), exact / 20) + ROUNDING * exact
        return bool((row == self.filled).all() or (is_close.all(axis=1).any() and (row % 1).any()))

    def is_extreme(self, row: Array) -> bool:
        """Only in a short table are the extremes known to be among the recent rows."""
        lows, highs = _extremes(self.recent)
        if self.rows > len(self.recent):
            return bool((row <= lows).all() or (row >= highs).all())
        return bool((row == lows).all() or (row == highs).all())

    def has_mean_among(self, rows: Array) -> bool:
        """As the means of any groups do, which together hold all the rows."""
        return _share_within(self.means, rows, _half_units(rows).max()) > MEAN_SHARE

    def agrees(self, shown: Array, exact: Array, is_mean: bool = False) -> Array:
        """To the decimals that each row shows. Beside totals, some cells may hold shares."""
        slack, counts = ROUNDING * np.abs(exact) + _half_units(shown), ~np.isnan(shown)
        if is_mean:
            spreads = self._spreads()
            slack, counts = np.fmin(slack, TELLING_SPREAD * spreads), counts & (spreads > 0)
        else:  # Sparse counts would agree on their zeros.
            counts = counts & ((shown != 0) | (exact != 0))
        close, count = (counts & (np.abs(shown - exact) <= slack)).sum(-1), counts.sum(-1)
        return np.asarray(close > (MEAN_SHARE if is_mean else TOTAL_SHARE) * count)

    def _is_one_series(self) -> bool:
        """Whether the columns rise and fall together, as those of a calibration do."""
        scores: Array = np.nan_to_num((self.recent - _mean(self.recent)) / self._spreads())
        gram: Array = scores @ scores.T
        return bool((gram * gram).sum() > ONE_SERIES * gram.trace() ** 2)

    def proves(self, row: Array, exact: Array, is_mean: bool = False) -> bool:
        """Whether it matches as a row of data would hardly do by chance."""
        spreads, halves = self._spreads(), _half_units(row)
        slack = halves if is_mean else ROUNDING * np.abs(exact)
        is_close: Array = np.abs(row - exact) <= slack
        misses = len(row) - int(is_close.sum())
        if len(row) < 2 or misses > (0 if is_mean else RATE_SHARE * len(row)):
            return False
        if len({each.tobytes() for each in self.recent}) < LEAST_DISTINCT_ROWS:
            return False
        rarities = 1 + ((exact - _mean(self.recent)) / spreads) ** 2
        logs: Array = np.log(np.fmin(np.fmax(slack, halves) / spreads / rarities, 1))[is_close]
        together = logs.min() if self._is_one_series() else logs.sum()
        return bool(together + math.log(math.comb(len(row), misses)) < math.log(LEAST_CHANCE))

    def proves_mean(self, row: Array, others: Array) -> bool:
        """Sparse counts are near their mean by chance, and a design repeats its centre point."""
        is_telling = (row % 1).any() and len(others) and (others != row).any(axis=1).all()
        return bool(is_telling and self.rows > 1 and self.proves(row, self.means, True))
