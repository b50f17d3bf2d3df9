"""Files that hold one matrix of numbers: .npy and Matrix Market."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import numpy as np

from ... import _progress, _tuning
from ..._inputs.matrices import require_real
from ._arrow import number_array
from ._dataset import Batch, Dataset, Wishes, as_damage
from ._roles import assign_roles

MOST_SIDE = 1 << 27  # A few bytes can declare a sparse matrix whose names alone fill the memory.


def _npy(path: str) -> Any:
    with as_damage(".npy of numbers"):
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))


def _require_plain_entries(text: bytes) -> None:
    """SciPy ignores the rest of a line, and so would read 4,5 as 4."""
    header = re.match(rb"(\s*%.*\n)*", text)
    start = header.end() if header else 0
    is_whole = b"integer" in text[: text.find(b"\n")].lower()
    allowed = b"0123456789+- \t\r\n" + (b"" if is_whole else b".eEnNaAiIfF")
    if strays := text[start:].translate(None, allowed):
        line = text.count(b"\n", 0, text.index(strays[:1], start)) + 1
        raise ValueError(f"line {line} has {strays[:1].decode('latin-1')!r} among its numbers")


def _matrix_market(path: str) -> Any:
    from scipy import io, sparse

    with as_damage("Matrix Market"):
        with open(path, "rb") as file:
            text = file.read()
        _require_plain_entries(text)
        # SciPy crashes without the last line end.
        matrix = io.mmread(BytesIO(text + b"\n"), spmatrix=False)
    if matrix.shape[0] > MOST_SIDE or matrix.shape[1] > MOST_SIDE // 16:
        raise ValueError(f"its shape, {matrix.shape}, is too large for the command line")
    return sparse.csr_array(matrix) if sparse.issparse(matrix) else matrix


class Matrix(Dataset):
    def __init__(self, path: str, kind: str, wishes: Wishes) -> None:
        super().__init__(wishes)
        self._whole = whole = _npy(path) if kind == "npy" else _matrix_market(path)
        require_real(whole, "it")
        if whole.ndim != 2 or 0 in whole.shape:
            raise ValueError(f"it must have rows and columns, but its shape is {whole.shape}")
        self.columns = assign_roles(None, ["number"] * whole.shape[1], set(), wishes)
        self._is_whole = self.columns.variables == [*range(whole.shape[1])]
        self.matrix = whole if self._is_whole else None

    def batches(self) -> Iterator[Batch]:
        whole, is_dense = self._whole, isinstance(self._whole, np.ndarray)
        count, entries = whole.shape[0], whole.size
        step = max(
            _tuning.BATCH_CELLS * count // max(entries, _tuning.LEAST_ROW_CELLS * count),
            _tuning.LEAST_BATCH_ROWS,
        )
        if bar := _progress.current.bar:
            bar.begin_pass(count, "rows")
        for first in range(0, count, step):
            part = whole[first : first + step]
            named = part[:, self.columns.labels]
            named = (named if is_dense else named.toarray()).astype(np.float64)
            labels = [number_array(column).cast("string") for column in named.T]
            values = part if self._is_whole else part[:, self.columns.variables]
            yield self.batch(values, labels, np.arange(first, first + part.shape[0]) + 1)
            if bar:
                bar.advance(part.shape[0])
