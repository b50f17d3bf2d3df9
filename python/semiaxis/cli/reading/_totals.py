"""Rows that sum up the others, which would dominate a fit. A label alone proves nothing."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from ..._precision import Array
from ._dataset import Batch

_TOTAL = re.compile(r"(?i)(grand )?(totals?|totale|totaal|sum|summe|suma|somme|gesamt|all)\W*")
_MEAN = re.compile(r"(?i)(mean|average|avg|mittelwert|moyenne|media)\W*")
_OTHER = re.compile(r"(?i)(sd|std|stdev|std\.? dev|se|sem|variance|median|min|max|n|count)\W*")
LAST_ROWS = 8
ROUNDING = 2e-3  # Of a sum of figures that were each rounded.
MOST_DECIMALS = 4
LEAST_SUMMED = 8  # With fewer rows above it, an unlabelled row may be their sum by chance.


def _sums(values: Array, gaps: Array) -> Array:
    return np.asarray(np.nansum(values, axis=0) if gaps.any() else values.sum(axis=0))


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


def _refusal(number: int) -> ValueError:
    return ValueError(
        f"row {number} is the sum of the other rows; leave it out with --skip-rows {number}, or "
        "keep it with --skip-rows none"
    )


class Totals:
    def __init__(self, notes: dict[str, str], asks: bool) -> None:
        """``asks`` is whether to refuse a sum that has no name."""
        self._notes, self._asks = notes, asks
        self._sums: Array | float = 0.0
        self._count = 0

    @np.errstate(all="ignore")
    def _add(self, batch: Batch, rows: slice) -> None:
        self._sums = self._sums + _sums(batch.values[rows], batch.gaps[rows])
        self._count += len(batch.rows[rows])

    def removed_from(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        first = last = None
        for batch in (batch for batch in batches if len(batch.rows)):
            if last is not None:
                yield last
                self._add(last, slice(None))
            first, last = first or batch, batch
        if first is not None and last is not None:
            last = self._without_totals(last)
            is_sum = _agrees(first.values[0], np.asarray(self._sums) / 2)
            if self._count > 2 and is_sum and _is_named(_TOTAL, first, 0):
                raise _refusal(first.rows[0])
            yield last

    @np.errstate(all="ignore")
    def _without_totals(self, batch: Batch) -> Batch:
        index, is_footer = max(len(batch.rows) - LAST_ROWS, 0), False
        self._add(batch, slice(index))
        while index < len(batch.rows):
            row, number, sums = batch.values[index], batch.rows[index], np.asarray(self._sums)
            if self._count > 1 and (
                (_is_named(_TOTAL, batch, index) and _agrees(row, sums))
                or (_is_named(_MEAN, batch, index) and _agrees(row, sums / self._count))
                or (is_footer and any(_is_named(x, batch, index) for x in (_OTHER, _MEAN)))
            ):
                self._notes[f"total {number}"] = f"Skipped row {number}, which sums up those above."
                batch, is_footer = batch.without(index), True
                continue
            is_sum = (np.abs(row - sums) < ROUNDING * np.abs(sums)).all() and (row != 1).any()
            if self._asks and self._count >= LEAST_SUMMED and len(row) > 1 and is_sum:
                raise _refusal(number)
            self._add(batch, slice(index, index + 1))
            index += 1
        return batch
