"""Spreadsheets: xlsx, and the other kinds that calamine reads."""

import itertools
from collections.abc import Iterator
from typing import Any

import python_calamine

from ... import _tuning
from ..._text import listed
from ._dataset import Batch, Wishes, as_damage
from ._numbers import Cell, is_blank
from ._shape import Row
from ._sheet import Sheet


def _cell(value: Any) -> Cell:
    """Dates and truth values are labels."""
    if type(value) in (str, float):
        return value  # type: ignore[no-any-return]
    return float(value) if type(value) is int else str(value)


def _merged_down(sheet: Any) -> dict[int, list[int]]:
    """For each row from 1, the columns whose cells are merged with those above."""
    columns: dict[int, list[int]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for row in range(top + 1, min(bottom, sheet.end[0]) + 1):
            columns.setdefault(row + 1, []).append(left)
    return columns


def _rows(sheet: Any) -> Iterator[list[Row]]:
    """calamine starts at the first row, but leaves out the blank columns on the left."""
    if sheet.start is None:
        return
    count, margin = (
        max(_tuning.WORKBOOK_BATCH_CELLS // sheet.width, _tuning.LEAST_WORKBOOK_ROWS),
        [""] * sheet.start[1],
    )
    rows = enumerate(sheet.iter_rows(), 1)
    while part := [(n, [*margin, *map(_cell, row)]) for n, row in itertools.islice(rows, count)]:
        yield part


class Workbook(Sheet):
    def __init__(self, path: str, wishes: Wishes) -> None:
        super().__init__(wishes)
        with as_damage("xlsx"), open(path, "rb") as file:
            book = python_calamine.CalamineWorkbook.from_filelike(file)
        names = book.sheet_names
        name = self._first_table(book) if wishes.sheet is None else _named(names, wishes.sheet)
        self._merged: dict[int, list[int]] = {}
        with as_damage("xlsx"):
            try:
                self._sheet = book.get_sheet_by_name(name, load_merged_cells=True)
                self._merged = _merged_down(self._sheet) if self._sheet.end else {}
            except python_calamine.MergedCellsNotSupported:
                self._sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if len(names) > 1:
            self.notes["sheet"] = f"The sheet is {name!r}, of {listed(names)}; --sheet picks one."
        self.lay_out(next(_rows(self._sheet), []), ".")

    def _filled_rows(self) -> Iterator[list[Row]]:
        """A cell that spans rows belongs to each, unless the whole of one sample spans them."""
        above: list[Cell] = []
        for rows in _rows(self._sheet):
            for number, cells in rows if self._merged else ():
                is_sample = not all(is_blank(cells[j]) for j in self.columns.variables)
                if is_sample and number >= self.layout.first_row:
                    for j in self._merged.get(number, ()):
                        cells[j : j + 1] = above[j : j + 1] or cells[j : j + 1]
                    above = cells
            yield rows

    def _first_table(self, book: Any) -> str:
        """Passes over a cover, notes and hidden sheets."""
        shown = python_calamine.SheetVisibleEnum.Visible
        names: list[str] = [sheet.name for sheet in book.sheets_metadata if sheet.visible == shown]
        for name in names if len(names) > 1 else ():
            with as_damage("xlsx"):
                head = next(_rows(book.get_sheet_by_name(name, load_merged_cells=False)), [])
            counts = ([*map(self.spelling.kind, cells)].count("number") for _, cells in head)
            if len([*itertools.islice((count for count in counts if count > 1), 2)]) > 1:
                return name
        if not names:
            raise ValueError("it has no visible sheet")
        return names[0]

    def _read(self) -> Iterator[Batch]:
        last = 0
        for rows in self._filled_rows():
            yield self.from_rows(rows)
            last = rows[-1][0]
        self.wishes.require_rows(last)


def _named(names: list[str], wanted: str) -> str:
    choices = {str(place): name for place, name in enumerate(names, 1)}
    choices |= {name.casefold(): name for name in names}
    if wanted.casefold() not in choices:
        raise ValueError(f"--sheet names {wanted!r}, but its sheets are {listed(names)}")
    return choices[wanted.casefold()]
