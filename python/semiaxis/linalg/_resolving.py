"""What the rounding of a Gram matrix leaves of its small eigenvalues."""

import math

import numpy as np

from .._precision import Array
from ._iteration import Pairs
from ._request import REMAINDER_MARGIN
from ._symmetric import SOLVER_ROUNDING
from ._tolerance import Tolerance

# Shares of the total. In float32, a value below the first is taken for rounding error, unless it
# is refined. That is worth doing only if a column is below the second.
FAINT_SQUARE = 1e-12
FAINT_COLUMN = 1e-10


def errors_along(vectors: Array, gram: Array, rounding: float) -> Array:
    """Entries err independently and in proportion to their size, which gives |E v| for each v."""
    row_squares = np.einsum("ij,ij->i", gram, gram)
    errors: Array = rounding * np.sqrt(np.einsum("ki,ki,i->k", vectors, vectors, row_squares))
    return errors + SOLVER_ROUNDING * math.sqrt(row_squares.sum())


def count_resolved(
    pairs: Pairs,
    gram: Array,
    total: float,
    rounding: float,
    mean_square: float | None,
    goal: Tolerance,
) -> int:
    """How many eigenvalues of a rounded Gram matrix give singular values within tolerance.

    Sparse data has a ``mean_square``, which was subtracted after the sums.
    """
    squares = pairs.values
    if len(squares) == 0 or total == 0:
        return len(squares)
    largest, smallest = float(squares[0]), float(squares[-1])
    solver_error = SOLVER_ROUNDING * math.sqrt(largest * total)  # At least the Frobenius norm.
    errors: Array | float = rounding * largest + solver_error
    if mean_square is not None:
        errors += rounding * mean_square
    elif errors <= 2 * (goal.rtol * smallest + goal.floor * math.sqrt(smallest * largest)):
        return len(squares)
    else:
        errors = errors_along(pairs.vectors, gram, rounding)
    unresolved = errors > goal.allowed(squares, largest)
    return int(np.argmax(unresolved)) if unresolved.any() else len(squares)


def is_resolved_rest(rest: float, gram: Array, total: float, rounding: float) -> bool:
    """Whether the total less the kept eigenvalues has digits left."""
    if rest >= REMAINDER_MARGIN * (rounding + SOLVER_ROUNDING) * total:
        return True
    error = rounding * math.hypot(*gram.diagonal()) + SOLVER_ROUNDING * total
    return rest >= REMAINDER_MARGIN * error


def has_a_faint_column(gram: Array, total: float) -> bool:
    squares = gram.diagonal()
    return bool(((squares > 0) & (squares < FAINT_COLUMN * total)).any())


def hides_a_column(gram: Array, pairs: Pairs, rest: float, total: float) -> bool:
    """Whether a value is lost that a column in a tiny unit could explain, and whitening needs."""
    left_out = len(gram) - len(pairs.values)
    least = rest / left_out if left_out else pairs.values[-1]
    return bool(least <= FAINT_SQUARE * total) and has_a_faint_column(gram, total)
