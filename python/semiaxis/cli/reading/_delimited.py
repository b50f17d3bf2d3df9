"""CSV and its kin.

Arrow reads the blocks that are plain rows of plain numbers, on several threads. Any other block,
and the first, goes through Python's csv module, which tells which row holds what.
"""

import contextlib
import csv
import functools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow

from ... import _tuning
from ..._inputs import overlapped
from ..._precision import Array
from ._arrow import numeric_columns, text_workers
from ._dataset import Batch, Wishes
from ._delimiter import DELIMITERS, delimiter_of, split
from ._numbers import EMPTY
from ._shape import Row
from ._sheet import FOOTNOTE, Sheet
from ._text_file import TextFile, count_of


class _Plain(NamedTuple):
    values: Array
    texts: dict[int, Any]


class Delimited(Sheet):
    def __init__(self, path: str, is_packed: bool, wishes: Wishes) -> None:
        super().__init__(wishes)
        self._file = TextFile(path, is_packed, wishes.encoding)
        with contextlib.closing(self._file.blocks()) as blocks:
            text = self._decoded(next(blocks), 1)
        self._delimiter = wishes.delimiter or delimiter_of(text)
        if self._delimiter != "," and not wishes.delimiter and self._delimiter in DELIMITERS:
            self.notes["delimiter"] = f"The cells are separated by {DELIMITERS[self._delimiter]}."
        if not self._file.encoding.startswith("utf") and not wishes.encoding:
            self.notes["encoding"] = "The text was read as Windows-1252; --encoding sets another."
        head = self._rows(text, 1)
        self.lay_out(head, "," if self._delimiter == ";" else ".")
        self._piece_bytes = max(
            _tuning.ARROW_PIECE_BYTES, _tuning.LEAST_ARROW_PIECE_ROWS * len(text) // len(head)
        )
        self._may_be_plain = not (
            any(self.units[j] for j in self.columns.variables)
            or f'{self._delimiter} "' in text  # Arrow would keep those quotes.
            or set(self.columns.variables) & set(self.columns.labels)
        )

    def _decoded(self, block: bytes, first: int) -> str:
        try:
            return block.decode()
        except UnicodeDecodeError as error:
            row = first + block.count(b"\n", 0, error.start)
            raise self._file.encoding_error(error, f"row {row}") from None

    def _rows(self, text: str, first: int) -> list[Row]:
        """A stray quote would swallow the rows after it, and nothing else would show that."""
        rows: list[Any] = [*enumerate(split(text, self._delimiter), first)]
        if '"' not in text or len(rows) == text.count("\n") + (not text.endswith("\n")):
            return rows
        with contextlib.suppress(csv.Error):
            return [*enumerate(split(text, self._delimiter, strict=True), first)]  # type: ignore[list-item]
        for number, cells in rows:
            for line in (x for cell in cells for x in cell.split("\n")[1:]):
                parts = line.split(self._delimiter)
                if len(parts) >= max(len(cells), 2) and "number" in map(self.spelling.kind, parts):
                    raise ValueError(
                        f"row {number} opens a quote that it does not close, and so takes in the "
                        "rows after it"
                    )
        return rows

    def _plain(self, block: bytes, texts: list[int]) -> _Plain | None:
        """None unless each line is a row of the table, with numbers where they belong."""
        import pyarrow.csv as arrow_csv  # A short file does without.

        if self.doubts_hashes and b"#" in block:
            hashed = rf'\n[" \t]*(#[^{re.escape(self._delimiter)}"\r\n]*)'.encode()
            firsts = re.findall(hashed, b"\n" + block)
            if any(self.is_commented(x.decode(errors="replace").strip()) for x in firsts):
                return None
        variables, width = [*map(str, self.columns.variables)], self.layout.width
        types = dict.fromkeys(map(str, texts), pyarrow.string())
        types |= dict.fromkeys(variables, pyarrow.float64())
        reading = {"column_names": [*map(str, range(width))], "block_size": self._piece_bytes}
        converting = {"column_types": types, "include_columns": [*types]}
        empty = [*EMPTY, *self.spelling.more_empty]
        try:
            table = arrow_csv.read_csv(
                pyarrow.py_buffer(block),
                arrow_csv.ReadOptions(use_threads=False, **reading),
                arrow_csv.ParseOptions(delimiter=self._delimiter, ignore_empty_lines=False),
                arrow_csv.ConvertOptions(
                    null_values=empty, decimal_point=self.spelling.mark, **converting
                ),
            )
        except pyarrow.ArrowInvalid:
            return None
        if b'"' in block and len(table) != count_of("\n", block) + (not block.endswith(b"\n")):
            return None
        values = numeric_columns(table.select(variables))
        self.spelling.blank_sentinels(values)
        has_empty_rows = np.isnan(values[np.isnan(values[:, 0])]).all(axis=1).any()
        skipped = rf'(?m)^[" ]*{FOOTNOTE}|^[\r\n]|\r\r'
        if self.columns.labels:
            skipped += r"|^[^\w\n]*\n"
        if has_empty_rows and re.search(skipped.encode(), block):
            return None
        return _Plain(values, {j: table[str(j)] for j in texts})

    def _from_plain(self, plain: _Plain, first: int) -> Batch:
        rows = np.arange(first, first + len(plain.values))
        for j in self.watched:
            self.watch_arrow(j, plain.texts[j], rows)
        return self.batch(plain.values, [plain.texts[j] for j in self.texts], rows)

    def _read(self) -> Iterator[Batch]:
        texts, first = sorted({*self.texts, *self.watched}), 1

        def parsed(number: int, block: bytes) -> tuple[bytes, _Plain | None]:
            return block, self._plain(block, texts) if number and self._may_be_plain else None

        with contextlib.closing(self._file.blocks()) as blocks:
            tasks = (functools.partial(parsed, *each) for each in enumerate(blocks))
            for block, plain in overlapped(tasks, text_workers()):
                if plain and not self.wishes.skips(range(first, first + len(plain.values))):
                    yield self._from_plain(plain, first)
                    first += len(plain.values)
                else:
                    rows = self._rows(self._decoded(block, first), first)
                    yield self.from_rows(rows)
                    first += len(rows)
        self.wishes.require_rows(first - 1)
