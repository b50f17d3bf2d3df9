"""All that PCA needs of a stream of batches, held so that small singular values survive.

A scatter matrix would lose them. So it is held as rows B with the same B'B: the centred rows of
each batch, and a row for each gap between two means. Whenever there are enough, an SVD condenses
them to d rows, which move up a level. Rounding then grows with the logarithm of the length.
float32 rows need no such care, and are summed in a float64 scatter matrix.
"""

import math
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from .._backend import Operand, Sparse, Weights, active
from .._errors import ConvergenceError
from .._inputs import BY_CONTRACT, Stopping, Stored, are_counts
from .._precision import DOUBLE, Array, precision_of
from ._request import Request, Spectrum, as_squares
from ._scatter import Scatter, combine, mean_gap, measure, require_rows
from ._spectrum import leading_spectrum
from ._symmetric import direct_pairs

# Of min(rows, d) x d: 2 GB in float64.
MOST_ELEMENTS = 1 << 28

# Blocks below this size are joined, so that single rows do not pile up as objects.
SMALL_BLOCK = 1 << 14

# The errors of the levels add up, so each gets a share of the contract.
_TIGHT = Stopping(DOUBLE.rtol / 10)

Blocks: TypeAlias = tuple[Array, ...]


def _level_rows(features: int) -> int:
    """Enough to repay an SVD."""
    return max(3 * features, (1 << 18) // features)


def _require_room(rows: int, features: int) -> None:
    if min(rows, features) * features > MOST_ELEMENTS:
        raise ValueError(
            f"an exact running state for {rows} rows of {features} features needs "
            f"{min(rows, features) * features * 8e-9:.1f} GB, and the limit is "
            f"{MOST_ELEMENTS * 8e-9:.1f} GB; use PCA on the whole matrix, which may be sparse or "
            "memory-mapped"
        )


def _in_range(scatter: Scatter) -> Scatter:
    if scatter.exponents is not None:
        # Bounds every row that is held, and the length of any of them.
        margin = min(scatter.weight, 1) / (4 * len(scatter.mean))
        if not np.isfinite(scatter.deviations(margin)).all():
            raise ValueError("X is too large in magnitude: its singular values overflow")
    return scatter


def _converged(request: Request) -> Spectrum:
    spectrum = leading_spectrum(request)
    if spectrum.pairs.failure is not None:
        raise ConvergenceError(spectrum.pairs.failure)
    return spectrum


def _principal_rows(spectrum: Spectrum, units: Array) -> Array:
    lengths = np.ldexp(np.sqrt(spectrum.pairs.values), spectrum.data.exponent)
    with np.errstate(over="ignore"):
        return np.asarray(spectrum.directions(DOUBLE) * lengths[:, None] * units)


def _condensed(rows: Array) -> Array:
    """At most d rows. Columns are brought to one size, so that each keeps its own digits."""
    peaks = np.abs(rows).max(axis=0)
    balanced = rows / np.where(peaks > 0, peaks, 1)
    return _principal_rows(_converged(Request(balanced, min(rows.shape), False, _TIGHT)), peaks)


def _rows_of_gram(gram: Array) -> Array:
    lengths = np.sqrt(gram.diagonal())
    units = np.where(lengths > 0, lengths, 1)
    values, vectors = direct_pairs(gram / units / units[:, None], len(gram))[:2]
    return np.asarray(np.sqrt(np.maximum(values, 0))[:, None] * vectors * lengths)


def _centred_rows(X: Stored, weights: Weights | None, scatter: Scatter) -> Array:
    kept = slice(None) if weights is None else np.flatnonzero(weights.values)
    rows = X.to_scipy()[kept].toarray() if isinstance(X, Sparse) else X[kept]
    with np.errstate(over="ignore"):
        rows = np.subtract(rows, scatter.mean, dtype=np.float64, casting="unsafe")
        rows -= scatter.mean_low
        if weights is not None:
            rows *= np.sqrt(weights.values[kept, None], dtype=np.float64, casting="unsafe")
    return np.asarray(rows)


def _joined(blocks: Blocks, block: Array) -> Blocks:
    while blocks and blocks[-1].size <= min(2 * block.size, SMALL_BLOCK):
        blocks, block = blocks[:-1], np.concatenate([blocks[-1], block])
    return (*blocks, block)


def _sum(first: Array | None, second: Array | None) -> Array | None:
    return second if first is None else first if second is None else first + second


class Stream(NamedTuple):
    """Never changed in place, so a batch that fails leaves no trace."""

    scatter: Scatter  # With only the diagonal.
    rows: int  # Of those that have weight.
    counted: bool  # Whether every weight was an integer.
    single: bool
    gram: Array | None = None
    levels: tuple[Blocks, ...] = ()

    @property
    def repeated(self) -> int:
        """The rows that the weights stand for."""
        return int(self.scatter.weight) if self.counted else self.rows

    @classmethod
    def of(cls, X: Stored, weights: Weights | None) -> Self:
        """For a batch that has some weight."""
        (n, d), single = X.shape, precision_of(X).single
        rows = n if weights is None else int(np.count_nonzero(weights.values))
        _require_room(rows, d)
        gram, levels = None, tuple[Blocks, ...]()
        if single and rows >= d:
            scatter = measure(X, weights, cross=True, single=False)
            gram = scatter.products
            if scatter.exponents is not None:
                gram = np.ldexp(gram, scatter.exponents[:, None] + scatter.exponents)
        elif rows >= _level_rows(d):
            spectrum = _converged(Request(X, d, True, _TIGHT, True, weights))
            scatter, deviations = spectrum.data.scatter, spectrum.data.deviations
            squares = (np.ldexp(deviations, -scatter.powers)) ** 2 * spectrum.data.divisor
            scatter = scatter._replace(products=squares)  # The fit has used up its products.
            levels = ((), (_principal_rows(spectrum, deviations),))
        else:
            scatter = measure(X, weights, cross=False, single=False)
            levels = ((_centred_rows(X, weights, scatter),),) if rows > 1 else ()
        if gram is not None:
            scatter = scatter._replace(products=scatter.squares.copy())
        return cls(_in_range(scatter), rows, are_counts(weights), single, gram, levels)

    def merged(self, other: "Stream") -> "Stream":
        features, single = len(self.scatter.mean), self.single and other.single
        _require_room(self.rows + other.rows, features)
        scatter = _in_range(combine(self.scatter, other.scatter))
        gram, levels = _sum(self.gram, other.gram), list(self.levels)
        carried: Blocks = (mean_gap(self.scatter, other.scatter)[None],)
        depth = 0
        while carried or depth < len(other.levels):
            levels += [()] * (depth == len(levels))
            blocks = levels[depth]
            for block in carried + (other.levels[depth] if depth < len(other.levels) else ()):
                blocks = _joined(blocks, block)
            carried = ()
            if sum(map(len, blocks)) >= _level_rows(features):
                rows, blocks = np.concatenate(blocks), ()
                if single:
                    kernels, threads = active()
                    gram = _sum(gram, kernels.row_gram(Operand(rows.T), False, threads)[0])
                else:
                    carried = (_condensed(rows),)
            levels[depth], depth = blocks, depth + 1
        seen, counted = self.rows + other.rows, self.counted and other.counted
        return Stream(scatter, seen, counted, single, gram, tuple(levels))

    def _all_rows(self) -> Array:
        blocks = [block for level in self.levels for block in level]
        if self.gram is not None:
            blocks.append(_rows_of_gram(self.gram))
        return np.concatenate(blocks) if blocks else np.zeros((1, len(self.scatter.mean)))

    def factor(self) -> Array:
        """At most d rows that stand for all, and from which no sample can be read."""
        return _condensed(self._all_rows())

    def spectrum(self, keep: int | float, center: bool, scale: bool) -> Spectrum:
        scatter, rows = require_rows(self.scatter), self._all_rows()
        dof = scatter.degrees_of_freedom()
        deviations = scatter.deviations(dof)
        divisors = np.where(scatter.squares > 0, deviations, 1) if scale else None
        if not center:
            rows = np.concatenate([rows, scatter.mean[None] * math.sqrt(scatter.weight)])
        if divisors is not None:
            rows /= divisors
        found = _converged(
            Request(rows, min(keep, *rows.shape), False, BY_CONTRACT, remainder=True)
        )
        rank_limit = self.rows - center
        found = found._replace(
            data=found.data._replace(
                deviations=deviations, scale=divisors, scatter=scatter, divisor=dof
            ),
            pairs=as_squares(found.pairs, rank_limit),
            remainder=found.remainder if len(found.pairs.values) < rank_limit else 0.0,
        )
        return found.resized(keep) if isinstance(keep, int) else found
