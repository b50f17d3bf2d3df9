"""What most of the first rows of a file have in common."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..._precision import Array
from ._numbers import Cell, Kind, Spelling, as_text, is_blank, written

type Row = tuple[int, list[Cell]]  # With its number.

SAMPLED_CELLS = 6000
LEAST_SAMPLE = 12


def sample_of[Item](items: Sequence[Item], width: int) -> Sequence[Item]:
    count = max(SAMPLED_CELLS // max(width, 1), LEAST_SAMPLE)
    return items[:: len(items) // count + 1 | 1]  # An odd step sees both of alternating rows.


def approximate(cell: Cell) -> float:
    """Under whichever decimal mark fits, since the file's is not known yet."""
    if not isinstance(cell, str):
        return cell
    parts = written(cell)
    marks = parts.marks() if parts else []
    return parts.value(marks[0]) if parts and marks else np.nan


class Shape:
    """The width and the numeric columns that most of the rows have."""

    def __init__(self, head: Sequence[Row], spelling: Spelling, header: int = 0) -> None:
        self.rows, self._spelling, self._any_unit = head, spelling, False
        rows = [row for row in head if row[0] > header] or head[-1:]
        sample = sample_of(rows, len(rows[len(rows) // 2][1]))
        kinds = [[*map(spelling.kind, cells)] for _, cells in sample]
        if not any("number" in row for row in kinds):  # Every number may have a unit.
            self._any_unit = True
            kinds = [[*map(self.kind, cells)] for _, cells in sample]
        widths: Counter[int] = Counter()
        for row in kinds:
            widths[len(row)] += row.count("number")
        self.width = widths.most_common(1)[0][0]
        typical = [row for row in kinds if len(row) == self.width and "number" in row]
        self.numeric = [
            j
            for j, column in enumerate(zip(*typical, strict=True))
            if column.count("number") >= max(column.count("text"), 1)
        ]
        if not self.numeric:
            raise ValueError("it has no column of numbers" + " under its header" * (len(rows) == 1))
        self._ends_blank = all(row[-1] == "empty" for row in typical)

    def kind(self, cell: Cell) -> Kind:
        parts = written(cell) if self._any_unit and isinstance(cell, str) else None
        return self._spelling.kind(cell, parts.unit if parts else "")

    def aligned(self, cells: list[Cell]) -> list[Cell]:
        """R gives its column of row names no name, and NumPy starts its header with a hash."""
        if len(cells) > self.width and cells[0] == "#":
            return cells[1:]
        if len(cells) == self.width - 1 and not self._ends_blank:
            return ["", *cells]
        return cells + [""] * (self.width - len(cells))

    def counts(self, cells: list[Cell]) -> Counter[Kind | str]:
        """Of the kinds of cell in the numeric columns."""
        if len(cells) < self.width - 1:
            return Counter()
        cells = self.aligned(cells)
        return Counter(self.kind(cells[j]) for j in self.numeric if not is_blank(cells[j]))

    def is_full(self, count: int) -> bool:
        return 2 * count > len(self.numeric)

    def is_data(self, row: Row) -> bool:
        return len(row[1]) >= self.width and self.counts(row[1])["number"] > 0

    def figures(self, index: int) -> Array:
        """Of that row and a sample of the later ones, in the columns where it has numbers."""
        cells = self.aligned(self.rows[index][1])
        kept = [j for j in self.numeric if self.kind(cells[j]) == "number"]
        return np.array([[approximate(x[j]) for j in kept] for x in (cells, *self.later(index))])

    def later(self, index: int) -> list[list[Cell]]:
        return [x for _, x in sample_of(self.rows[index + 1 :], self.width) if len(x) == self.width]

    def texts(self, index: int) -> list[str]:
        return [as_text(cell).strip() for cell in self.aligned(self.rows[index][1])]
