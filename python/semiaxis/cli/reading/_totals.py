"""Rows that sum up the others, which would dominate a fit. A label alone proves nothing."""

import functools
import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..._precision import Array
from ._dataset import Batch

_TOTAL = re.compile(r"(?i)(grand )?(totals?|totale|totaal|sum|summe|suma|somme|gesamt|all)\W*")
_MEAN = re.compile(r"(?i)(mean|average|avg|mittelwert|moyenne|media)\W*")
_OTHER = re.compile(
    r"(?i)(s\.? ?[de]|sem|(st|std|standard)\.? ?(dev|deviation|err|error)|std|variance|median"
    r"|min(imum)?|max(imum)?|n|count|(25|50|75)%)\W*"
)
LAST_ROWS = 12
ROUNDING = 2e-3  # Of a sum of figures that were each rounded.
MOST_DECIMALS = 4
LEAST_SUMMED = 8  # With fewer rows above it, an unlabelled row may be their sum by chance.


class _Sums(NamedTuple):
    totals: Array
    filled: Array  # A spreadsheet's mean passes over the empty cells.
    rows: int

    def plus(self, batch: Batch, rows: slice) -> _Sums:
        values = batch.values[rows]
        gaps = np.isnan(values).sum(axis=0) if batch.gaps[rows].any() else None
        with np.errstate(all="ignore"):
            totals = self.totals + (np.sum if gaps is None else np.nansum)(values, axis=0)
        filled = self.filled + len(values) - (0 if gaps is None else gaps)
        return _Sums(totals, filled, self.rows + len(values))


@np.errstate(all="ignore")
def _agrees(shown: Array, exact: Array) -> bool:
    """In most of the cells that are filled, to the decimals that the row shows."""
    shown, exact = shown[~np.isnan(shown)], exact[~np.isnan(shown)]
    places = sum(not np.array_equal(shown.round(count), shown) for count in range(MOST_DECIMALS))
    is_close = np.abs(shown - exact) <= ROUNDING * np.abs(exact) + 0.5 * 10.0**-places
    return bool(2 * np.count_nonzero(is_close) > len(shown))


def _is_named(pattern: re.Pattern[str], batch: Batch, index: int) -> bool:
    """Unless other rows have that label too, as they would in a class such as "Average"."""
    others = [
        i for i in range(max(index - 200, 0), min(index + 200, len(batch.rows))) if i != index
    ]
    return any(
        pattern.fullmatch(word := batch.label(j, index))
        and not any(batch.label(j, i) == word for i in others)
        for j in range(len(batch.labels))
    )


def _misfit(batch: Batch, index: int, sums: _Sums) -> float:
    """Of a named total or mean, among the named rows from here on. Infinite if none agrees."""
    for later in range(index, len(batch.rows) * (sums.rows > 1)):
        row = batch.values[later]
        for pattern, exact in (_TOTAL, sums.totals), (_MEAN, sums.totals / sums.filled):
            if _is_named(pattern, batch, later) and _agrees(row, exact):
                return float(np.nansum(np.abs(row - exact) / (np.abs(row) + np.abs(exact))))
        if not _is_named(_OTHER, batch, later):
            break
    return math.inf


def _starts_a_footer(batch: Batch, index: int, sums: _Sums) -> bool:
    """A row such as "Max" may be data. Then the summary after it fits better with it."""
    misfit = _misfit(batch, index, sums)
    if misfit == math.inf or not _is_named(_OTHER, batch, index):
        return misfit < math.inf
    return misfit < _misfit(batch, index + 1, sums.plus(batch, slice(index, index + 1)))


def _is_half_of(sums: _Sums, batch: Batch, index: int) -> bool:
    return (
        sums.rows > 2
        and _is_named(_TOTAL, batch, index)
        and _agrees(batch.values[index], sums.totals / 2)
    )


def _refusal(number: int) -> ValueError:
    return ValueError(
        f"row {number} is the sum of the other rows; leave it out with --skip-rows {number}, or "
        "keep it with --skip-rows none"
    )


class Totals:
    def __init__(self, notes: dict[str, str], asks: bool) -> None:
        """``asks`` is whether to refuse a sum that has no name."""
        self._notes, self._asks = notes, asks
        self._sums = _Sums(np.zeros(1), np.zeros(1), 0)

    def removed_from(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        first, held = None, list[Batch]()
        for batch in (batch for batch in batches if len(batch.rows)):
            first = first or batch
            held.append(batch)
            # A footer may start in the batch before a short one.
            while len(held) > 1 + (len(batch.rows) < LAST_ROWS):
                self._sums = self._sums.plus(held[0], slice(None))
                yield held.pop(0)
        if first is not None:
            last = self._without_totals(functools.reduce(Batch.followed_by, held))
            if _is_half_of(self._sums, first, 0):
                raise _refusal(first.rows[0])
            yield last

    @np.errstate(all="ignore")
    def _without_totals(self, batch: Batch) -> Batch:
        index, is_footer = max(len(batch.rows) - LAST_ROWS, 0), False
        self._sums = self._sums.plus(batch, slice(index))
        while index < len(batch.rows):
            row, number, sums = batch.values[index], batch.rows[index], self._sums
            if _starts_a_footer(batch, index, sums) or (
                is_footer and any(_is_named(x, batch, index) for x in (_OTHER, _MEAN))
            ):
                self._notes[f"total {number}"] = f"Skipped row {number}, which sums up those above."
                batch, is_footer = batch.without(index), True
                continue
            if _is_half_of(sums, batch, index):
                raise ValueError(
                    f"row {number} is a total, and the rows above it seem to include subtotals; "
                    "leave those out with --skip-rows, or keep every row with --skip-rows none"
                )
            is_sum = (np.abs(row - sums.totals) < ROUNDING * np.abs(sums.totals)).all()
            is_sum &= sums.rows >= LEAST_SUMMED and len(row) > 1 and (row != 1).any()
            if self._asks and is_sum:
                raise _refusal(number)
            self._sums = sums.plus(batch, slice(index, index + 1))
            index += 1
        return batch
