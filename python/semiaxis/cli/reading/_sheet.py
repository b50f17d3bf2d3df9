"""A table as a spreadsheet holds it: rows of cells, among titles, blank rows, notes and totals."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..._precision import Array
from ..._text import counted, listed
from ._cells import CellDataset
from ._dataset import Batch
from ._layout import Row, find_layout
from ._numbers import Cell, as_text, is_blank

_TOTAL = re.compile(
    r"(grand )?(totals?|totale|totaal|totaux|sum|summe|suma|somme|gesamt|all)\W*", re.IGNORECASE
)
_MEAN = re.compile(r"(mean|average|avg|mittelwert|moyenne|media)\W*", re.IGNORECASE)
LAST_ROWS = 6  # Where totals are looked for.
ROUNDING = 2e-3  # Of a figure as it is shown.
LEAST_SUMMED = 8  # With fewer rows above it, an unlabelled row may be their sum by chance.


class Sheet(CellDataset):
    def lay_out(self, head: Sequence[Row], usual_mark: str) -> None:
        head = [row for row in head if not self.wishes.skips(range(row[0], row[0] + 1))]
        self.layout = layout = find_layout(head, self.wishes.header, self.spelling)
        above = [
            row for row in head if row[0] < layout.first_row and not all(map(is_blank, row[1]))
        ]
        if layout.names is None:
            self.notes["header"] = "There is no header, so the columns are named by position."
        if len(above) > (layout.names is not None):
            count = counted(len(above) - (layout.names is not None), "row")
            self.notes["top"] = f"The data starts at row {layout.first_row}, after {count} of text."
        padding = [""] * layout.width
        rows = [
            cells[: layout.width] + padding[len(cells) :]
            for number, cells in head
            if number >= layout.first_row and not self._is_remark(cells)
        ]
        if not rows:
            raise ValueError("it has no rows under its header")
        self.settle(layout.names, [*zip(*rows, strict=True)], usual_mark)
        self._least_width = max(self.columns.variables + self.columns.labels) + 1
        self._remarks: dict[int, None] = {}

    def _is_remark(self, cells: list[Cell]) -> bool:
        """A comment, or a line of text with no cells beside it."""
        if not cells or len(cells) == self.layout.width:
            return False
        first = as_text(cells[0]).strip()
        is_sentence = len(cells) == 1 and " " in first and first[0].isalpha()
        return first.startswith("#") or is_sentence

    def _fitted(self, number: int, cells: list[Cell]) -> list[Cell]:
        width = self.layout.width
        if len(cells) < self._least_width:
            raise ValueError(
                f"row {number} has {counted(len(cells), 'cell')}, where the table has {width}. "
                f"Is the file cut short? If the row is no data, use --skip-rows {number}"
            )
        if not all(map(is_blank, cells[width:])):
            raise ValueError(
                f"row {number} has {len(cells)} cells, where the table has {width}. A cell that "
                "holds the delimiter needs quotes around it"
            )
        return cells[:width] + [""] * (width - len(cells))

    def from_rows(self, rows: Iterable[Row]) -> Batch:
        """In a table with no labels, a row of empty cells may be a sample, and keeps its place."""
        columns, layout, wishes = self.columns, self.layout, self.wishes
        numbers, kept = [], []
        for number, cells in rows:
            if number < layout.first_row:
                continue
            if wishes.skip_rows and wishes.skips(range(number, number + 1)):
                continue
            if all(map(is_blank, cells)) and (columns.labels or len(cells) < layout.width):
                continue
            if self._is_remark(cells):
                self._remarks[number] = None
                continue
            numbers.append(number)
            kept.append(cells if len(cells) == layout.width else self._fitted(number, cells))
        table = [*zip(*kept, strict=True)] or [()] * layout.width
        values = np.array([self.numbers(j, table[j], numbers) for j in columns.variables]).T
        if self.spelling.sentinels:
            values[np.isin(values, self.spelling.sentinels)] = np.nan
        for j in self.watched:
            self.watch(j, table[j], numbers, 1)
        labels = [[*map(as_text, table[j])] for j in columns.labels]
        return self.batch(values, labels, np.array(numbers, np.int64))

    def _read(self) -> Iterator[Batch]:
        raise NotImplementedError

    def batches(self) -> Iterator[Batch]:
        last, sums, count = None, np.zeros(len(self.columns.variables)), 0
        for batch in self._read():
            if len(batch.rows):
                if last is not None:
                    yield last
                    sums, count = sums + _sums(last.values, last.gaps), count + len(last.rows)
                last = batch
        self.check_watched()
        if self._remarks:
            self.notes["remarks"] = f"Skipped as comments: rows {listed([*self._remarks])}."
        if last is not None:
            yield last if self.wishes.skip_rows is not None else self._untotalled(last, sums, count)

    def _untotalled(self, batch: Batch, sums: Array, count: int) -> Batch:
        """``sums`` and ``count`` are of the earlier batches. A label alone proves nothing."""
        index = max(len(batch.rows) - LAST_ROWS, 0)
        sums = sums + _sums(batch.values[:index], batch.gaps[:index])
        while index < len(batch.rows):
            row, number, above = batch.values[index], batch.rows[index], count + index
            words = [batch.label(j, index) for j in range(len(batch.labels))]
            is_sum, is_mean = (_agrees(row, sums / max(divisor, 1)) for divisor in (1, above))
            if above > 1 and (
                (is_sum.any() and any(map(_TOTAL.fullmatch, words)))
                or (is_mean.any() and any(map(_MEAN.fullmatch, words)))
            ):
                self.notes[f"total {number}"] = f"Skipped row {number}, which sums up those above."
                batch = batch.without(index)
                continue
            if above >= LEAST_SUMMED and len(row) > 1 and is_sum.all() and (row != 1).any():
                raise ValueError(
                    f"row {number} is the sum of the rows above it; leave it out with "
                    f"--skip-rows {number}, or keep it with --skip-rows none"
                )
            sums, index = sums + _sums(row[None], batch.gaps[index : index + 1]), index + 1
        return batch


@np.errstate(all="ignore")
def _sums(values: Array, gaps: Array) -> Array:
    return np.asarray(np.nansum(values, axis=0) if gaps.any() else values.sum(axis=0))


@np.errstate(all="ignore")
def _agrees(shown: Array, exact: Array) -> Array:
    return np.asarray(np.abs(shown - exact) < ROUNDING * np.abs(exact))
