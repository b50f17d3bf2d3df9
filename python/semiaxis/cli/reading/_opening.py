"""Choosing a reader by what a file holds, whatever its name."""

import contextlib
import gzip
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

from ._dataset import Dataset, Wishes, as_damage

GZIP = b"\x1f\x8b"
SIGNATURES = {
    b"PAR1": "parquet",
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"\x93NUMPY": "npy",
    b"%%MatrixMarket": "mtx",
}

# The reading options that mean something for each kind.
OPTIONS = {
    "text": ("header", "skip_rows", "delimiter", "decimal", "na", "encoding"),
    "workbook": ("header", "skip_rows", "decimal", "na", "sheet"),
    "parquet": ("skip_rows", "decimal", "na"),
}


def _copied(stream: Any, stack: contextlib.ExitStack) -> str:
    folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
    with open(os.path.join(folder, "input"), "wb") as copy:
        shutil.copyfileobj(stream, copy)
    return copy.name


def _on_disk(name: str, stack: contextlib.ExitStack) -> str:
    """A pipe is copied, since it could be read only once."""
    if name == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise ValueError("nothing is piped in")
        return _copied(sys.stdin.buffer, stack)
    with open(name, "rb") as stream:
        return name if os.path.isfile(name) else _copied(stream, stack)


def _dataset(path: str, wishes: Wishes, stack: contextlib.ExitStack) -> Dataset:
    with open(path, "rb") as stream:
        start = stream.read(16)
    if is_packed := start.startswith(GZIP):
        with as_damage("gzip"), gzip.open(path) as unpacked:
            start = unpacked.read(16)
    if not start:
        raise ValueError("it is empty")
    kind = next((SIGNATURES[x] for x in SIGNATURES if start.startswith(x)), "text")
    for option in (*OPTIONS["text"], "sheet"):
        if getattr(wishes, option) is not None and option not in OPTIONS.get(kind, ()):
            raise ValueError(f"--{option.replace('_', '-')} does not apply to a {kind} file")
    if kind == "text":
        from ._delimited import Delimited

        return Delimited(path, is_packed, wishes)
    if is_packed:
        with as_damage("gzip"), gzip.open(path) as unpacked:
            path = _copied(unpacked, stack)
    if kind == "workbook":
        from ._workbook import Workbook

        return Workbook(path, wishes)
    if kind == "parquet":
        from ._parquet import Parquet

        return Parquet(path, wishes)
    from ._matrices import Matrix

    return Matrix(path, kind, wishes)


@contextlib.contextmanager
def opened(name: str, wishes: Wishes) -> Iterator[Dataset]:
    """An error inside is taken to be about this file, and names it."""
    with contextlib.ExitStack() as stack:
        try:
            yield _dataset(_on_disk(name, stack), wishes, stack)
        except ValueError as error:
            raise ValueError(f"{'standard input' if name == '-' else name}: {error}") from error
