"""Rows that sum up the others, which would dominate a fit.

One is skipped only if both its name and its figures say so. With one of the two, the user is asked.
"""

import functools
import itertools
import math
from collections.abc import Iterable, Iterator

import numpy as np

from ..._precision import Array
from ._dataset import Batch
from ._row_names import (
    CODE,
    GROUP_MEAN,
    GROUP_TOTAL,
    MAX,
    MEAN,
    NEIGHBOURS,
    OTHER,
    SUSPECT,
    SUSPECT_AT_THE_END,
    TOTAL,
    has_name,
    is_named,
    is_statistic,
)
from ._sums import Sums

LAST_ROWS = 12
MOST_CANDIDATES = 20
FIRST_CELLS = 1 << 15  # Among which a first subtotal is sought.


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
        raise _doubt(batch.rows[start], "may be a sample, or a statistic like the row after it")
    return start


def _doubt(number: int, cause: str) -> ValueError:
    """Which other rows belong with it, only the user can tell."""
    return ValueError(
        f"row {number} {cause}. Name every row that only sums up others in --skip-rows, or take "
        "them all for data with --keep-rows"
    )


def _shows(batch: Batch, index: int, sums: Sums, total: Array) -> bool:
    """Whether the row is that total, by its name and most figures, or by all its figures."""
    row, is_total = batch.values[index], has_name(GROUP_TOTAL, batch, index)
    return bool(sums.proves(row, total) or (is_total and sums.agrees(row, total)))


def _refuse_first_summaries(batch: Batch, count: int) -> None:
    """The first subtotal is that of all the rows above it, or else of those that follow it."""
    values = batch.values[: min(count, FIRST_CELLS // batch.values.shape[1] + LAST_ROWS)]
    if len(values) < 3:
        return
    if is_named(SUSPECT, batch, 0):
        raise _doubt(batch.rows[0], "has the name of a summary")
    nothing, totals = Sums.of_nothing(values.shape[1]), np.nancumsum(values, axis=0)
    ups = np.flatnonzero(nothing.agrees(values[2:], totals[1:-1]))[:MOST_CANDIDATES] + 2
    downs = np.flatnonzero(nothing.agrees(values[0], totals[2:] - values[0]))[:MOST_CANDIDATES] + 3
    groups = [*((0, values[1:i]) for i in downs.tolist()), *((i, values[:i]) for i in ups.tolist())]
    for index, group in groups:
        if _shows(batch, index, sums := nothing.plus(group), sums.totals):
            raise _doubt(batch.rows[index], "is a total, or the first of several subtotals")
    named = (i for i in range(2, min(len(values), NEIGHBOURS)) if has_name(GROUP_MEAN, batch, i))
    for index in itertools.islice(named, 1):
        sums = nothing.plus(values[:index])
        if sums.agrees(values[index], sums.means, True):
            raise _doubt(batch.rows[index], "is the mean of those above it, as other rows may be")


def _refuse_summary(batch: Batch, index: int, sums: Sums) -> None:
    """For a row near the end that is not part of a footer."""
    row, number, later = batch.values[index], batch.rows[index], range(index + 1, len(batch.rows))
    if sums.rows > 2 and _shows(batch, index, sums, sums.totals / 2):
        raise _doubt(number, "is a total, and the rows above it seem to include subtotals")
    if sums.rows > 1 and sums.proves(row, sums.totals):
        raise _doubt(number, "is the sum of those above it")
    # Sparse counts are near their mean by chance, and a design ends with its centre points.
    is_telling = sums.rows > 1 and (row % 1).any() and (batch.values[later] != row).any()
    if is_telling and sums.proves(row, sums.means, True):
        raise _doubt(number, "is the mean of those above it, and more statistics may follow")
    names = [SUSPECT]
    if all(is_statistic(batch, i) for i in later):
        names += [SUSPECT_AT_THE_END, OTHER] if later else [SUSPECT_AT_THE_END]
    if any(is_named(pattern, batch, index) for pattern in names):
        raise _doubt(number, "has the name of a summary, which its figures do not confirm")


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
            _refuse_first_summaries(batch, count)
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
        if self._sums.rows > 2 and _shows(first, 0, self._sums, self._sums.totals / 2):
            raise _doubt(first.rows[0], "is the sum of the other rows")
        for index in (i for i in range(end, tail.stop) if not is_statistic(batch, i)):
            raise _doubt(batch.rows[end], f"is a summary, and row {batch.rows[index]} may be too")
        for number in batch.rows[end:].tolist():
            self._notes[f"total {number}"] = f"Skipped row {number}, which sums up those above."
        return data
