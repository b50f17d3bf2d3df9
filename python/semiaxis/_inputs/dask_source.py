"""Dask arrays and data frames. Each pass is one graph, which the user's scheduler runs.

Tasks are pure and hold no state on the workers, so the scheduler can repeat any that is lost.
"""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import Any

import dask
import dask.array
import numpy as np

from .. import _progress, _tuning
from .._precision import Array
from .matrices import as_matrix, require_real, require_shape
from .names import text_labels
from .sources import BlockTask, Merge, Source, Work, merged
from .sparse import is_sparse

NO_WARNING_OF_SIZE = {"distributed.admin.large-graph-warning-threshold": "1 PB"}


def _attempt[Result](task: BlockTask[Result], *block: Any) -> Result | ValueError | None:
    """Bad input comes back as a result, so that the first is reported and not the quickest."""
    try:
        return task(*block)
    except ValueError as error:
        return error


def _merge_group[Result](merge: Merge[Result], *parts: Any) -> Any:
    return next((x for x in parts if isinstance(x, ValueError)), None) or merged(merge, parts)


def _row_count(block: Any) -> int:
    return int(block.shape[0])


def _nothing(_: object) -> None:
    pass


def _checked[Result](result: Result | ValueError) -> Result:
    if isinstance(result, ValueError):
        raise result
    return result


def _shared(value: object) -> Any:
    """One node that many tasks use, and that Dask does not look into."""
    return dask.delayed(functools.partial(_identity, value))()


def _identity[Result](value: Result) -> Result:
    return value


def _compute(outputs: list[Any], steps: list[Any]) -> list[Any]:
    """A progress bar advances with each of the ``steps``, on which the outputs depend."""
    bar = _progress.current.bar
    if bar is None:
        return list(dask.compute(*outputs))
    marks = [dask.delayed(_nothing)(step) for step in steps]
    client: Any = getattr(dask.base.get_scheduler(), "__self__", None)
    if not hasattr(client, "gather"):
        keys = {mark.key for mark in marks}
        hooks = (None, None, None, lambda key, *_: bar.advance(key in keys), None)
        return list(dask.compute(*outputs, *marks, callbacks=[hooks])[: len(outputs)])
    from distributed import as_completed

    futures = client.compute(outputs + marks)
    try:
        for _ in as_completed(futures[len(outputs) :], loop=client.loop):
            bar.advance(1)
        return list(client.gather(futures[: len(outputs)]))
    except BaseException:
        client.cancel(futures)
        raise


def _in_whole_rows(array: Any) -> Any:
    if math.isnan(array.shape[1]):
        array = array.copy().compute_chunk_sizes()
    if len(array.chunks[1]) == 1:
        return array
    return array.rechunk({1: -1} if math.isnan(array.shape[0]) else {0: "auto", 1: -1})


def _mapped(rows: Any, task: BlockTask[Array], empty: Array, starts: Any, block_id: Any) -> Array:
    result = task(rows, block_id[0], starts and starts[block_id[0]])
    return empty if result is None else result.astype(empty.dtype, copy=False)


def _framed(rows: Any, function: Any, names: list[str], partition_info: Any) -> Any:
    scores = function(rows, starts=None, block_id=(partition_info["number"],))
    return type(rows)(scores, rows.index, names)


