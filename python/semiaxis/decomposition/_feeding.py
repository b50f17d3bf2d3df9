"""Adding data to a stream: a matrix, a source of blocks, or an iterable of batches."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from numpy.typing import ArrayLike

from .. import _progress
from .._backend import Weights, config, overrides
from .._inputs import (
    Data,
    NonFiniteError,
    Source,
    Stored,
    as_array,
    as_data,
    as_weights,
    column_names,
    detached,
    feature_count,
    has_weight,
    located,
    name_column,
    overlapped,
    require_same_names,
    values_of,
    weights_of_block,
)
from .._precision import Array
from ..linalg._stream import Stream, extended, require_room


def _block_stream(max_rank: int | None, block: Stored, weights: Array | None) -> Stream | None:
    return fed(None, block, weights_of_block(weights), max_rank)


def fed(
    stream: Stream | None, data: Data, weights: Weights | None, max_rank: int | None
) -> Stream | None:
    """None as long as no row has any weight."""
    if not isinstance(data, Source):
        return extended(stream, data, weights, max_rank) if has_weight(data, weights) else stream
    require_room(data.known_rows if weights is None else 0, data.features, max_rank)
    merge = functools.partial(Stream.merged, max_rank=max_rank)
    added = data.reduce(functools.partial(_block_stream, max_rank), merge, values_of(weights))
    return added if stream is None else stream if added is None else merge(stream, added)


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

    def read(self, batches: Iterable[Any], max_rank: int | None) -> Stream | None:
        # The batches of a list are there already. Others are read while the last is worked on.
        is_held = isinstance(batches, Sequence)
        tasks = self._tasks(batches, max_rank, copies=not is_held)
        if bar := _progress.current.bar:
            bar.begin_pass(len(batches) if isinstance(batches, Sequence) else None, "batches")
        for _ in (task() for task in tasks) if is_held else overlapped(tasks):
            if bar:
                bar.advance(1)
        if self._weights is not None:
            as_weights(self._weights, self._rows, "sample_weight")
        return self._stream

    def _tasks(
        self, batches: Iterable[Any], max_rank: int | None, copies: bool
    ) -> Iterator[Callable[[], None]]:
        settings = overrides()

        def add(batch: Any, data: Data, weights: Weights | None, place: tuple[int, str]) -> None:
            try:
                with config(**settings), _progress.shown(None), located(*place):
                    self._stream = fed(self._stream, data, weights, max_rank)
            except NonFiniteError as error:
                raise name_column(error, batch) from None

        for number, batch in enumerate(batches):
            place = self._rows, f"batch {number}"
            with located(*place):
                data = self._checked(batch)
            weights = self._next_weights(data.shape[0])
            yield functools.partial(add, batch, detached(data) if copies else data, weights, place)

    def _checked(self, batch: Any) -> Data:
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
