"""Adding data to a stream: a matrix, or a source of blocks."""

from typing import NamedTuple

from .._backend import Weights
from .._inputs import (
    Data,
    Source,
    Stored,
    has_weight,
    values_of,
    weights_of_block,
)
from .._precision import Array, precision_of
from ..linalg._extending import extended
from ..linalg._stream import Stream, require_room


class Feeder(NamedTuple):
    max_rank: int | None
    scaled: bool

    def fed(self, stream: Stream | None, data: Data, weights: Weights | None) -> Stream | None:
        """None as long as no row has any weight."""
        if not isinstance(data, Source):
            return extended(stream, data, weights, *self) if has_weight(data, weights) else stream
        rows = data.known_rows if weights is None else 0
        require_room(rows, data.features, precision_of(data).single, self.max_rank)
        return data.fold(stream, self._fed_block, self.merge, values_of(weights))

    def merge(self, first: Stream, second: Stream) -> Stream:
        return first.merged(second, self.max_rank)

    def _fed_block(
        self, stream: Stream | None, block: Stored, weights: Array | None
    ) -> Stream | None:
        return self.fed(stream, block, weights_of_block(weights))
