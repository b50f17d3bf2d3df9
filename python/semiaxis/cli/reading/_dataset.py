"""What every reader takes and gives."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._precision import Array
from ._numbers import Spelling


class Wishes(NamedTuple):
    """The options of the same names. None leaves it to the file."""

    columns: Sequence[str] | None = None
    labels: Sequence[str] | None = None
    color: str | None = None
    header: int | None = None  # 0 if there is none.
    skip_rows: Sequence[range] | None = None
    keep_rows: bool | None = None
    keeps_totals: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    na: Sequence[Sequence[str]] | None = None  # For each time that it was given.
    encoding: str | None = None
    sheet: str | None = None
    known: Sequence[str] | None = None  # The variables of a model.

    def skips(self, rows: range) -> bool:
        return any(rows.start < x.stop and x.start < rows.stop for x in self.skip_rows or ())

    def require_rows(self, last: int) -> None:
        """A mistyped number would leave the row that was meant in the fit."""
        for rows in (x for x in self.skip_rows or () if x.start > last):
            raise ValueError(f"--skip-rows names row {rows.start}, but the last is row {last}")


class Batch(NamedTuple):
    values: Any  # Dense or CSR, with NaN for an empty cell.
    labels: list[Any]  # For each label column, a list of text or an Arrow array.
    rows: Array  # The numbers that a spreadsheet would show.
    gaps: Array  # How many cells of each row are empty.

    def label(self, column: int, index: int) -> str:
        cell = self.labels[column][index]
        return (cell if isinstance(cell, str) else cell.as_py() or "").strip()

    def _texts(self) -> list[list[str]]:
        columns = (x if isinstance(x, list) else x.to_pylist() for x in self.labels)
        return [[cell or "" for cell in cells] for cells in columns]

    def first(self, count: int) -> Batch:
        labels = [cells[:count] for cells in self.labels]
        return Batch(self.values[:count], labels, self.rows[:count], self.gaps[:count])

    def followed_by(self, other: Batch) -> Batch:
        return Batch(
            np.concatenate([self.values, other.values]),
            [x + y for x, y in zip(self._texts(), other._texts(), strict=True)],
            np.concatenate([self.rows, other.rows]),
            np.concatenate([self.gaps, other.gaps]),
        )


class Columns(NamedTuple):
    """The role of each column, by its position from 0."""

    names: list[str]
    variables: list[int]
    labels: list[int]
    unused: list[int]
    asked: set[int]  # The labels that an option named.
    color: int | None  # Its place among the labels.
    are_named: bool  # Whether the names are the file's own.

    def named(self, positions: Sequence[int]) -> list[str]:
        return [self.names[j] for j in positions]


class Dataset:
    """A table that can be read any number of times."""

    columns: Columns
    matrix: Any = None  # All the values, if the file is a matrix that needs no reading in parts.
    is_slow_to_read = False

    def __init__(self, wishes: Wishes) -> None:
        self.notes: dict[str, str] = {}  # What was assumed or skipped, by topic.
        self.wishes = wishes
        self.spelling = Spelling([word for words in wishes.na or () for word in words])

    def batches(self) -> Iterator[Batch]:
        raise NotImplementedError

    def batch(self, values: Any, labels: list[Any], rows: Array) -> Batch:
        """Refuses infinity."""
        entries, gaps = (
            values if isinstance(values, np.ndarray) else values.data,
            np.zeros_like(rows),
        )
        if entries.dtype.kind == "f" and not np.isfinite(entries).all():
            if isinstance(values, np.ndarray):
                i, j = np.nonzero(~np.isfinite(values))
            else:
                i, j = (x[~np.isfinite(entries)] for x in values.tocoo().coords)
            for first in np.flatnonzero(np.isinf(values[i, j]))[:1]:
                name = self.columns.names[self.columns.variables[j[first]]]
                raise ValueError(
                    f"row {rows[i[first]]}, column {name!r}: {values[i[first], j[first]]} is "
                    "not a finite number"
                )
            gaps = np.bincount(i, minlength=len(rows))
        return Batch(values, labels, rows, gaps)


def damage_error(kind: str, error: Exception) -> ValueError:
    cause = str(error).partition("\n")[0]
    return ValueError(f"it is damaged or cut short, and is not valid {kind}: {cause}")


@contextlib.contextmanager
def as_damage(kind: str) -> Iterator[None]:
    """A library can fail in any way on damaged bytes."""
    try:
        yield
    except MemoryError, ImportError:
        raise
    except Exception as error:
        raise damage_error(kind, error) from error
