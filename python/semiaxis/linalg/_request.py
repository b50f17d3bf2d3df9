"""What is asked of the routes to a truncated SVD, and what each of them returns."""

from typing import NamedTuple

import numpy as np

from .._backend import Gram, Sparse, Weights, backend, kernels
from .._inputs import Data, Source, Stopping, holds_sparse
from .._precision import DOUBLE, Array, Precision, precision_of
from ._iteration import Iteration, Pairs
from ._passes import gram_operator
from ._planner import Direct, Problem, Solver, repays_second_pass, streamed_problem
from ._products import images, orthonormal_basis
from ._scatter import measure
from ._standardize import Standardized, standardize
from ._tolerance import Tolerance

# Sums of squares between these have lost nothing to the range of float32.
SINGLE_RANGE = (1e-20, 1e30)

# What the kept values leave of the total must be this many times its error bound.
REMAINDER_MARGIN = 100


class Request(NamedTuple):
    X: Data
    keep: int | float  # A count, or the share of the total sum of squares to exceed.
    center: bool
    stopping: Stopping
    scale: bool = False
    weights: Weights | None = None
    solver: Solver = "auto"
    remainder: bool = False  # Whether that must be accurate too, even if it is a tiny share.
    name: str = "X"

    @property
    def is_wide(self) -> bool:
        """Blocks of rows allow only the products on the side of the columns."""
        rows, cols = self.X.shape
        return bool(rows < cols) and not isinstance(self.X, Source)

    @property
    def rank_limit(self) -> int:
        rows, cols = self.X.shape
        samples = rows if self.weights is None else int(np.count_nonzero(self.weights.values))
        return int(min(samples - self.center, cols))

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance.of(precision_of(self.X), self.stopping, squared=True)

    def problem(self, single: bool) -> Problem:
        X, rtol = self.X, self.tolerance.rtol
        if isinstance(X, Source):
            return streamed_problem(X.shape, rtol, single, X.is_sparse, X.dtype.itemsize)
        if isinstance(X, Sparse):
            along = X.by_rows != self.is_wide
            return Problem(min(X.shape), max(X.shape), rtol, False, len(X.values), along)
        if backend() == "numpy":
            return Problem(min(X.shape), max(X.shape), rtol, single, by_numpy=True)
        in_place = X.dtype.char == ("f" if single else "d")
        return Problem(
            min(X.shape), max(X.shape), rtol, single, in_place=in_place, exact=self.sums_exactly()
        )

    def sums_exactly(self) -> bool:
        """Whether the Gram matrix is one of bytes. The scales of wide data would be inside it."""
        X = self.X
        is_plain = self.weights is None and not (self.scale and self.is_wide)
        return isinstance(X, np.ndarray) and X.itemsize == 1 and is_plain

    def allows_single(self) -> bool:
        """Weights can span more than the range of float32."""
        X = self.X
        if not precision_of(X).single or self.weights is not None or holds_sparse(X):
            return False
        return not isinstance(X, Source) or repays_second_pass(X.features)

    def standardized(self, cross: bool = False, single: bool = False) -> Standardized:
        """One pass over the data. With ``cross``, it finds the columns' Gram matrix too."""
        scatter = measure(self.X, self.weights, cross=cross, single=single, name=self.name)
        return standardize(self.X, scatter, self.center, self.scale, self.weights)

    def iteration(self, data: Standardized, single: bool, direct: Direct) -> Iteration:
        """On the Gram matrix of the shorter side."""
        # Callers of scikit-learn's ARPACK with no `tol` rely on nearly all the digits.
        overshoots = self.solver == "arpack" and not self.stopping.tol
        operand = data.operand.T if self.is_wide else data.operand
        return Iteration(
            gram_operator(operand) if isinstance(self.X, Source) else Gram(operand),
            self.problem(single),
            self.tolerance._replace(overshoots=overshoots),
            self.stopping,
            direct=direct,
            by_power=self.solver == "power",
        )


class Spectrum(NamedTuple):
    """Squared singular values of ``data.operand``, and its vectors on the shorter side."""

    data: Standardized
    pairs: Pairs  # With right vectors if the data is tall, and left vectors if it is wide.
    total: float  # The sum of all squares.
    remainder: float  # The sum of those not kept.
    route: str
    single: bool = False  # Whether float32 products have proved to be in range.

    def resized(self, count: int) -> Spectrum:
        """With fewer values, or with zeros for more of them."""
        values, pairs = self.pairs.values, self.pairs.first(count)
        if count > len(values):
            pairs = pairs._replace(values=np.append(values, np.zeros(count - len(values))))
        return self._replace(pairs=pairs, remainder=self.remainder + float(values[count:].sum()))

    def directions(self, precision: Precision) -> Array:
        """The right vectors in rows, with the conventional signs.

        If the samples are too few to span the space, the null directions depend only on their span.
        So weights, repeated rows and batches all give the same ones.
        """
        values, rows, operand = self.pairs.values, self.pairs.vectors, self.data.operand
        features = operand.data.shape[1]
        is_left = rows.shape[1] < features
        if len(values) and (is_left or self.data.scatter.weight <= features):
            rank = int(np.count_nonzero(values > DOUBLE.floor**2 * values[0]))
            if is_left or rank < len(values):
                known = rows[:rank]
                columns = images(operand.T, known, self.single) if is_left else known.T
                rows = orthonormal_basis(columns, len(values))
        return kernels().oriented(rows if len(rows) else np.empty((0, features)), precision.single)


def as_squares(pairs: Pairs, rank_limit: int) -> Pairs:
    """Zeroes what must be zero."""
    if 0 < len(pairs.values) <= rank_limit and pairs.values[-1] > 0:
        return pairs
    squares = np.maximum(pairs.values, 0)
    squares[rank_limit:] = 0
    return Pairs(squares, *pairs[1:])
