"""Where the table is among the first rows of a file: its width, its names and its first row."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..._precision import Array
from ._dataset import Wishes
from ._levels import are_groups, joined, names_only_labels
from ._numbers import Cell, Kind, Spelling, as_text, is_blank, written
from ._numeric_header import are_names, are_years, stepping

type Row = tuple[int, list[Cell]]  # With its number.

SAMPLED_CELLS = 6000
LEAST_SAMPLE = 12

_UNIT = (
    r"[kcmnµμudhMG]?(?:m|g|s|[lL]|Hz|Pa|[VWJNAK]|mol|bar|Wh|cal)[23²³]?|°?[CF]|°|%|h|min|t|ppm|ppb"
)
_UNITS = re.compile(
    rf"[(\[].*[)\]]|(?:{_UNIT})(?:/(?:{_UNIT}))*|(?i:units?|years?|days?|counts?|usd|eur|[$€£])"
)


class Layout(NamedTuple):
    width: int
    names: list[str] | None
    first_row: int


def sample_of[Item](items: Sequence[Item], width: int) -> Sequence[Item]:
    count = max(SAMPLED_CELLS // max(width, 1), LEAST_SAMPLE)
    return items[:: len(items) // count + 1 | 1]  # An odd step sees both of alternating rows.


def _approximate(cell: Cell) -> float:
    """Under whichever decimal mark fits, since the file's is not known yet."""
    if not isinstance(cell, str):
        return cell
    parts = written(cell)
    marks = parts.marks() if parts else []
    return parts.value(marks[0]) if parts and marks else np.nan


