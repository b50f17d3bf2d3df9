"""Writing a table of labels and scores, in the format that its file's name asks for."""

import contextlib
import gzip
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

import numpy as np
import pyarrow
import pyarrow.compute as compute
import pyarrow.csv

from .. import _tuning
from .._inputs import overlapped
from .reading._arrow import numeric_columns, text_array, text_workers

# A spreadsheet runs a cell that starts so. Set for another delimiter, it also starts one there.
FORMULA = r"(^|[;\t\r\n])(\"?[=+\-@＝＋－＠])"  # noqa: RUF001
SIGNED_NUMBER = r"^[-+]([0-9]+\.?[0-9]*([eE][-+]?[0-9]+)?)?$"
SHEET_ROWS, SHEET_COLUMNS, SHEET_CELL = 1 << 20, 1 << 14, 32_767

type Writer = Callable[[Iterable[Any], list[str], IO[bytes]], None]


def _matches(column: Any, pattern: str) -> bool:
    return bool(compute.any(compute.match_substring_regex(column, pattern)).as_py())


def _inert(column: Any) -> Any:
    """An apostrophe makes a spreadsheet take the rest as text."""
    if not _matches(column, FORMULA):
        return column
    guarded = compute.replace_substring_regex(column, FORMULA, r"\1'\2")
    return compute.if_else(compute.match_substring_regex(column, SIGNED_NUMBER), column, guarded)


def _text_rows(columns: list[Any], delimiter: str) -> Any:
    """Arrow quotes all text or none, so it is asked to only where some cell needs that."""
    texts = [_inert(x) for x in columns if x.type == pyarrow.string()]
    quotes = any(_matches(text, f'["{delimiter}\r\n]') for text in texts)
    columns = texts + columns[len(texts) :]
    if len(columns) == 1 and columns[0].null_count:  # An empty line would not count as a row.
        columns, quotes = [columns[0].cast("string").fill_null("")], True
    style = "needed" if quotes else "none"
    options = pyarrow.csv.WriteOptions(
        include_header=False, delimiter=delimiter, quoting_style=style
    )
    sink = pyarrow.BufferOutputStream()
    pyarrow.csv.write_csv(pyarrow.table(columns, [""] * len(columns)), sink, options)
    return sink.getvalue()


def _delimited(delimiter: str, is_packed: bool) -> Writer:
    def write(tables: Iterable[Any], names: list[str], file: IO[bytes]) -> None:
        tasks = (lambda x=table: _text_rows(x.columns, delimiter) for table in tables)
        packing = (
            gzip.GzipFile("", "wb", _tuning.GZIP_LEVEL, file)
            if is_packed
            else contextlib.nullcontext(file)
        )
        with packing as stream:
            stream.write(_text_rows([text_array([name]) for name in names], delimiter))
            for text in overlapped(tasks, text_workers()):
                stream.write(text)

    return write


def _parquet(tables: Iterable[Any], names: list[str], file: IO[bytes]) -> None:
    import pyarrow.parquet

    with contextlib.ExitStack() as stack:
        writer = None
        for table in tables:
            writer = writer or stack.enter_context(
                pyarrow.parquet.ParquetWriter(file, table.schema)
            )
            writer.write_table(table)


def _npy(tables: Iterable[Any], names: list[str], file: IO[bytes]) -> None:
    """The scores alone. The header comes first, and needs the count of the rows."""
    with tempfile.TemporaryFile() as body:
        rows = width = 0
        for table in tables:
            numeric = [j for j, x in enumerate(table.columns) if x.type != pyarrow.string()]
            body.write(numeric_columns(table.select(numeric)).tobytes() if numeric else b"")
            rows, width = rows + len(table), len(numeric)
        header = {"descr": np.dtype(float).str, "fortran_order": False, "shape": (rows, width)}
        np.lib.format.write_array_header_1_0(file, header)
        body.seek(0)
        shutil.copyfileobj(body, file)


def _fill(book: Any, rows: Iterable[Iterable[Any]]) -> None:
    sheet = book.add_worksheet("Scores")
    for i, row in enumerate(rows):
        for j, cell in enumerate(row):
            if isinstance(cell, float):
                sheet.write_number(i, j, cell)
            elif cell and cell.startswith("<r>"):  # XlsxWriter would take it for markup.
                sheet.write_rich_string(i, j, cell[:1], book.add_format(), cell[1:])
            elif cell:
                sheet.write_string(i, j, cell[:SHEET_CELL])


def _xlsx(tables: Iterable[Any], names: list[str], file: IO[bytes]) -> None:
    import xlsxwriter

    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "scores.xlsx")
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder})
        try:
            _fill(book, _sheet_rows(tables, names))
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:  # After a failure, the rows' own file would complain when it is collected.
            for sheet in book.worksheets():
                with contextlib.suppress(OSError):
                    sheet.row_data_fh.close()
        with open(path, "rb") as written:
            shutil.copyfileobj(written, file)


def _sheet_rows(tables: Iterable[Any], names: list[str]) -> Iterator[Iterable[Any]]:
    yield names
    count = 1
    for table in tables:
        count += len(table)
        if count > SHEET_ROWS or len(names) > SHEET_COLUMNS:
            raise ValueError(
                f"the scores do not fit a sheet, which has {SHEET_ROWS:,} rows and "
                f"{SHEET_COLUMNS:,} columns; write .csv or .parquet"
            )
        yield from zip(*(column.to_pylist() for column in table.columns), strict=True)


def writer_for(path: str) -> Writer:
    name = path.lower().removesuffix(".gz")
    suffix, is_packed = os.path.splitext(name)[1], name != path.lower()
    binary = {".parquet": _parquet, ".npy": _npy, ".xlsx": _xlsx}
    if suffix in (".xls", ".ods", ".json", ".npz", ".mtx", ".zip") or (
        suffix in binary and is_packed
    ):
        raise ValueError(f"--scores {path}: write .csv, .tsv, .csv.gz, .xlsx, .parquet or .npy")
    return binary.get(suffix) or _delimited("\t" if suffix in (".tsv", ".tab") else ",", is_packed)
