"""The spectrum of the rows that a stream has seen."""

import math

import numpy as np

from .._inputs import BY_CONTRACT
from .._precision import Array
from ._factors import converged
from ._gram_route import single_spectrum
from ._products import gram_of
from ._request import Request, Spectrum, as_squares
from ._scatter import require_rows
from ._shorts import allowed_grain, over_squares
from ._sketch import compensated
from ._standardize import standardize
from ._stream import Stream


def _from_sums(
    stream: Stream, keep: int | float, offsets: list[Array], divisors: Array | None
) -> Spectrum | None:
    """The short way, if the rows are float32 and mostly summed already."""
    if stream.summed is None or not stream.single or stream.cut:
        return None
    gram = stream.summed.gram
    if blocks := stream.loose_rows() + offsets:
        gram = gram + gram_of(np.concatenate(blocks))
    if divisors is not None:
        gram = gram / divisors / divisors[:, None]
    data = standardize(gram, stream.scatter, False, False, None)  # Only its width will be used.
    return single_spectrum(gram, keep, data._replace(exponent=0))


def spectrum_of(stream: Stream, keep: int | float, center: bool, scale: bool) -> Spectrum:
    scatter = require_rows(stream.scatter)
    dof, root = scatter.degrees_of_freedom(), math.sqrt(scatter.weight)
    deviations = scatter.deviations(dof)
    divisors = np.where(scatter.squares > 0, deviations, 1) if scale else None
    offsets = [] if center else [scatter.mean[None] * root]
    found = _from_sums(stream, keep, offsets, divisors)
    if found is None:
        rows = stream.all_rows(*offsets)
        if divisors is not None:
            rows /= divisors
        if stream.cut:
            spreads = np.hypot(scatter.deviations(scatter.weight), scatter.mean * (not center))
            found = compensated(rows, stream.cut, int(keep), spreads * root)
        else:
            count = min(keep, *rows.shape)
            found = converged(Request(rows, count, False, BY_CONTRACT, remainder=True))
    rank_limit = stream.rows - center
    found = found._replace(
        data=found.data._replace(
            deviations=deviations, scale=divisors, scatter=scatter, divisor=dof
        ),
        pairs=as_squares(found.pairs, rank_limit),
        remainder=found.remainder if len(found.pairs.values) < rank_limit else 0.0,
    )
    return found.resized(keep) if isinstance(keep, int) else found


def bears_scaling(stream: Stream, center: bool) -> bool:
    """Whether the noise of 16-bit products is within the contract once columns are scaled."""
    if stream.grain is None:
        return True
    squares = stream.scatter.deviations(1) ** 2
    grain = float(over_squares(stream.grain, squares).max())
    if grain <= allowed_grain(1, 1, len(squares)):
        return True
    if not center:  # The noise in a column's scale would multiply its mean.
        return False
    found = spectrum_of(stream, 1, True, True)
    return grain <= allowed_grain(found.pairs.values[0] / found.data.divisor, 1, len(squares))