class _Shape:
    """The width and the numeric columns that most of the rows have."""

    def __init__(self, rows: Sequence[Row], spelling: Spelling) -> None:
        self.rows, self._spelling, self._any_unit = rows, spelling, False
        sample = sample_of(rows, len(rows[len(rows) // 2][1]))
        kinds = [[*map(spelling.kind, cells)] for _, cells in sample]
        if not any("number" in row for row in kinds):  # Every number may have a unit.
            self._any_unit = True
            kinds = [[*map(self._kind, cells)] for _, cells in sample]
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

    def _kind(self, cell: Cell) -> Kind:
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
        return Counter(self._kind(cells[j]) for j in self.numeric if not is_blank(cells[j]))

    def is_full(self, count: int) -> bool:
        return 2 * count > len(self.numeric)

    def is_data(self, row: Row) -> bool:
        return len(row[1]) >= self.width and self.counts(row[1])["number"] > 0

    def _figures(self, index: int) -> Array:
        """Of that row and a sample of the later ones, in the columns where it has numbers."""
        cells = self.aligned(self.rows[index][1])
        kept = [j for j in self.numeric if self._kind(cells[j]) == "number"]
        return np.array([[_approximate(x[j]) for j in kept] for x in (cells, *self._later(index))])

    def _later(self, index: int) -> list[list[Cell]]:
        return [x for _, x in sample_of(self.rows[index + 1 :], self.width) if len(x) == self.width]

    def texts(self, index: int) -> list[str]:
        return [as_text(cell).strip() for cell in self.aligned(self.rows[index][1])]

    def _above(self, index: int) -> Iterator[list[str]]:
        """Upwards, as far as a blank row."""
        while index > 0 and self.rows[index - 1][0] == self.rows[index][0] - 1:
            yield self.texts(index := index - 1)

    def names(self, index: int) -> list[str]:
        return joined(self.texts(index), self._above(index), self.numeric)

    def _is_under_groups(self, index: int) -> bool:
        return are_groups(next(self._above(index), [""] * self.width), self.numeric)

    def has_label_names_under(self, index: int) -> bool:
        if index + 1 == len(self.rows) or self.counts(self.rows[index + 1][1])["number"]:
            return False
        return self._is_under_groups(index) and names_only_labels(self.texts(index + 1))

    def is_lower_level(self, index: int) -> bool:
        """For a row of numbers, such as the days under each measure of a pivot table."""
        cells, names = self.texts(index), self.names(index)
        if self.has_label_names_under(index):
            return True
        if names == cells or 2 * len({cells[j] for j in self.numeric}) > len(self.numeric) + 1:
            return False
        if not cells[0] and not any(is_blank(row[0]) for row in self._later(index)):
            return True
        raise self._second_header_doubt(index)

    def _second_header_doubt(self, index: int) -> ValueError:
        (above, _), (number, cells) = self.rows[index - 1 : index + 1]
        return ValueError(
            f"row {number} ({_shown(cells)}) could be the names, a second header or data; say "
            f"which with --header {number}, --skip-rows {number} or --header {above}"
        )

    def is_second_header(self, index: int) -> bool:
        """For a row of numbers under one of text, as a pivot table has under a repeated name."""
        above, names = self.rows[index - 1]
        names, figures = self.aligned(names), self._figures(index)
        years, top = are_years(figures), figures[0]
        is_dated = years.shape[1] > 1 and years[0].all() and 2 * years[1:].sum() < years[1:].size
        repeats_a_name = 2 * len({names[j] for j in self.numeric}) <= len(self.numeric)
        if repeats_a_name and (is_dated or is_blank(names[0])):
            return self.has_names(index, above)
        is_scale = stepping(top)[0] and are_names(top, figures[1:], False) is not False
        if (repeats_a_name and is_scale) or (is_dated and not years[1:].any()):
            raise self._second_header_doubt(index)
        return False

    def has_names(self, index: int, other_header: int | str = "none") -> bool:
        """For a row with numbers in it."""
        has_text = bool(self.counts(self.rows[index][1])["text"])
        cells = self.aligned(self.rows[index][1])
        firsts = [row[0] for row in self._later(index)]
        has_corner = is_blank(cells[0]) and not any(map(is_blank, firsts)) and not has_text
        if has_corner and 0 in self.numeric:
            counter = np.array([*map(_approximate, firsts)])
            has_corner = len(counter) > 2 and not (counter % 1).any() and stepping(counter)[0]
        values = self._figures(index)
        verdict = are_names(values[0], values[1:], has_corner, 0 not in self.numeric)
        if verdict is None or (has_text and not verdict):
            number = self.rows[index][0]
            raise ValueError(
                f"row {number} ({_shown(cells)}) could be the names of the columns or a row of "
                f"data; say which with --header {number} or --header {other_header}"
            )
        return verdict


def _shown(cells: list[Cell]) -> str:
    return ", ".join(map(as_text, cells[:6])) + ", ..." * (len(cells) > 6)


def _is_units(cells: list[Cell]) -> bool:
    return all(is_blank(cell) or _UNITS.fullmatch(as_text(cell).strip()) for cell in cells)


def _header_index(shape: _Shape, known: Sequence[str] | None) -> int | None:
    """Of the rows of text above the numbers, the last one with the most distinct cells."""
    sizes: dict[int, int] = {}
    for index, (_, cells) in enumerate(shape.rows):
        counts = shape.counts(cells)
        if not shape.is_full(counts.total()):
            continue
        if known and {*known} <= {as_text(cell).strip() for cell in cells}:
            return index
        if counts["number"] > counts["text"] and shape.is_lower_level(index):
            return index
        if counts["number"] and index - 1 in sizes:
            if shape.is_second_header(index):
                return index
            break
        is_measured = any(_approximate(cell) % 1 > 0 for cell in cells)
        if counts["text"] > counts["number"] and not is_measured:
            if not (sizes and _is_units(cells)):
                sizes[index] = len({*shape.names(index)} - {""})
        elif counts["number"] and not sizes:
            return index if shape.has_names(index) else None
        elif counts["number"]:
            break
    if not sizes:
        return None
    best = max(reversed(sizes), key=sizes.__getitem__)
    (above, cells), number = shape.rows[best - 1], shape.rows[best][0]
    if sizes.get(best - 1) == sizes[best] and above == number - 1:
        raise ValueError(
            f"row {above} ({_shown(cells)}) or row {number} ({_shown(shape.rows[best][1])}) could "
            f"be the names of the columns; use --header {number}, or --skip-rows {number}"
        )
    return best


def find_layout(head: Sequence[Row], wishes: Wishes, spelling: Spelling) -> Layout:
    rows, header = [row for row in head if not all(map(is_blank, row[1]))], wishes.header
    if not rows:
        raise ValueError("it is empty")
    if header and header not in dict(rows):
        raise ValueError(f"--header {header} names a row that is blank, or not near the top")
    rows = [row for row in rows if row[0] >= (header or 0)]
    shape = _Shape(rows[bool(header) :] or rows, spelling)
    index = _header_index(shape, wishes.known) if header is None else 0 if header else None
    if index is None:
        return Layout(shape.width, None, next(filter(shape.is_data, rows), rows[0])[0])
    names = [*map(as_text, shape.aligned(rows[index][1]))] if header else shape.names(index)
    names[0] = names[0].removeprefix("# ")
    while len(names) > shape.width and is_blank(names[-1]):
        names.pop()
    if not header and shape.has_label_names_under(index):
        names = [own or name for own, name in zip(shape.texts(index + 1), names, strict=False)]
        return Layout(len(names), names, rows[index + 1][0] + 1)
    has_units = index + 1 < len(rows) and _is_units(rows[index + 1][1])
    return Layout(len(names), names, rows[index + has_units][0] + 1)
