"""Rows among the data that seem to sum up others. Only the user can tell which rows those are."""

import itertools

import numpy as np

from ..._precision import Array
from ._dataset import Batch
from ._row_names import (
    GROUP_MEAN,
    GROUP_TOTAL,
    NEIGHBOURS,
    SUSPECT_AT_AN_END,
    has_name,
    is_named,
    is_statistic,
)
from ._sums import Sums

MOST_CANDIDATES = 20
FIRST_CELLS = 1 << 15  # Among which subtotals are sought.
LEAST_FIRST_ROWS = 12


def doubt(number: int, cause: str) -> ValueError:
    return ValueError(
        f"row {number} {cause}. Name every row that only sums up others in --skip-rows, or take "
        "them all for data with --keep-rows"
    )


def shows(batch: Batch, index: int, sums: Sums, total: Array) -> bool:
    """Whether the row is that total, by its name and most figures, or by its figures alone."""
    row, is_total = batch.values[index], has_name(GROUP_TOTAL, batch, index)
    return bool(sums.proves(row, total) or (is_total and sums.agrees(row, total)))


def _leading_groups(row: Array, others: Array, is_mean: bool) -> list[Sums]:
    """The runs of two or more rows, from the first of ``others``, that ``row`` may sum up."""
    nothing, exact = Sums.of_nothing(len(row)), np.nancumsum(others, axis=0)
    if is_mean:
        exact /= np.cumsum(~np.isnan(others), axis=0)
    ends = np.flatnonzero(nothing.agrees(row, exact[1:]))[:MOST_CANDIDATES] + 2
    return [nothing.plus(others[:end]) for end in ends.tolist()]


def _refuse_first_group(batch: Batch, values: Array) -> None:
    """Its subtotal is that of all the rows above it, or else of those that follow it."""
    nothing, totals = Sums.of_nothing(values.shape[1]), np.nancumsum(values, axis=0)
    ups = np.flatnonzero(nothing.agrees(values[2:], totals[1:-1]))[:MOST_CANDIDATES] + 2
    groups = [(0, sums) for sums in _leading_groups(values[0], values[1:], False)]
    for index, sums in groups + [(i, nothing.plus(values[:i])) for i in ups.tolist()]:
        if shows(batch, index, sums, sums.totals):
            raise doubt(batch.rows[index], "is a total, or the first of several subtotals")
    for sums in _leading_groups(values[0], values[1:], True):
        if sums.proves_mean(values[0], values[1:]):
            raise doubt(batch.rows[0], "is the mean of rows below it, as other rows may be")


def _sums_up_a_group(values: Array, index: int, is_mean: bool) -> bool:
    """A group is next to its summary, or else the summaries are listed under all the groups."""
    row = values[index]
    return any(
        sums.agrees(row, sums.means if is_mean else sums.totals, is_mean)
        for others in (values[:index][::-1], values[index + 1 :], values[:index])
        for sums in _leading_groups(row, others, is_mean)
    )


def _refuse_named(batch: Batch, values: Array, is_mean: bool) -> None:
    """In a class such as "Average", a few rows would do so by chance, so most of them must."""
    pattern, kind = (GROUP_MEAN, "mean") if is_mean else (GROUP_TOTAL, "total")
    named = (i for i in range(min(len(values), NEIGHBOURS)) if has_name(pattern, batch, i))
    checked = [*itertools.islice(named, MOST_CANDIDATES)]
    found = [index for index in checked if _sums_up_a_group(values, index, is_mean)]
    if 2 * len(found) > len(checked):
        raise doubt(batch.rows[found[0]], f"is the {kind} of some rows, as others may be")


def refuse_first_summaries(batch: Batch, count: int) -> None:
    """Among the first ``count`` rows."""
    values = batch.values[: min(count, FIRST_CELLS // batch.values.shape[1] + LEAST_FIRST_ROWS)]
    if len(values) < 3:
        return
    _refuse_first_group(batch, values)
    _refuse_named(batch, values, False)
    _refuse_named(batch, values, True)
    for index in range(len(values) - 1):
        if is_named(SUSPECT_AT_AN_END, batch, index):
            raise doubt(batch.rows[index], "has the name of a summary")
        if not is_statistic(batch, index):
            break


def refuse_last_summaries(batch: Batch, above: dict[int, Sums]) -> None:
    """Group summaries under the table, whose groups may be in any order. Keys are row indices."""
    for start, sums in reversed(above.items()):
        listed = range(start, len(batch.rows))
        if len(listed) < 2 or sums.rows < 2 * len(listed):
            continue
        values = batch.values[start:]
        if all(has_name(GROUP_TOTAL, batch, i) for i in listed):
            is_summary = bool(sums.agrees(np.nansum(values, axis=0), sums.totals))
        elif all(has_name(GROUP_MEAN, batch, i) for i in listed):
            is_class = any(has_name(GROUP_MEAN, batch, i) for i in range(start)[-NEIGHBOURS:])
            is_summary = not is_class and sums.has_mean_among(values)
        else:
            is_summary = sums.proves(np.nansum(values, axis=0), sums.totals)
        if is_summary:
            raise doubt(batch.rows[start], "and those after it seem to sum up groups of rows")
