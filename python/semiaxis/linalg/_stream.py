"""All that PCA needs of a stream of batches, held so that small singular values survive.

A scatter matrix would lose them. So it is held as rows B with the same B'B: the centred rows of
each batch, and a row for each gap between two means. Whenever there are enough, an SVD condenses
them to d rows, which move up a level. Rounding then grows with the logarithm of the length.
float32 rows need no such care, and are summed in a float64 scatter matrix.

With a ``max_rank``, the rows are shrunk to that many instead, and what that costs is recorded.
"""

import functools
import math
import operator
from typing import NamedTuple, Self

import numpy as np

from .. import _tuning
from .._backend import Weights, require_memory
from .._inputs import BY_CONTRACT, Stored, are_counts, merged
from .._precision import DOUBLE, SINGLE, Array, Precision, precision_of
from ._factors import TIGHT, centred_rows, condensed, converged, principal_rows
from ._products import gram_of
from ._request import Request, Spectrum
from ._scatter import Scatter, combine, mean_gap, measure
from ._sketch import shrunk
from ._summed import Summed
from ._symmetric import square_root

# Of min(rows, d) x d: 2 GB in float64.
MOST_ELEMENTS = 1 << 28


# Copies of its rows that a state needs while it is condensed, and a sketch while it is shrunk.
STATE_COPIES = 4
SKETCH_COPIES = 8

type Blocks = tuple[Array, ...]


