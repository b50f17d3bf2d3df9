"""CSV and its kin.

Arrow reads the blocks that are plain rows of plain numbers, on several threads. Any other block,
and the first, goes through Python's csv module, which tells which row holds what.
"""

import collections
import contextlib
import csv
import functools
import io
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
from ._layout import Row, sample_of
from ._numbers import EMPTY, written
from ._sheet import Sheet
from ._text_file import TextFile, count_of

DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
LONGEST_CELL = 1 << 30
_LONE_DECIMAL = re.compile(r"([-+]?\d+(,\d+)?)?")


def _split(text: str, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(LONGEST_CELL)
    lines = io.StringIO(text, newline=None)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _delimiter_of(text: str) -> str:
    """The one that leaves the most digits in cells that are numbers, in rows of one width."""
    if declared := re.match(r'"?sep=(.)"?\s*\n', text):
        return declared[1]
    lines = re.split("[\r\n]+", text)
    if "," not in lines[0] and "," in text and all(map(_LONE_DECIMAL.fullmatch, lines[1:])):
        raise ValueError(
            "it could be one column with decimal commas, or two of whole numbers; say which "
            "with --delimiter ';' or --delimiter ,"
        )
    sample = sample_of(lines, len(lines[len(lines) // 2]) // 2)

    def digits_read(delimiter: str) -> int:
        widths: collections.Counter[int] = collections.Counter()
        for line in (line for line in sample if delimiter in line):
            cells = next(_split(line.strip(" "), delimiter), [])
            numbers = {x: parts for x in cells if (parts := written(x)) and parts.marks()}
            words = "".join(x for x in cells if x not in numbers)
            # Spaces are common inside cells, so they count only if nothing else is left.
            is_split = len(cells) > 1 and (delimiter != " " or not re.search("[,;\t|]", words))
            if is_split and (delimiter != " " or len(numbers) > 1):
                widths[len(cells)] += sum(
                    map(str.isdigit, "".join(x for x in cells if x in numbers))
                )
        return max(widths.values(), default=0)

    scores = {delimiter: digits_read(delimiter) for delimiter in DELIMITERS}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","


class _Plain(NamedTuple):
    values: Array
    texts: dict[int, Any]


class Delimited(Sheet):
    def __init__(self, path: str, is_packed: bool, wishes: Wishes) -> None:
        super().__init__(wishes)
        self._file = TextFile(path, is_packed, wishes.encoding)
        with contextlib.closing(self._file.blocks()) as blocks:
            text = self._decoded(next(blocks), 1)
        self._delimiter = wishes.delimiter or _delimiter_of(text)
        if self._delimiter != "," and not wishes.delimiter and self._delimiter in DELIMITERS:
            self.notes["delimiter"] = f"The cells are separated by {DELIMITERS[self._delimiter]}."
        if not self._file.encoding.startswith("utf") and not wishes.encoding:
            self.notes["encoding"] = "The text was read as Windows-1252; --encoding sets another."
        head = self._rows(text, 1)
        self.lay_out(head, "," if self._delimiter == ";" else ".")
        self._piece_bytes = max(_tuning.ARROW_PIECE_BYTES, 128 * len(text) // len(head))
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
        rows: list[Any] = [*enumerate(_split(text, self._delimiter), first)]
        if '"' not in text or len(rows) == text.count("\n") + (not text.endswith("\n")):
            return rows
        with contextlib.suppress(csv.Error):
            return [*enumerate(_split(text, self._delimiter, strict=True), first)]  # type: ignore[list-item]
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
                arrow_csv.ParseOptions(delimiter=self._delimiter),
                arrow_csv.ConvertOptions(
                    null_values=empty, decimal_point=self.spelling.mark, **converting
                ),
            )
        except pyarrow.ArrowInvalid:
            return None
        if len(table) != count_of("\n", block) + (not block.endswith(b"\n")):
            return None
        values = numeric_columns(table.select(variables))
        if self.spelling.sentinels:
            values[np.isin(values, self.spelling.sentinels)] = np.nan
        may_have_blanks = texts and np.isnan(values[np.isnan(values[:, 0])]).all(axis=1).any()
        blank_row = rb'(?m)^[%s" \r]*\n' % re.escape(self._delimiter.encode())
        if may_have_blanks and re.search(blank_row, block):
            return None
        return _Plain(values, {j: table[str(j)] for j in texts})

    def _from_plain(self, plain: _Plain, first: int) -> Batch:
        rows = np.arange(first, first + len(plain.values))
        for j in self.watched:
            self.watch_arrow(j, plain.texts[j], rows)
        return self.batch(plain.values, [plain.texts[j] for j in self.columns.labels], rows)

    def _read(self) -> Iterator[Batch]:
        texts, first = sorted({*self.columns.labels, *self.watched}), 1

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
