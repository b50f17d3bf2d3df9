"""Arrays that are read by slicing: large memory maps, and stores such as Zarr's and h5py's."""

import contextlib
import functools
import itertools
import math
import mmap
from collections.abc import Callable, Generator, Iterator
from typing import Any

import numpy as np

from .. import _progress, _tuning
from .._backend import Sparse
from .._precision import Array
from .matrices import Stored
from .overlap import overlapped
from .sources import BlockTask, Merge, Source, Work, merged

# Results are merged in groups, and groups of groups, so that rounding grows slowly with the length.
GROUP = 64


def is_large_map(array: Array) -> bool:
    if array.nbytes <= _tuning.LARGEST_CACHED_MAP:
        return False
    owner: Any = array
    while isinstance(owner, np.ndarray):
        owner = owner.base
    return isinstance(owner.obj if isinstance(owner, memoryview) else owner, mmap.mmap)


def is_store(data: Any) -> bool:
    """Tensors have these too, but they are in memory."""
    kind = type(data)
    return (
        hasattr(kind, "__getitem__")
        and isinstance(getattr(data, "shape", None), tuple)
        and isinstance(getattr(data, "dtype", None), np.dtype)
        and not any(hasattr(kind, x) for x in ("__dlpack__", "__array_interface__", "tocsr"))
    )


def _band_rows(store: Any) -> int:
    """The rows in one of its chunks."""
    chunks = getattr(store, "chunks", None)
    return chunks[0] if isinstance(chunks, tuple) and isinstance(chunks[0], int) else 1


def _block_rows(store: Any, row_bytes: float) -> int:
    least = min(
        max(int(2 * _tuning.STORE_BLOCK_BYTES / row_bytes), _tuning.LEAST_STORE_ROWS[0]),
        _tuning.LEAST_STORE_ROWS[1],
    )
    rows, band = max(int(_tuning.STORE_BLOCK_BYTES / row_bytes), least), _band_rows(store)
    if band <= rows:
        return rows - rows % band
    return math.ceil(band / math.ceil(band * row_bytes / _tuning.LARGEST_STORE_BAND))


def _page_in(block: Array) -> None:
    """Reads a value from each page, so that the threads of the kernels do not wait for the disk."""
    steps = (max(mmap.PAGESIZE // max(abs(stride), 1), 1) for stride in block.strides)
    block[tuple(slice(None, None, step) for step in steps)].any()


def _merged_in_groups[Result](
    merge: Merge[Result], parts: Iterator[Any], count: int
) -> Result | None:
    if count <= GROUP:
        return merged(merge, itertools.islice(parts, count))
    size = max(math.ceil(count / GROUP), GROUP)
    sizes = (min(size, count - first) for first in range(0, count, size))
    return merged(merge, (_merged_in_groups(merge, parts, size) for size in sizes))


class Store(Source):
    """It also takes a matrix in memory, for work whose result must come in blocks."""

    def __init__(self, store: Any, name: str) -> None:
        rows, features = map(int, store.shape)
        is_sparse, row_bytes = isinstance(store, Sparse), features * store.dtype.itemsize
        super().__init__(features, store.dtype, is_sparse, name)
        self._store = store.to_scipy().tocsr() if is_sparse else store
        self.known_rows, self._step = rows, _block_rows(store, row_bytes)

    @property
    def is_one_block(self) -> bool:
        return self.known_rows <= self._step

    def read(self, first: int = 0, count: int | None = None) -> Any:
        last = min(first + (count or self._step), self.known_rows)
        block = self._store[first:last]
        if isinstance(self._store, np.ndarray):
            _page_in(block)
        elif hasattr(block, "load"):
            block = block.load()  # xarray's slices are lazy too.
        if np.shape(block)[:1] != (last - first,):
            raise ValueError(f"{self.name}[{first}:{last}] has the shape {np.shape(block)}")
        return block

    def _blocks(self, firsts: range) -> Iterator[Any]:
        """A store that fills one buffer would overwrite the block in use, so that is copied."""
        previous = None
        for block in map(self.read, firsts):
            may_refill = isinstance(block, np.ndarray) and not isinstance(self._store, np.ndarray)
            if may_refill and (previous is None or previous.ctypes.data == block.ctypes.data):
                yield block.copy(order="K")
            else:
                yield block
            previous = block if may_refill else None

    def results[Result](self, work: Work[Result], weights: Array | None = None) -> Generator[Any]:
        task, firsts = BlockTask(work, self), range(0, self.known_rows, self._step)
        tasks = (
            functools.partial(
                task,
                block,
                first // self._step,
                first,
                None if weights is None else weights[first : first + self._step],
            )
            for first, block in zip(firsts, self._blocks(firsts), strict=True)
        )
        if bar := _progress.current.bar:
            bar.begin_pass(self.known_rows, "rows")
        for result, first in zip(overlapped(tasks), firsts, strict=True):
            if bar:
                bar.advance(min(self._step, self.known_rows - first))
            yield result

    def reduce[Result](
        self, work: Work[Result | None], merge: Merge[Result], weights: Array | None = None
    ) -> Result | None:
        with contextlib.closing(self.results(work, weights)) as parts:
            return _merged_in_groups(merge, parts, math.ceil(self.known_rows / self._step))

    def fold[Result](
        self,
        start: Result | None,
        add: Callable[[Result | None, Stored, Array | None], Result | None],
        merge: Merge[Result],
        weights: Array | None = None,
    ) -> Result | None:
        total = start

        def work(block: Stored, part: Array | None) -> None:
            nonlocal total
            total = add(total, block, part)

        for _ in self.results(work, weights):
            pass
        return total
