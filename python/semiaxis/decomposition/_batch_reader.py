"""Reading an iterable of batches into a stream."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import _progress
from .._backend import Weights, config, overrides
from .._inputs import (
    Data,
    NamedColumns,
    Source,
    as_array,
    as_data,
    as_weights,
    column_names,
    detached,
    feature_count,
    located,
    merged,
    overlapped,
    require_same_names,
    weights_of_block,
)
from .._precision import Array
from ..linalg._stream import Stream
from ._feeding import Feeder


class _Batch(NamedTuple):
    given: Any
    data: Data
    weights: Weights | None
    first_row: int
    label: str


class BatchReader:
    """Checks each batch against the first, and gives it its share of the weights."""

    def __init__(self, sample_weight: ArrayLike | None, check: Callable[[int], object]) -> None:
        """``check`` hears the number of features before any work is done."""
        self._check, self._weights = check, None
        if sample_weight is not None:
            values = as_array(sample_weight, "sample_weight")
            self._weights = as_weights(values, values.size, "sample_weight").values
        self._rows = self._features = 0
        self.names: Array | None = None
        self._stream: Stream | None = None

    def read(self, batches: Iterable[Any], feeder: Feeder) -> Stream | None:
        # The batches of a list are there already. Others are read while the last is worked on.
        is_held = isinstance(batches, Sequence)
        tasks = self._tasks(batches, feeder, copies=not is_held)
        if bar := _progress.current.bar:
            bar.begin_pass(len(batches) if isinstance(batches, Sequence) else None, "batches")
        for _ in (task() for task in tasks) if is_held else overlapped(tasks):
            if bar:
                bar.advance(1)
        if self._weights is not None:
            as_weights(self._weights, self._rows, "sample_weight")
        return self._stream

    def _tasks(
        self, batches: Iterable[Any], feeder: Feeder, copies: bool
    ) -> Iterator[Callable[[], None]]:
        settings = overrides()

        def fed(stream: Stream | None, batch: _Batch) -> Stream | None:
            place = located(batch.first_row, batch.label)
            with NamedColumns(batch.given), config(**settings), _progress.shown(None), place:
                return feeder.fed(stream, batch.data, batch.weights)

        def add(batch: _Batch) -> None:
            self._stream = fed(self._stream, batch)

        def merge(other: Stream | None) -> None:
            self._stream = merged(feeder.merge, (self._stream, other))

        for number, given in enumerate(batches):
            first_row, label = self._rows, f"batch {number}"
            with located(first_row, label):
                data = self._checked(given)
            weights = self._next_weights(data.shape[0])
            batch = _Batch(given, detached(data) if copies else data, weights, first_row, label)
            if copies and isinstance(data, Source):  # Its file may close with the next batch.
                yield functools.partial(merge, fed(None, batch))
            else:
                yield functools.partial(add, batch)

    def _checked(self, batch: Any) -> Data:
        if isinstance(batch, list | tuple) and batch and np.ndim(batch[0]) == 2:
            raise ValueError(
                "a batch holds several arrays, such as (X, y); give only the X of each"
            )
        data, names = as_data(batch, least_rows=0), column_names(batch)
        if self.names is None:
            self.names = names
        elif names is not None:
            require_same_names(self.names, names)
        features = feature_count(data)
        if not self._features:
            self._features = features
            self._check(features)
        if features != self._features:
            raise ValueError(f"a batch has {features} features, but the first had {self._features}")
        return data

    def _next_weights(self, rows: int) -> Weights | None:
        first, self._rows = self._rows, self._rows + rows
        if self._weights is None:
            return None
        if self._rows > len(self._weights):
            raise ValueError(
                f"sample_weight has {len(self._weights)} entries, but the batches have at least "
                f"{self._rows} samples"
            )
        return weights_of_block(self._weights[first : self._rows])