class DaskSource(Source):
    is_lazy = True

    def __init__(self, collection: Any, name: str, least_rows: int) -> None:
        self._least_rows, self._lengths, self._passes = least_rows, list[int](), 0
        if isinstance(collection, dask.array.Array) and collection.ndim == 2:
            collection = _in_whole_rows(collection)
            features, dtype = collection.shape[1], collection.dtype
            if dtype.kind == "O":  # Each block is converted as it is read.
                dtype = np.dtype(np.float64)
            else:
                require_real(collection, name)
            self._lengths = [] if math.isnan(collection.shape[0]) else list(collection.chunks[0])
        elif getattr(collection, "ndim", None) == 2:
            features, self.labels = len(collection.columns), text_labels(collection)
            dtype = as_matrix(collection._meta, name, least_rows=0).dtype
        else:
            shape = (
                f" of shape {collection.shape}" if isinstance(collection, dask.array.Array) else ""
            )
            raise ValueError(
                f"{name} must be a 2-D Dask array or a Dask data frame; "
                f"got a Dask {type(collection).__name__}{shape}"
            )
        self.known_rows = sum(self._lengths)
        require_shape(
            (self.known_rows if self._lengths else least_rows, features), name, least_rows
        )
        super().__init__(features, dtype, is_sparse(collection._meta), name)
        self._collection = collection

    @functools.cached_property
    def _blocks(self) -> list[Any]:
        blocks = self._collection.to_delayed()
        return list(blocks.ravel() if isinstance(blocks, np.ndarray) else blocks)

    @property
    def _starts(self) -> list[int] | None:
        return [0, *itertools.accumulate(self._lengths)] if self._lengths else None

    def _begin_pass(self) -> None:
        if bar := _progress.current.bar:
            bar.begin_pass(len(self._blocks), "blocks")

    @property
    def shape(self) -> tuple[int, int]:
        if not self._lengths:
            self._begin_pass()
            counts = [dask.delayed(_row_count)(block) for block in self._blocks]
            self._lengths = _compute(counts, counts)
            self.known_rows = sum(self._lengths)
            require_shape(super().shape, self.name, self._least_rows)
        return super().shape

    def _leaves[Result](self, work: Work[Result], weights: Array | None) -> list[Any]:
        """Weights have been checked against the `shape`, so the starts are then known."""
        self._begin_pass()
        task, starts, leaves = _shared(BlockTask(work, self)), self._starts, []
        for i, block in enumerate(self._blocks):
            part = None if weights is None or not starts else weights[starts[i] : starts[i + 1]]
            leaves.append(dask.delayed(_attempt)(task, block, i, starts and starts[i], part))
        return leaves

    def reduce[Result](
        self, work: Work[Result | None], merge: Merge[Result], weights: Array | None = None
    ) -> Result | None:
        level = leaves = self._leaves(work, weights)
        merge_group = dask.delayed(functools.partial(_merge_group, merge), name="merge")
        while len(level) > 1:
            level = [
                merge_group(*level[i : i + _tuning.DASK_FAN_IN])
                for i in range(0, len(level), _tuning.DASK_FAN_IN)
            ]
        # The first pass warns of data in the graph. Later ones have our own vectors in it.
        with dask.config.set(NO_WARNING_OF_SIZE if self._passes else {}):
            result: Result | None = _checked(_compute(level, leaves)[0])
        self._passes += 1
        return result

    def results[Result](self, work: Work[Result], weights: Array | None = None) -> Iterator[Result]:
        leaves = self._leaves(work, weights)
        for first in range(0, len(leaves), _tuning.DASK_WAVE):
            wave = leaves[first : first + _tuning.DASK_WAVE]
            yield from (_checked(x) for x in _compute(wave, wave) if x is not None)

    def lazily(self, work: Work[Array], empty: Array, names: Array | None) -> Any:
        rows = self._collection
        function = functools.partial(_mapped, task=BlockTask(work, self), empty=empty)
        if self.labels is not None and names is not None:
            meta = type(rows._meta)(empty, rows._meta.index, names.tolist())
            return rows.map_partitions(_framed, function, names.tolist(), meta=meta)
        if self.labels is not None:
            parts = (
                dask.delayed(function)(block, starts=None, block_id=(i,))
                for i, block in enumerate(self._blocks)
            )
            shape = (math.nan, *empty.shape[1:])
            return dask.array.concatenate(
                [dask.array.from_delayed(part, shape, meta=empty) for part in parts]
            )
        result = rows.map_blocks(
            function,
            starts=self._starts,
            chunks=(rows.chunks[0], *((size,) for size in empty.shape[1:])),
            drop_axis=[] if empty.ndim == 2 else [1],
            meta=empty,
        )
        if names is None:
            return result
        from dask.dataframe import from_dask_array  # It needs pandas.

        return from_dask_array(result, names.tolist())
