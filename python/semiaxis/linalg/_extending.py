"""Adding a batch to a stream, with the quickest products that keep the contract.

A batch is still at hand while it is added. So each kind of product is tried and then tested, and
one that fails is not tried again until the stream has grown.
"""

import numpy as np

from .. import _tuning
from .._backend import Weights
from .._inputs import NonFiniteError, Stored
from .._precision import Array, precision_of
from ._planner import repays_testing_single
from ._scatter import measure
from ._shorts import allowed_grain, measure_in_shorts
from ._stream import Stream, require_room


def _joined(stream: Stream | None, batch: Stream, max_rank: int | None = None) -> Stream:
    return batch if stream is None else stream.merged(batch, max_rank, uses_up=True)


def _vouched_for(stream: Stream) -> Stream | None:
    summed = stream.summed and stream.summed.vouched_for()
    return summed and stream._replace(summed=summed)


def _in_shorts(stream: Stream, X: Array, scaled: bool) -> tuple[Stream, bool]:
    """The stream with the batch, or else with only what was learnt, and which it is."""
    assert stream.summed is not None
    total, squares = stream.rows + len(X), stream.summed.gram.diagonal()

    def shortfall(grain: Array, whole: Stream) -> tuple[Stream, float]:
        assert whole.summed is not None
        if scaled:  # Later rows could leave the correlations with no value above 1.
            coarsest = allowed_grain(1, 1, len(grain)) * whole.summed.gram.diagonal()
        else:
            whole = whole._replace(summed=(summed := whole.summed.bearing(grain)))
            coarsest = summed.coarsest
        return whole, float(np.max(grain / np.maximum(coarsest, 1e-300)))

    stream, outlook = shortfall(_tuning.USUAL_GRAIN * squares / total, stream)
    found = measure_in_shorts(X, stream.rows) if outlook <= 1 else None
    if found is not None:
        scatter, grain = found
        trial, outlook = shortfall(grain, _joined(stream, Stream.summing(scatter, True)))
        if outlook <= 1 and (whole := _vouched_for(trial)):
            # The noise is independent of all before it, so the grains do not add up.
            earlier = 0 if stream.grain is None else stream.grain
            return whole._replace(grain=np.maximum(earlier, grain)), True
    wait = 2 if outlook <= 1 else min(max(outlook, 1.25), 8)
    return stream._replace(shorts_from=int(wait * total)), False


def extended(
    stream: Stream | None, X: Stored, weights: Weights | None, max_rank: int | None, scaled: bool
) -> Stream:
    """The batch must have some weight. ``scaled`` says that the columns are going to be."""
    n, d = X.shape
    total = n + (stream.rows if stream else 0)
    if not (
        n >= d
        and precision_of(X).single
        and weights is None
        and isinstance(X, np.ndarray)
        and (max_rank is None or max_rank >= d)
        and repays_testing_single(total, d)
    ):
        return _joined(stream, Stream.of(X, weights, max_rank), max_rank)
    require_room(total, d, True, None)
    if d >= _tuning.LEAST_SHORT_FEATURES and stream is None and n > 4 * _tuning.PILOT_ROWS * d:
        stream = extended(None, X[: _tuning.PILOT_ROWS * d], None, None, scaled)
        try:
            return extended(stream, X[_tuning.PILOT_ROWS * d :], None, None, scaled)
        except NonFiniteError as error:
            raise error.moved_down(_tuning.PILOT_ROWS * d) from None
    if (
        d >= _tuning.LEAST_SHORT_FEATURES
        and stream
        and stream.summed
        and total >= stream.shorts_from
    ):
        stream, is_added = _in_shorts(stream, X, scaled)
        if is_added:
            return stream
    if stream and total < stream.floats_from:
        return _joined(stream, Stream.of(X, None, None))
    batch = Stream.summing(measure(X, cross=True, single=True), True)
    if whole := _vouched_for(_joined(stream, batch)):
        return whole
    return _joined(stream, Stream.of(X, None, None))._replace(floats_from=2 * total)
