"""Rows that sum up the others, which would dominate a fit.

One is skipped only if both its name and its figures say so. With one of the two, the user is asked.
"""

import functools
import math
import re
from collections.abc import Iterable, Iterator

import numpy as np

from ..._precision import Array
from ._dataset import Batch, doubt
from ._sums import Sums

_TOTALS = r"(grand |sub-?)?(totals?|totale|totaal|sums?|summe|suma|somme|gesamt(ergebnis|summe)?)"
_MEANS = r"means?|averages?|avg|mittelwert|moyenne|promedio"
_END = r"( ?\(.*\))?\W*"

_TOTAL = re.compile(rf"(?i)(.*\W)?({_TOTALS}|result|ergebnis|all)(\W.*)?")
_MEAN = re.compile(rf"(?i)(.*\W)?({_MEANS}|media|all)(\W.*)?")
_PLAINLY_NAMED = re.compile(rf"(?i:{_TOTALS}|{_MEANS}){_END}|All")  # The last is pandas's margin.
_OTHER = re.compile(
    r"(?i)(s\.? ?[de]|sem|(st|std|standard)\.? ?(dev|deviation|err|error)( of.*|\.[sp])?|std"
    r"|standardabweichung|écart[- ]type|%? ?(cv|rsd)|var(iance)?|range|iqr|q[13]|median"
    rf"|min(imum)?|max(imum)?|n|count|(25|50|75)%){_END}"
)
LAST_ROWS = 12
NEIGHBOURS = 200
MOST_CANDIDATES = 20
FIRST_CELLS = 1 << 15  # Among which a first subtotal is sought.


def _has_name(pattern: re.Pattern[str], batch: Batch, index: int) -> bool:
    return any(pattern.fullmatch(batch.label(j, index)) for j in range(len(batch.labels)))


def _is_named(pattern: re.Pattern[str], batch: Batch, index: int) -> bool:
    """Unless other rows have that label too, as they would in a class such as "Average"."""
    near = range(max(index - NEIGHBOURS, 0), min(index + NEIGHBOURS, len(batch.rows)))
    return any(
        pattern.fullmatch(word := batch.label(j, index))
        and not any(batch.label(j, i) == word for i in near if i != index)
        for j in range(len(batch.labels))
    )


def _is_statistic(batch: Batch, index: int) -> bool:
    return any(_is_named(pattern, batch, index) for pattern in (_TOTAL, _MEAN, _OTHER))


def _misfit(batch: Batch, start: int, sums: Sums) -> float:
    """Of the first named total or mean from here on that agrees. Infinite if none does."""
    for index in range(start, len(batch.rows)):
        row = batch.values[index]
        for pattern, exact in (_TOTAL, sums.totals), (_MEAN, sums.means):
            if _is_named(pattern, batch, index) and sums.agrees(row, exact, pattern is _MEAN):
                return float(np.nansum(np.abs(row - exact) / (np.abs(row) + np.abs(exact))))
    return math.inf


def _footer_start(batch: Batch, above: dict[int, Sums]) -> int:
    """A row such as "Max" may be data. Then the summary after it fits better with it."""
    misfits = {
        index: _misfit(batch, index, sums)
        for index, sums in reversed(above.items())
        if sums.rows > 1 and _is_statistic(batch, index)
    }
    best = min(misfits, key=misfits.__getitem__, default=len(batch.rows))
    return best if misfits.get(best, math.inf) < math.inf else len(batch.rows)


def _shows(batch: Batch, index: int, sums: Sums, total: Array) -> bool:
    """Whether the row is that total, by its name and most figures, or by all its figures."""
    row = batch.values[index]
    return bool(
        sums.proves(row, total) or (_has_name(_TOTAL, batch, index) and sums.agrees(row, total))
    )


def _refuse_subtotals(batch: Batch, count: int) -> None:
    """The first is the sum of all the rows above it, or else of those that follow it."""
    values = batch.values[: min(count, FIRST_CELLS // batch.values.shape[1] + LAST_ROWS)]
    if len(values) < 3:
        return
    nothing, totals = Sums.of_nothing(values.shape[1]), np.nancumsum(values, axis=0)
    ups = np.flatnonzero(nothing.agrees(values[2:], totals[1:-1]))[:MOST_CANDIDATES] + 2
    downs = np.flatnonzero(nothing.agrees(values[0], totals[2:] - values[0]))[:MOST_CANDIDATES] + 3
    groups = [*((0, values[1:i]) for i in downs.tolist()), *((i, values[:i]) for i in ups.tolist())]
    sums = ((index, nothing.plus(group)) for index, group in groups)
    found = [index for index, each in sums if _shows(batch, index, each, each.totals)]
    if found:
        named = [i for i in range(found[0], len(values)) if _has_name(_TOTAL, batch, i)]
        cause = (
            f"may be no data: row {batch.rows[found[0]]} is a total, or the first of the subtotals"
        )
        raise doubt(batch.rows[sorted({found[0], *named})].tolist(), cause)


def _refuse_summary(batch: Batch, index: int, sums: Sums) -> None:
    """For a row near the end that is not part of a footer."""
    row, number = batch.values[index], batch.rows[index]
    if sums.rows > 2 and _shows(batch, index, sums, sums.totals / 2):
        raise doubt([number], "is a total, and the rows above it seem to include subtotals")
    if sums.rows > 1 and sums.proves(row, sums.totals):
        raise doubt([number], "is the sum of the other rows")
    # Whole numbers are too often near the mean of sparse counts.
    is_mean = sums.rows > 1 and (row % 1).any() and sums.proves(row, sums.means, True)
    if is_mean or _is_named(_PLAINLY_NAMED, batch, index):
        first, last = index, index + 1
        while first and _is_statistic(batch, first - 1):
            first -= 1
        while last < len(batch.rows) and (is_mean or _is_statistic(batch, last)):
            last += 1
        cause = "the mean of those above" if is_mean else "a total or a mean that does not add up"
        raise doubt(batch.rows[first:last].tolist(), f"may be a summary: row {number} is {cause}")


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
            _refuse_subtotals(batch, count)
        self._sums = self._sums.plus(batch.values[:count], bool(batch.gaps.any()))

    @np.errstate(all="ignore")
    def _without_footer(self, batch: Batch, first: Batch) -> Batch:
        tail = range(len(batch.rows))[-LAST_ROWS:]
        sums, above = self._sums.plus(batch.values[: tail.start]), {}
        for index in tail:
            above[index], sums = sums, sums.plus(batch.values[index : index + 1])
        end = _footer_start(batch, above)
        self._add(batch, end)
        for index in reversed(range(tail.start, end)):
            _refuse_summary(batch, index, above[index])
        if self._sums.rows > 2 and _shows(first, 0, self._sums, self._sums.totals / 2):
            raise doubt([first.rows[0]], "is the sum of the other rows")
        if unknown := [batch.rows[i] for i in range(end, tail.stop) if not _is_statistic(batch, i)]:
            raise doubt(unknown, f"may be a summary, as row {batch.rows[end]} is")
        for number in batch.rows[end:].tolist():
            self._notes[f"total {number}"] = f"Skipped row {number}, which sums up those above."
        return batch.first(end)
