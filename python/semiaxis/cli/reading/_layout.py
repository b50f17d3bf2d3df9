"""Where the table is among the first rows of a file: its width, its names and its first row."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from ..._precision import Array
from ._numbers import Cell, Kind, Spelling, as_text, is_blank, written

Item = TypeVar("Item")
Row: TypeAlias = tuple[int, list[Cell]]  # With its number.

SAMPLED_CELLS = 6000
LEAST_SAMPLE = 12

# A row of numbers that are evenly stepped over so many columns is no accident.
LONG_RUN = 5
OUTLYING = 2  # Times the range of the other rows.


class Layout(NamedTuple):
    width: int
    names: list[str] | None
    first_row: int


def sample_of(items: Sequence[Item], width: int) -> Sequence[Item]:
    count = max(SAMPLED_CELLS // max(width, 1), LEAST_SAMPLE)
    return items[:: len(items) // count + 1 | 1]  # An odd step sees both of alternating rows.


def _approximate(cell: Cell) -> float:
    """Under whichever decimal mark fits, since the file's is not known yet."""
    if not isinstance(cell, str):
        return cell
    spelling, parts = Spelling(), written(cell)
    if parts is None or not parts.marks():
        return np.nan
    spelling.mark, spelling.has_thousands = parts.marks()[0], True
    return spelling.value(cell, parts.unit)


def _stepping(values: Array) -> tuple[bool, bool]:
    """Whether they are in strict order, and whether by even steps too."""
    steps = np.diff(values)
    is_ordered = bool(len(steps) and ((steps > 0).all() or (steps < 0).all()))
    return is_ordered, is_ordered and bool(np.ptp(steps) <= 0.02 * abs(steps[0]))


def _stands_apart(top: Array, below: Array) -> bool:
    """Whether most values are far from those under them, or are whole over fractions."""
    if len(below) < 3:
        return False
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    is_far = np.fmax(low - top, top - high) > OUTLYING * (high - low)
    is_whole = not (top % 1).any() and np.mean(below % 1 == 0) < 0.02 * np.mean(np.isfinite(below))
    return bool(is_whole or is_far.mean() > 0.5)


class _Shape:
    """The width and the numeric columns that most of the rows have."""

    def __init__(self, rows: Sequence[Row], spelling: Spelling) -> None:
        self.rows, self._spelling = rows, spelling
        sample = sample_of(rows, len(rows[len(rows) // 2][1]))
        kinds = [[*map(spelling.kind, cells)] for _, cells in sample]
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
        return Counter(
            self._spelling.kind(cells[j]) for j in self.numeric if not is_blank(cells[j])
        )

    def is_full(self, count: int) -> bool:
        return 2 * count > len(self.numeric)

    def is_data(self, row: Row) -> bool:
        return len(row[1]) >= self.width and self.counts(row[1])["number"] > 0

    def is_subheading(self, cells: list[Cell]) -> bool:
        """Such as units. A row of data would have a number or a label."""
        cells, numeric, counts = self.aligned(cells), set(self.numeric), self.counts(cells)
        is_unlabelled = all(is_blank(x) for j, x in enumerate(cells) if j not in numeric)
        is_word = not any(as_text(cells[j]).lstrip().startswith(("<", ">", "#")) for j in numeric)
        return bool(counts["text"]) and not counts["number"] and is_unlabelled and is_word

    def are_names(self, index: int) -> bool:
        """For a row with numbers in it, which may be years, wavelengths or pandas's 0, 1, 2."""
        number, cells = self.rows[index]
        has_text, cells = bool(self.counts(cells)["text"]), self.aligned(cells)
        later = [
            x for _, x in sample_of(self.rows[index + 1 :], self.width) if len(x) == self.width
        ]
        firsts = [row[0] for row in later]
        has_corner = is_blank(cells[0]) and bool(later) and not any(map(is_blank, firsts))
        if has_corner and not has_text and (0 not in self.numeric or _is_count(firsts)):
            return True
        kept = [j for j in self.numeric if self._spelling.kind(cells[j]) == "number"]
        values = np.array([[_approximate(row[j]) for j in kept] for row in (cells, *later)])
        with np.errstate(all="ignore"):
            is_ordered, is_even = _stepping(values[0])
            is_apart = is_ordered and _stands_apart(values[0], values[1:])
            is_lone_run = len(kept) >= LONG_RUN and bool(later) and not _stepping(values[1])[1]
        if is_even and len(kept) > 2 and (is_apart or is_lone_run):
            return True
        if is_even and is_apart and values[0].tolist() == [0, 1]:
            return True
        if has_text or (is_apart and (len(kept) > 2 or abs(np.diff(values[0])[0]) == 1)):
            shown = ", ".join(map(as_text, cells[:6])) + ", ..." * (self.width > 6)
            raise ValueError(
                f"row {number} ({shown}) could be the names of the columns or a row of data; "
                f"say which with --header {number} or --header none"
            )
        return False


def _is_count(cells: list[Cell]) -> bool:
    values = np.array([*map(_approximate, cells)])
    return len(cells) > 2 and not (values % 1).any() and _stepping(values)[0]


def _header_index(shape: _Shape) -> int | None:
    """Of the rows of text just above the numbers, the one with the most distinct cells."""
    headings: list[int] = []
    for index, (number, cells) in enumerate(shape.rows):
        counts = shape.counts(cells)
        if not shape.is_full(counts.total()):
            continue
        if counts["text"] > counts["number"]:
            is_adjacent = headings and shape.rows[headings[-1]][0] == number - 1
            headings = [*headings, index] if is_adjacent else [index]
        elif counts["number"] and not headings:
            return index if shape.are_names(index) else None
        elif counts["number"]:
            break

    def distinct(index: int) -> int:
        return len({cell for cell in shape.rows[index][1] if not is_blank(cell)})

    return max(headings, key=distinct, default=None)


def find_layout(head: Sequence[Row], header: int | None, spelling: Spelling) -> Layout:
    """``header`` is the number of the row of names, or 0 if there is none."""
    rows = [row for row in head if not all(map(is_blank, row[1]))]
    if not rows:
        raise ValueError("it is empty")
    if header and header not in dict(rows):
        raise ValueError(f"--header {header} names a row that is blank, or not near the top")
    rows = [row for row in rows if row[0] >= (header or 0)]
    shape = _Shape(rows[bool(header) :] or rows, spelling)
    index = _header_index(shape) if header is None else 0 if header else None
    if index is None:
        return Layout(shape.width, None, next(filter(shape.is_data, rows), rows[0])[0])
    names = [*map(as_text, shape.aligned(rows[index][1]))]
    names[0] = names[0].removeprefix("# ")
    while len(names) > shape.width and is_blank(names[-1]):
        names.pop()
    below = itertools.takewhile(lambda row: shape.is_subheading(row[1]), rows[index + 1 :][:1])
    return Layout(len(names), names, max(row[0] for row in (rows[index], *below)) + 1)
