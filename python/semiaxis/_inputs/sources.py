"""Data that need not fit in memory, and can be read any number of times in blocks of rows."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from .. import _progress
from .._backend import Sparse, Weights, config, overrides, require_result_memory
from .._precision import Array, precision_of
from .arrays import NonFiniteError
from .matrices import Stored, as_matrix, dense
from .names import require_same_names, text_labels

type Work[Result] = Callable[[Stored, Array | None], Result]  # Takes a block and its weights.
type Merge[Result] = Callable[[Result, Result], Result]


@contextlib.contextmanager
def located(first_row: int | None, block: str) -> Iterator[None]:
    """Makes an error about a row of a block name its place in the whole."""
    try:
        yield
    except ValueError as error:
        if isinstance(error, NonFiniteError) and first_row is not None:
            raise error.moved_down(first_row) from None
        start = "" if first_row is None else f", which starts at row {first_row}"
        error.add_note(f"This is about {block}{start}.")
        raise


def merged[Result](merge: Merge[Result], parts: Iterable[Result | None]) -> Result | None:
    total = None
    for part in parts:
        total = part if total is None else total if part is None else merge(total, part)
    return total


class BlockTask[Result]:
    """Checks a block and works on it, in any thread or process, under the caller's `config`."""

    def __init__(self, work: Work[Result], source: Source) -> None:
        self.work, self.settings = work, overrides()
        self.name, self.features, self.is_sparse = source.name, source.features, source.is_sparse
        self.labels, self.single = source.labels, precision_of(source).single
        self.takes_missing = source.takes_missing

    def __call__(
        self, rows: Any, number: int, first_row: int | None, weights: Array | None = None
    ) -> Result | None:
        """None for a block with no rows."""
        with config(**self.settings), _progress.shown(None), located(first_row, f"block {number}"):
            if self.labels is not None:  # Dask takes them from the first partition, unchecked.
                require_same_names(self.labels, text_labels(rows))
            block = as_matrix(rows, self.name, least_rows=0, missing=self.takes_missing)
            if block.shape[1] != self.features:
                raise ValueError(f"{self.name} has {block.shape[1]} columns, not {self.features}")
            if isinstance(block, Sparse) and not self.is_sparse:
                block = dense(block)  # The error estimates are those of dense data.
            if (
                precision_of(block).single and not self.single
            ):  # Packed data is declared as integers.
                block = as_matrix(_plain(block).astype(np.float64))
            return self.work(block, weights) if block.shape[0] else None


class Source:
    """A subclass reads the blocks, and decides where the work on them runs."""

    is_lazy = False
    takes_missing = False  # Whether masked and absent values are read as NaN.
    labels: Array | None = None  # Of the columns, if the blocks are data frames.
    known_rows = 0  # Zero until they have been counted.

    def __init__(self, features: int, dtype: np.dtype[Any], is_sparse: bool, name: str) -> None:
        self.features, self.dtype, self.is_sparse, self.name = features, dtype, is_sparse, name

    @property
    def shape(self) -> tuple[int, int]:
        """It may take a pass to count the rows."""
        return self.known_rows, self.features

    def reduce[Result](
        self, work: Work[Result | None], merge: Merge[Result], weights: Array | None = None
    ) -> Result | None:
        """One pass. The order of the merges is fixed, and None stands for no rows."""
        raise NotImplementedError

    def fold[Result](
        self,
        start: Result | None,
        add: Callable[[Result | None, Stored, Array | None], Result | None],
        merge: Merge[Result],
        weights: Array | None = None,
    ) -> Result | None:
        """As `reduce`, for work that gains by knowing the blocks before, where it can."""
        return merged(merge, (start, self.reduce(functools.partial(add, None), merge, weights)))

    def results[Result](self, work: Work[Result], weights: Array | None = None) -> Iterator[Result]:
        """One pass: a result for each block that has rows, in order."""
        raise NotImplementedError

    def lazily(self, work: Work[Array], empty: Array, names: Array | None) -> Any:
        """As `collect`, for a source that `is_lazy`. With column names, it is a data frame."""
        raise NotImplementedError

    def collect(self, work: Work[Array], empty: Array, weights: Array | None = None) -> Array:
        """The rows that ``work`` makes. ``empty`` has none, but shows their shape and dtype."""
        require_result_memory(self.shape[0], math.prod(empty.shape[1:]), empty.itemsize)
        out = np.empty((self.shape[0], *empty.shape[1:]), empty.dtype)
        self.write(work, out, weights)
        return out

    def write(self, work: Work[Array], out: Any, weights: Array | None = None) -> None:
        first = 0
        for rows in self.results(work, weights):
            out[first : first + len(rows)] = rows
            first += len(rows)

    def load(self) -> Stored:
        if self.is_sparse:
            from scipy import sparse  # Optional: only sparse input gets here.

            return as_matrix(sparse.vstack(list(self.results(_as_csr)), "csr"), self.name)
        return self.collect(_unchanged, np.empty((0, self.features), precision_of(self).dtype))


type Data = Stored | Source


def _unchanged(block: Any, _: Array | None) -> Any:
    return block


def _plain(block: Stored) -> Any:
    return block.to_scipy() if isinstance(block, Sparse) else block


def _as_csr(block: Stored, _: Array | None) -> Any:
    from scipy import sparse

    return sparse.csr_array(_plain(block))


def holds_sparse(X: Data) -> bool:
    return X.is_sparse if isinstance(X, Source) else isinstance(X, Sparse)


def feature_count(X: Data) -> int:
    """Does not count the rows."""
    return X.features if isinstance(X, Source) else int(X.shape[1])


def values_of(weights: Weights | None) -> Array | None:
    return None if weights is None else weights.values
