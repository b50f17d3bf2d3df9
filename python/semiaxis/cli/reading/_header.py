"""Which of the rows at the top of a table holds the names."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ._levels import are_groups, are_wide_groups, joined, names_only_labels
from ._numbers import Cell, as_text, is_blank
from ._numeric_header import are_names, are_years, stepping
from ._shape import Shape, approximate

_UNIT = (
    r"[kcmnµμudhMG]?(?:m|g|s|[lL]|Hz|Pa|[VWJNAK]|mol|bar|Wh|cal)[23²³]?|°?[CF]|°|%|h|min|t|ppm|ppb"
)
_UNITS = re.compile(
    rf"[(\[].*[)\]]|(?:{_UNIT})(?:/(?:{_UNIT}))*|(?i:units?|years?|days?|counts?|usd|eur|[$€£])"
)


class Top(Shape):
    """Judges one of the first rows, by its index, from those around it."""

    def _above(self, index: int) -> Iterator[list[str]]:
        """Upwards, as far as a blank row."""
        while index > 0 and self.rows[index - 1][0] == self.rows[index][0] - 1:
            yield self.texts(index := index - 1)

    def names(self, index: int) -> list[str]:
        return joined(self.texts(index), self._above(index), {*self.numeric})

    def _is_joined(self, index: int) -> bool:
        return self.names(index) != self.texts(index)

    def _has_only_labels_under(self, index: int) -> bool:
        if index + 1 == len(self.rows) or self.counts(self.rows[index + 1][1])["number"]:
            return False
        return names_only_labels(self.texts(index + 1))

    def has_label_names_under(self, index: int) -> bool:
        """Under a header of one level, such a row would be a sample with no values."""
        if not self._has_only_labels_under(index) or not (above := next(self._above(index), None)):
            return False
        return self._is_joined(index) or (not above[0] and are_groups(above, {*self.numeric}))

    def is_lower_level(self, index: int) -> bool:
        """For a row of numbers, such as the days under each measure of a pivot table."""
        if not are_wide_groups(next(self._above(index), []), {*self.numeric}):
            return False
        cells = self.texts(index)
        values = np.array([approximate(cells[j]) for j in self.numeric if cells[j]])
        if not self._is_joined(index):
            is_ordered, is_even = stepping(values)
            is_scale = is_even or (is_ordered and bool((values.round() == values).all()))
            return is_scale and self.has_label_names_under(index)
        is_corner_blank = not cells[0] and not any(is_blank(x[0]) for x in self.later(index))
        if is_corner_blank or self.has_label_names_under(index):
            return True
        if 2 * len({cells[j] for j in self.numeric}) <= len(self.numeric) + 1:
            raise self._second_header_doubt(index)
        return False

    def _second_header_doubt(self, index: int) -> ValueError:
        (above, _), (number, cells) = self.rows[index - 1 : index + 1]
        return ValueError(
            f"row {number} ({_shown(cells)}) could be the names, a second header or data; say "
            f"which with --header {number}, --skip-rows {number} or --header {above}"
        )

    def is_second_header(self, index: int) -> bool:
        """For a row of numbers under one of text, as a pivot table has under a repeated name."""
        above, names = self.rows[index - 1]
        names, figures = self.aligned(names), self.figures(index)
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
        firsts = [row[0] for row in self.later(index)]
        has_corner = is_blank(cells[0]) and not any(map(is_blank, firsts)) and not has_text
        if has_corner and 0 in self.numeric:
            counter = np.array([*map(approximate, firsts)])
            has_corner = len(counter) > 2 and not (counter % 1).any() and stepping(counter)[0]
        values = self.figures(index)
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


def is_units(cells: list[Cell]) -> bool:
    return all(is_blank(cell) or _UNITS.fullmatch(as_text(cell).strip()) for cell in cells)


def header_index(top: Top, known: Sequence[str] | None) -> int | None:
    """Of the rows of text above the numbers, the last one with the most distinct cells."""
    sizes: dict[int, int] = {}
    for index, (_, cells) in enumerate(top.rows):
        counts = top.counts(cells)
        if not top.is_full(counts.total()):
            continue
        if known and {*known} <= {as_text(cell).strip() for cell in cells}:
            return index
        if counts["number"] > counts["text"] and top.is_lower_level(index):
            return index
        if counts["number"] and index - 1 in sizes:
            if top.is_second_header(index):
                return index
            break
        is_measured = any(approximate(cell) % 1 > 0 for cell in cells)
        if counts["text"] > counts["number"] and not is_measured:
            if not (sizes and is_units(cells)):
                sizes[index] = len({*top.names(index)} - {""})
        elif counts["number"] and not sizes:
            if index + 1 < len(top.rows) and top.has_label_names_under(index + 1):
                return index + 1  # Both levels are numbers.
            return index if top.has_names(index) else None
        elif counts["number"]:
            break
    if not sizes:
        return None
    best = max(reversed(sizes), key=sizes.__getitem__)
    (above, cells), number = top.rows[best - 1], top.rows[best][0]
    if sizes.get(best - 1) == sizes[best] and above == number - 1:
        raise ValueError(
            f"row {above} ({_shown(cells)}) or row {number} ({_shown(top.rows[best][1])}) could "
            f"be the names of the columns; use --header {number}, or --skip-rows {number}"
        )
    return best
