"""Columns of cells, which may be text, as numbers: CSV, workbooks and Parquet all have them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ..._precision import Array
from ..._text import listed
from ._arrow import filled_places
from ._dataset import Batch, Dataset
from ._numbers import Cell, Kind, as_text, is_blank, unit_of, written
from ._roles import assign_roles, find_counters
from ._shape import sample_of
from ._totals import Totals

WATCHED_CELLS = 64  # Of each batch that Arrow has read.


def _refuse_split_numbers(sentinels: Sequence[Sequence[str]]) -> None:
    for words in sentinels:
        if len(words) > 1 and re.search(r"(^|,)-?\d+,\d+(,|$)", given := ",".join(words)):
            raise ValueError(
                f"--na={given} could hold a decimal comma or a list; write a decimal with a "
                "point, and give --na once for each number"
            )


class CellDataset(Dataset):
    """The roles come from the first rows. `watch` checks that the later ones bear them out."""

    def _kind(self, cells: Sequence[Cell], unit: str) -> Kind:
        counts = Counter(self.spelling.kind(cell, unit) for cell in cells)
        if counts["number"] >= max(counts["text"], 1):
            return "number"
        return "text" if counts["text"] else "empty"

    def settle(
        self,
        header: list[str] | None,
        head: Sequence[Sequence[Cell]],
        usual_mark: str,
        labels: int = 0,
    ) -> None:
        """``head`` is the first rows, column by column. It starts with so many ``labels``."""
        samples = [sample_of([x for x in cells if not is_blank(x)], len(head)) for cells in head]
        self.units = [*map(unit_of, samples)]
        kinds = [*map(self._kind, samples, self.units, strict=False)]
        counters = find_counters(header, kinds, head) | {*range(labels)}
        self.columns = columns = assign_roles(header, kinds, counters, self.wishes)
        # A footer's name may stand in a column of numbers that was not asked for.
        self.texts = columns.labels + columns.unused[:1]
        cells = (cell for j in columns.variables for cell in samples[j])
        self.spelling.settle_mark(cells, self.wishes.decimal, usual_mark)
        guessed = () if self.wishes.decimal else columns.variables
        self._doubted = {j for j in guessed if self.spelling.doubts_thousands(samples[j])}
        is_told = self.wishes.columns or (self.wishes.known is not None and header)
        others = () if is_told else set(range(len(head))) - set(columns.variables)
        self._seen: dict[int, Counter[Kind]] = {
            j: Counter() for j in others if kinds[j] != "number" and j not in columns.asked
        }
        self._strays: dict[int, tuple[int, Cell]] = {}
        if self.spelling.mark == ",":
            self.notes["mark"] = "The decimal mark is a comma."
            _refuse_split_numbers(self.wishes.na or ())
        if units := [
            f"{columns.names[j]} ({x})" for j in columns.variables if (x := self.units[j])
        ]:
            self.notes["units"] = f"Read without their unit, with 1% as 0.01: {listed(units)}."

    def _read(self) -> Iterator[Batch]:
        """The labels of these are the columns in ``texts``."""
        raise NotImplementedError

    def batches(self) -> Iterator[Batch]:
        batches, totals = self._read(), Totals(self.notes, len(self.columns.variables))
        keeps = self.wishes.keep_rows or self.wishes.keeps_totals
        for batch in batches if keeps else totals.removed_from(batches):
            yield batch._replace(labels=batch.labels[: len(self.columns.labels)])
        self.check_watched()

    @property
    def watched(self) -> list[int]:
        return [*self._seen]

    def watch(self, position: int, cells: Sequence[Cell], rows: Sequence[int], weight: int) -> None:
        """Each of ``cells`` stands for ``weight`` of them."""
        for cell, count in Counter(cells).items():
            kind = self.spelling.kind(cell)
            self._seen[position][kind] += count * weight
            if kind == "text" and position not in self._strays:
                self._strays[position] = rows[cells.index(cell)], cell

    def watch_arrow(self, position: int, column: Any, rows: Array) -> None:
        places = filled_places(column)
        step = len(places) // WATCHED_CELLS + 1
        cells = [column[place].as_py() for place in places[::step].tolist()]
        self.watch(position, cells, rows[places[::step]].tolist(), step)

    def check_watched(self) -> None:
        """After the last row. Later passes have nothing more to learn."""
        seen, self._seen = self._seen, {}
        for position, counts in seen.items():
            name = self.columns.names[position]
            if counts["number"] > counts["text"] and position in self._strays:
                raise self._stray_error(position, *self._strays[position])
            if counts["number"] > counts["text"]:
                raise ValueError(
                    f"column {name!r} is empty at the top and has numbers further down; say what "
                    "it is by naming it in --columns or --labels"
                )
        mixed = self.columns.named([j for j, counts in seen.items() if counts["number"]])
        empty = [j for j, counts in seen.items() if not counts["number"] + counts["text"]]
        if mixed:
            self.notes["mixed"] = f"Mostly text, so labels, but with some numbers: {listed(mixed)}."
        if names := self.columns.named([j for j in empty if j in self.columns.labels]):
            self.notes["empty"] = f"There are no values in: {listed(names)}."

    def _row_advice(self, row: int) -> str:
        return ""

    def _stray_error(self, position: int, row: int, cell: Cell) -> ValueError:
        text, name, unit = as_text(cell).strip(), self.columns.names[position], self.units[position]
        parts = written(text)
        if parts and parts.unit == unit and parts.marks():
            advice = f"The decimal mark seems to be {self.spelling.mark!r}; --decimal settles it"
        else:
            advice = (
                "Correct it, read it as an empty cell with --na, or make the column a label with "
                "--labels" + self._row_advice(row)
            )
        in_unit = f" in {unit}" if unit else ""
        return ValueError(
            f"row {row}, column {name!r}: {text!r:.60} is not a number{in_unit}. {advice}"
        )

    def numbers(self, position: int, cells: Sequence[Cell], rows: Sequence[int]) -> list[float]:
        unit, value = self.units[position], self.spelling.value
        values = None if unit else self.spelling.plain_values(cells)
        if values is None:
            values = []
            try:
                values.extend(value(cell, unit, position in self._doubted) for cell in cells)
            except ValueError:
                raise self._stray_error(position, rows[len(values)], cells[len(values)]) from None
        return values
