"""Which rows can be used, and an account of those that cannot."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from .._precision import Array
from .._text import counted, listed, one_line
from .reading import Batch, Dataset

MOST_RECORDED = 10_000


def usable(batch: Batch, fills_gaps: bool) -> tuple[Array, Any]:
    """Whether each row is, and the values of those that are."""
    is_used = batch.gaps < (batch.values.shape[1] if fills_gaps else 1)
    values = batch.values if is_used.all() else batch.values[is_used]
    has_gaps = fills_gaps and batch.gaps.any() and not isinstance(values, np.ndarray)
    return is_used, values.toarray() if has_gaps else values


class Account:
    def __init__(self, dataset: Dataset, fills_gaps: bool) -> None:
        self._columns, self._fills_gaps = dataset.columns, fills_gaps
        self.rows = self.used = self.filled_cells = 0
        self.left_out: dict[int, str] = {}  # The first so many, with their first label.
        self._column_gaps = np.zeros(len(dataset.columns.variables), np.int64)

    def kept_of(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Passes the batches on."""
        for batch in batches:
            is_used = usable(batch, self._fills_gaps)[0]
            self.rows, self.used = self.rows + len(is_used), self.used + int(is_used.sum())
            self.filled_cells += int(batch.gaps[is_used].sum())
            for index in np.flatnonzero(~is_used)[: MOST_RECORDED - len(self.left_out)].tolist():
                self.left_out[int(batch.rows[index])] = (
                    batch.label(0, index) if batch.labels else ""
                )
            if batch.gaps.any():
                holed = batch.values[batch.gaps > 0]
                self._column_gaps += np.ravel((holed != holed).sum(axis=0))
            yield batch

    def gaps_by_column(self) -> str:
        order = np.argsort(-self._column_gaps, kind="stable")[: np.count_nonzero(self._column_gaps)]
        names = self._columns.named(self._columns.variables)
        return listed([f"{one_line(names[j], 28)} ({self._column_gaps[j]:,})" for j in order])

    def lines(self) -> dict[str, str]:
        """For a summary, by their headings."""
        columns, dropped = self._columns, self.rows - self.used
        lines = {"Columns used": listed(columns.named(columns.variables))}
        if columns.labels:
            lines["Labels"] = listed(columns.named(columns.labels))
        if columns.unused:
            lines["Not used"] = listed(columns.named(columns.unused))
        lines["Rows used"] = f"{self.used:,} of {self.rows:,}" if dropped else f"all {self.rows:,}"
        if dropped:
            name = one_line("".join(columns.named(columns.labels[:1])), 12)
            rows = [f"{i} ({name} {one_line(x, 16)})" if x else i for i, x in self.left_out.items()]
            which = f"file row{'s' * (dropped > 1)} {listed(rows, dropped)}"
            lines["Left out"] = f"{counted(dropped, 'row')} with empty cells: {which}"
        if self._column_gaps.any():
            how = f"; {self.filled_cells:,} estimated by EM" if self.filled_cells else ""
            lines["Empty cells"] = self.gaps_by_column() + how
        return lines

    def empty_columns(self) -> list[str]:
        names = self._columns.named(self._columns.variables)
        return [names[j] for j in np.flatnonzero(self._column_gaps == self.rows)]