def _level_rows(features: int) -> int:
    """Enough to repay an SVD."""
    return max(3 * features, _tuning.LEVEL_ELEMENTS // features)


def require_room(rows: int, features: int, single: bool, max_rank: int | None) -> None:
    if max_rank is not None and max_rank < features:
        needed = SKETCH_COPIES * 8 * min(rows, max_rank) * features
        require_memory(needed, f"a sketch of {features} features", "lower max_rank")
    elif min(rows, features) * features > MOST_ELEMENTS:
        raise ValueError(
            f"an exact running state for {rows} rows of {features} features needs "
            f"{min(rows, features) * features * 8e-9:.1f} GB, and the limit is "
            f"{MOST_ELEMENTS * 8e-9:.1f} GB. Set max_rank, for a sketch with a known error; or use "
            "PCA, which is exact, on a sparse matrix, a memory map, a store or a Dask array"
        )
    else:
        held = min(rows, features if single else _level_rows(features))
        require_memory(STATE_COPIES * 8 * held * features, "an exact running state", "set max_rank")


def _in_range(scatter: Scatter) -> Scatter:
    if scatter.exponents is not None:
        # Bounds every row that is held, and the length of any of them.
        margin = min(scatter.weight, 1) / (4 * len(scatter.mean))
        if not np.isfinite(scatter.deviations(margin)).all():
            raise ValueError("X is too large in magnitude: its singular values overflow")
    return scatter


def _scatter_behind(spectrum: Spectrum) -> Scatter:
    """The fit has used up the products."""
    data = spectrum.data
    squares = np.ldexp(data.deviations, -data.scatter.powers) ** 2 * data.divisor
    return data.scatter._replace(products=squares)


def _joined(blocks: Blocks, block: Array) -> Blocks:
    while blocks and blocks[-1].size <= min(2 * block.size, _tuning.SMALL_STREAM_BLOCK):
        blocks, block = blocks[:-1], np.concatenate([blocks[-1], block])
    return (*blocks, block)


class Stream(NamedTuple):
    """Never changed in place, so a batch that fails leaves no trace."""

    scatter: Scatter  # With only the diagonal.
    rows: int  # Of those that have weight.
    counted: bool  # Whether every weight was an integer.
    single: bool  # Whether every batch was float32.
    coarse: bool  # Whether any rows are held only as finely as a float32 result needs.
    cut: float  # The true scatter exceeds the one that is held by at most its square times I.
    levels: tuple[Blocks, ...]
    summed: Summed | None = None
    grain: Array | None = None  # Of the noise that 16-bit products have added.
    floats_from: int = 0  # The rows at which float32 products are tried again.
    shorts_from: int = 0  # And 16-bit ones.

    @property
    def repeated(self) -> int:
        """The rows that the weights stand for."""
        return int(self.scatter.weight) if self.counted else self.rows

    @property
    def precision(self) -> Precision:
        return SINGLE if self.single or self.coarse else DOUBLE

    @classmethod
    def summing(cls, scatter: Scatter, is_quick: bool) -> Self:
        """For float32 rows, taken to have no weights."""
        summed = Summed.from_scatter(scatter, is_quick)
        diagonal = scatter._replace(products=scatter.squares.copy())
        return cls(diagonal, int(scatter.weight), True, True, True, 0.0, (), summed)

    @classmethod
    def of(cls, X: Stored, weights: Weights | None, max_rank: int | None) -> Self:
        """With float64 products, for a batch that has some weight."""
        (n, d), single = X.shape, precision_of(X).single
        rows = n if weights is None else int(np.count_nonzero(weights.values))
        require_room(rows, d, single, max_rank)
        cut, levels = 0.0, tuple[Blocks, ...]()
        if max_rank is not None and max_rank < d and rows > 2 * max_rank:
            spectrum = converged(Request(X, max_rank + 1, True, BY_CONTRACT, False, weights))
            scatter, (block, cut) = _scatter_behind(spectrum), shrunk(spectrum)
            levels = ((block,),)
        elif single and rows >= d:
            stream = cls.summing(measure(X, weights, cross=True, single=False), False)
            return stream._replace(rows=rows, counted=are_counts(weights))
        elif rows >= min(_level_rows(d), max(3 * d, _tuning.LEAST_CONDENSED_ROWS)):
            spectrum = converged(Request(X, d, True, TIGHT, True, weights))
            scatter = _scatter_behind(spectrum)
            levels = ((), (principal_rows(spectrum, spectrum.data.deviations),))
        else:
            scatter = measure(X, weights, cross=False, single=False)
            levels = ((centred_rows(X, weights, scatter),),) if rows > 1 else ()
        coarse = single and cut > 0
        return cls(_in_range(scatter), rows, are_counts(weights), single, coarse, cut, levels)

    def merged(self, other: Stream, max_rank: int | None, uses_up: bool = False) -> Stream:
        """If it ``uses_up`` the other stream, that is no longer valid."""
        features, single = len(self.scatter.mean), self.single and other.single
        require_room(self.rows + other.rows, features, single, max_rank)
        rank = features if max_rank is None else min(max_rank, features)
        scatter = _in_range(combine(self.scatter, other.scatter))
        add = functools.partial(Summed.plus, uses_up=uses_up)
        summed, levels = merged(add, (self.summed, other.summed)), list(self.levels)
        carried: Blocks = (mean_gap(self.scatter, other.scatter)[None],)
        depth = 0
        while carried or depth < len(other.levels):
            levels += [()] * (depth == len(levels))
            blocks = levels[depth]
            for block in carried + (other.levels[depth] if depth < len(other.levels) else ()):
                blocks = _joined(blocks, block)
            carried = ()
            if rank == features and sum(map(len, blocks)) >= _level_rows(features):
                rows, blocks = np.concatenate(blocks), ()
                # Higher levels may come from a file, with rounding that has not been kept track of.
                if single and depth == 0:
                    summed = merged(add, (summed, Summed.of(gram_of(rows))))
                else:
                    carried = (condensed(rows),)
            levels[depth], depth = blocks, depth + 1
        whole = Stream(
            scatter,
            self.rows + other.rows,
            self.counted and other.counted,
            single,
            self.coarse or other.coarse or summed is not None,
            math.hypot(self.cut, other.cut),
            tuple(levels),
            summed,
            merged(operator.add, (self.grain, other.grain)),  # The same rows got the same noise.
            max(self.floats_from, other.floats_from),
            max(self.shorts_from, other.shorts_from),
        )
        return whole._sketched(rank) if rank < features else whole

    def _sketched(self, rank: int) -> Stream:
        held = sum(map(len, self.loose_rows()))
        if held <= 2 * rank and self.summed is None:
            return self
        block, cut = shrunk(converged(Request(self.all_rows(), rank + 1, False, BY_CONTRACT)))
        return self._replace(cut=math.hypot(self.cut, cut), levels=((block,),), summed=None)

    def loose_rows(self) -> list[Array]:
        return [block for level in self.levels for block in level]

    def all_rows(self, *more: Array) -> Array:
        blocks = [*self.loose_rows(), *more]
        if self.summed is not None:
            blocks.append(square_root(self.summed.gram).rows)
        return np.concatenate(blocks) if blocks else np.zeros((1, len(self.scatter.mean)))

    def factor(self) -> Array:
        """At most d rows that stand for all, and from which no sample can be read."""
        return condensed(self.all_rows())
