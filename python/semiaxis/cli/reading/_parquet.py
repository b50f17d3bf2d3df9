"""Parquet files."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow
import pyarrow.parquet

from ... import _progress, _tuning
from ._arrow import number_array, numeric_columns
from ._cells import CellDataset
from ._dataset import Batch, Wishes, as_damage
from ._numbers import Cell

HEAD_CELLS = 1 << 15


def _is_numeric(column: Any) -> bool:
    kinds = pyarrow.types.is_integer, pyarrow.types.is_floating, pyarrow.types.is_decimal
    return any(is_kind(column.type) for is_kind in kinds)


def _is_list(column: Any) -> bool:
    types = pyarrow.types
    kinds = types.is_list, types.is_large_list, types.is_fixed_size_list
    return any(is_kind(column.type) for is_kind in kinds)


def _as_floats(column: Any) -> Any:
    return column.cast(pyarrow.float64(), safe=False)


def _as_text(column: Any) -> Any:
    try:
        return column.cast(pyarrow.string())
    except pyarrow.ArrowException:
        return pyarrow.array([None if x is None else str(x) for x in column.to_pylist()], "string")


def _cells(column: Any) -> list[Cell]:
    """A duration would look like a number, so it is marked as text."""
    is_number = _is_numeric(column)
    values = (_as_floats if is_number else _as_text)(column).to_pylist()
    mark = "t" if pyarrow.types.is_temporal(column.type) else ""
    return ["" if x is None or x != x else x if is_number else mark + x for x in values]


def _labels_to_pandas(metadata: dict[str, Any]) -> list[Any]:
    """Parquet itself stores an index, and categories that are numbers, as plain numbers."""
    categories = (x for x in metadata.get("columns", []) if x.get("pandas_type") == "categorical")
    return [*metadata.get("index_columns", []), *(x.get("field_name") for x in categories)]


class Parquet(CellDataset):
    def __init__(self, path: str, wishes: Wishes) -> None:
        super().__init__(wishes)
        self._path = path
        with as_damage("Parquet"), self._opened() as file:
            schema, self._count = file.schema_arrow, file.metadata.num_rows
            rows = max(HEAD_CELLS // max(len(schema), 1), 32)
            head = next(file.iter_batches(rows), None)
            marked = _labels_to_pandas(schema.pandas_metadata or {})
        if head is None or not len(head):
            raise ValueError("it has no rows")
        cells = [*map(_cells, head.columns)]
        labels = [*(wishes.labels or ()), *(name for name in marked if name in schema.names)]
        self.wishes = wishes._replace(labels=labels)
        self.settle(schema.names, cells, ".")
        for j, column in enumerate(() if wishes.columns else head.columns):
            if _is_list(column) and j not in self.columns.asked:
                raise ValueError(
                    f"column {schema.names[j]!r} holds a list in each row; give each entry a "
                    "column of its own, or make it a label with --labels"
                )

    def _opened(self) -> Any:
        return pyarrow.parquet.ParquetFile(
            self._path, buffer_size=_tuning.PARQUET_BUFFER_BYTES, pre_buffer=False
        )

    def _parts(self) -> Iterator[Any]:
        rows = max(_tuning.BATCH_CELLS // len(self.columns.names), _tuning.LEAST_BATCH_ROWS)
        with as_damage("Parquet"), self._opened() as file:
            yield from file.iter_batches(rows)

    def _read(self) -> Iterator[Batch]:
        if bar := _progress.current.bar:
            bar.begin_pass(self._count, "rows")
        self.wishes.require_rows(self._count)
        first = 1
        for part in self._parts():
            count, rows = len(part), np.arange(first, first + len(part))
            if self.wishes.skips(range(first, first + count)):
                kept = [not self.wishes.skips(range(row, row + 1)) for row in rows.tolist()]
                part, rows = part.filter(pyarrow.array(kept)), rows[kept]
            columns = part.columns
            numbers = [
                _as_floats(columns[j])
                if _is_numeric(columns[j])
                else number_array(np.array(self.numbers(j, _cells(columns[j]), rows.tolist())))
                for j in self.columns.variables
            ]
            for j in self.watched:
                if pyarrow.types.is_temporal(columns[j].type):
                    self.watch(j, _cells(columns[j].drop_null()[:1]), rows[:1].tolist(), 1)
                else:
                    self.watch_arrow(j, _as_text(columns[j]), rows)
            values = numeric_columns(pyarrow.table(numbers, [""] * len(numbers)))
            self.spelling.blank_sentinels(values)
            yield self.batch(values, [_as_text(columns[j]) for j in self.texts], rows)
            first += count
            if bar:
                bar.advance(count)
