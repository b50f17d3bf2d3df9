"""Rows that sum up the others, which would dominate a fit.

One is skipped only if both its name and its figures say so. With one of the two, the user is asked.
"""

import functools
import math
from collections.abc import Iterable, Iterator

import numpy as np

from ._dataset import Batch
from ._row_names import (
    AMBIGUOUS,
    CODE,
    EXTREME,
    MAX,
    MEAN,
    OTHER,
    SUSPECT,
    SUSPECT_AT_AN_END,
    TOTAL,
    has_name,
    is_named,
    is_statistic,
)
from ._subtotals import doubt, refuse_first_summaries, refuse_last_summaries, shows
from ._sums import Sums

LAST_ROWS = 12


def _misfit(batch: Batch, index: int, sums: Sums) -> float:
    """Infinite unless the row is named as a total or a mean, and is that."""
    row = batch.values[index]
    for pattern, exact in (TOTAL, sums.totals), (MEAN, sums.means):
        if is_named(pattern, batch, index) and sums.agrees(row, exact, pattern is MEAN):
            return float(np.nansum(np.abs(row - exact) / (np.abs(row) + np.abs(exact))))
    return math.inf


def _footer_misfit(batch: Batch, start: int, sums: Sums) -> float:
    """Of a footer from that row on. Another statistic relies on a total or a mean after it."""
    is_a_person = is_named(MAX, batch, start) and (batch.values[start] < sums.recent).any()
    end = len(batch.rows) if is_named(OTHER, batch, start) and not is_a_person else start + 1
    return min(_misfit(batch, index, sums) for index in range(start, end))


def _footer_start(batch: Batch, above: dict[int, Sums]) -> int:
    """A row such as "SE" may be data. Then the summary after it fits better with it."""
    misfits = {len(batch.rows): math.inf}
    misfits |= {i: _footer_misfit(batch, i, x) for i, x in reversed(above.items()) if x.rows > 1}
    start = min(misfits, key=misfits.__getitem__)
    may_be_data = misfits.get(start + 1, math.inf) < math.inf and is_named(CODE, batch, start)
    if may_be_data and above[start].is_like(batch.values[start]):
        raise doubt(batch.rows[start], "may be a sample, or a statistic like the row after it")
    return start


def _is_lone_statistic(batch: Batch, index: int, sums: Sums) -> bool:
    """For a last row with the name of one. If samples have that name too, the figures decide."""
    if sums.rows < 2 or is_statistic(batch, index - 1):
        return False
    if has_name(EXTREME, batch, index):
        return sums.is_extreme(batch.values[index])
    return not has_name(AMBIGUOUS, batch, index) or sums.is_spread_or_count(batch.values[index])


def _refuse_summary(batch: Batch, index: int, sums: Sums) -> None:
    """For a row near the end that is not part of a footer."""
    row, number, later = batch.values[index], batch.rows[index], range(index + 1, len(batch.rows))
    if sums.rows > 2 and shows(batch, index, sums, sums.totals / 2):
        raise doubt(number, "is a total, and the rows above it seem to include subtotals")
    if sums.rows > 1 and sums.proves(row, sums.totals):
        raise doubt(number, "is the sum of those above it")
    if sums.proves_mean(row, batch.values[later]):
        raise doubt(number, "is the mean of those above it, and more statistics may follow")
    names = [SUSPECT]
    if all(is_statistic(batch, i) for i in later):
        is_data = not later and not _is_lone_statistic(batch, index, sums)
        names = [SUSPECT_AT_AN_END] if is_data else [SUSPECT_AT_AN_END, OTHER]
    if any(is_named(pattern, batch, index) for pattern in names):
        raise doubt(number, "has the name of a summary, which its figures do not confirm")


class Totals:
    def __init__(self, notes: dict[str, str], width: int) -> None:
        self._notes, self._sums = notes, Sums.of_nothing(width)

    def removed_from(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        first, held = None, list[Batch]()
        for batch in (batch for batch in batches if len(batch.rows)):
            first = first or batch
            held.append(batch)
            # A footer may start in the batch before a short one.
            while len(held) > 1 + (len(batch.rows) < LAST_ROWS):
                self._add(held[0], len(held[0].rows))
                yield held.pop(0)
        if first is not None:
            yield self._without_footer(functools.reduce(Batch.followed_by, held), first)

    @np.errstate(all="ignore")
    def _add(self, batch: Batch, count: int) -> None:
        if not self._sums.rows:
            refuse_first_summaries(batch, count)
        self._sums = self._sums.plus(batch.values[:count], bool(batch.gaps.any()))

    @np.errstate(all="ignore")
    def _without_footer(self, batch: Batch, first: Batch) -> Batch:
        tail = range(len(batch.rows))[-LAST_ROWS:]
        sums, above = self._sums.plus(batch.values[: tail.start]), {}
        for index in tail:
            above[index], sums = sums, sums.plus(batch.values[index : index + 1])
        end = _footer_start(batch, above)
        data = batch.first(end)
        self._add(batch, end)
        for index in reversed(range(tail.start, end)):
            _refuse_summary(data, index, above[index])
        refuse_last_summaries(data, above)
        if self._sums.rows > 2 and shows(first, 0, self._sums, self._sums.totals / 2):
            raise doubt(first.rows[0], "is the sum of the other rows")
        for index in (i for i in range(end, tail.stop) if not is_statistic(batch, i)):
            raise doubt(batch.rows[end], f"is a summary, and row {batch.rows[index]} may be too")
        for number in batch.rows[end:].tolist():
            self._notes[f"total {number}"] = f"Skipped row {number}, which sums up those above."
        return data
