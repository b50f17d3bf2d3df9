"""The sums of the rows so far, and whether a row's figures show them."""

from typing import NamedTuple, Self

import numpy as np

from ..._precision import Array

ROUNDING = 2e-3  # Of a sum of figures that were each rounded.
MOST_DECIMALS = 4
RECENT_ROWS = 50

# Beyond this share of the spread from the mean, a figure shows nothing, however it is rounded.
TELLING_SPREAD = 1 / 8
TOTAL_SHARE, MEAN_SHARE = 0.5, 0.9  # Of the cells that must agree.
LEAST_CHANCE = 1e-5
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


class Sums(NamedTuple):
    """NumPy's warnings must be off, since a column may be empty or overflow."""

    totals: Array
    filled: Array  # A spreadsheet's mean passes over the empty cells.
    rows: int
    recent: Array  # They show what a row of data is like.

    @classmethod
    def of_nothing(cls, width: int) -> Self:
        return cls(np.zeros(width), np.zeros(width), 0, np.empty((0, width)))

    def plus(self, values: Array, has_gaps: bool = True) -> Sums:
        added: Array = np.nansum(values, axis=0) if has_gaps else values.sum(axis=0)
        filled = self.filled + len(values) - (np.isnan(values).sum(axis=0) if has_gaps else 0)
        recent = np.concatenate([self.recent, values[-RECENT_ROWS:]])[-RECENT_ROWS:]
        return Sums(self.totals + added, filled, self.rows + len(values), recent)

    @property
    def means(self) -> Array:
        return np.asarray(self.totals / self.filled)

    def _spreads(self) -> Array:
        return np.asarray(np.sqrt(_mean((self.recent - _mean(self.recent)) ** 2)))

    def is_like(self, row: Array) -> bool:
        """Whether most of its cells are within the range of the recent rows."""
        is_within = (np.fmin.reduce(self.recent) <= row) & (row <= np.fmax.reduce(self.recent))
        return bool(is_within.mean() > 0.5)

    def agrees(self, shown: Array, exact: Array, is_mean: bool = False) -> Array:
        """To the decimals that each row shows. Beside totals, some cells may hold shares."""
        slack, counts = ROUNDING * np.abs(exact) + _half_units(shown), ~np.isnan(shown)
        if is_mean:
            spreads = self._spreads()
            slack, counts = np.fmin(slack, TELLING_SPREAD * spreads), counts & (spreads > 0)
        close, count = (counts & (np.abs(shown - exact) <= slack)).sum(-1), counts.sum(-1)
        return np.asarray(close > (MEAN_SHARE if is_mean else TOTAL_SHARE) * count)

    def proves(self, shown: Array, exact: Array, is_mean: bool = False) -> Array:
        """Whether each row matches in every cell, as a row of data would hardly do by chance."""
        spreads, halves = self._spreads(), _half_units(shown)
        slack = halves if is_mean else ROUNDING * np.abs(exact)
        rarities = 1 + ((exact - _mean(self.recent)) / spreads) ** 2
        chances = np.fmin(np.fmax(slack, halves) / spreads / rarities, 1)
        is_close = (np.abs(shown - exact) <= slack).all(axis=-1) & (shown.shape[-1] > 1)
        is_close &= len({row.tobytes() for row in self.recent}) >= LEAST_DISTINCT_ROWS
        return np.asarray(is_close & (chances.prod(axis=-1) < LEAST_CHANCE))
