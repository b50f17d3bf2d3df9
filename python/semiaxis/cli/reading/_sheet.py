"""A table as a spreadsheet holds it: rows of cells, among titles, blank rows, notes and totals."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..._precision import Array
from ..._text import counted, listed
from ._cells import CellDataset
from ._dataset import Batch
from ._layout import find_layout
from ._numbers import Cell, as_text, is_blank
from ._shape import Row

FOOTNOTE = r"(?i:(sources?|notes?|quelle|fuente|fonte) ?:|\* |#+ )"
_FOOTNOTE = re.compile(FOOTNOTE)
_ERROR_CELL = re.compile(r"#N/?A|#[A-Z/0]+[!?]")  # Such as "#REF!".

# A row of smaller numbers may equal a header of numbers by chance, so its labels must match too.
LEAST_TELLING_NAME = 100


def _doubt(row: int, cause: str) -> ValueError:
    return ValueError(
        f"row {row} {cause}; leave it out with --skip-rows {row}, or keep it with --keep-rows"
    )


class Sheet(CellDataset):
    is_slow_to_read = True

    def lay_out(self, head: Sequence[Row], usual_mark: str) -> None:
        head = [row for row in head if not self.wishes.skips(range(row[0], row[0] + 1))]
        self.layout = layout = find_layout(head, self.wishes, self.spelling)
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
        self.settle(layout.names, [*zip(*rows, strict=True)], usual_mark, layout.labels)
        self._least_width = max(self.columns.variables + self.columns.labels) + 1
        self._remarks: dict[int, None] = {}
        firsts = [as_text(row[0]).strip() for row in rows]
        self._is_numbered = 2 * sum(first[:1].isdigit() for first in firsts) > len(rows)
        self.doubts_hashes = not (
            self.wishes.keep_rows
            or 0 in self.columns.variables
            or 2 * sum(first.startswith("#") for first in firsts) > len(rows)
        )

    def is_commented(self, first: str) -> bool:
        """A label such as "#1" is usual, except among row numbers or dates."""
        is_label = _ERROR_CELL.fullmatch(first) or (first[1:2].isdigit() and not self._is_numbered)
        return first.startswith("#") and not is_label

    def _is_remark(self, cells: list[Cell]) -> bool:
        """A comment or a footnote. A whole row may well start with a label such as "#1"."""
        first = cells[0] if cells and isinstance(cells[0], str) else ""
        if first.startswith("#") and len(cells) != self.layout.width:
            return True
        return bool(_FOOTNOTE.match(first)) and all(
            self.spelling.kind(cell) != "number" for cell in cells
        )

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
            if self.doubts_hashes and self.is_commented(first := as_text(cells[0]).strip()):
                raise _doubt(number, f"starts with {first!r:.40}, and may be commented out")
            numbers.append(number)
            kept.append(cells if len(cells) == layout.width else self._fitted(number, cells))
        table = [*zip(*kept, strict=True)] or [()] * layout.width
        values = np.array([self.numbers(j, table[j], numbers) for j in columns.variables]).T
        self.spelling.blank_sentinels(values)
        for j in self.watched:
            self.watch(j, table[j], numbers, 1)
        labels = [[*map(as_text, table[j])] for j in self.texts]
        return self.batch(values, labels, np.array(numbers, np.int64))

    def _refuse_repeated_header(self, batch: Batch, header: Array) -> None:
        """Joined files have one, and if its names are numbers it would pass for data."""
        names = [(self.layout.names or [])[j].strip() for j in self.columns.labels]
        alike = np.flatnonzero(batch.values[:, 0] == header[0])
        for i in alike[(batch.values[alike] == header).all(axis=1)].tolist():
            labels = [batch.label(j, i).lstrip("\ufeff") for j in range(len(names))]
            if np.abs(header).max() >= LEAST_TELLING_NAME or (names and labels == names):
                raise _doubt(batch.rows[i], "repeats the header")

    def batches(self) -> Iterator[Batch]:
        names = None if self.wishes.keep_rows else self.layout.names
        header = names and self.spelling.all_values([names[j] for j in self.columns.variables])
        for batch in super().batches():
            if header:
                self._refuse_repeated_header(batch, np.array(header))
            yield batch
        if self._remarks:
            self.notes["remarks"] = f"Skipped as comments: rows {listed([*self._remarks])}."

    def _row_advice(self, row: int) -> str:
        names = f", or --header {row} if it has the names" * (row < self.layout.first_row + 9)
        return f". If the row is no data, use --skip-rows {row}{names}"
