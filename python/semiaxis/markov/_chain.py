"""Checks of transition matrices, links and distributions."""

import math
from typing import Any, Literal

import numpy as np

from .._backend import Sparse, kernels
from .._inputs import (
    MatrixLike,
    Stored,
    are_positions,
    as_choice,
    as_matrix,
    feature_labels,
    non_finite_error,
    plain_label,
    require_matching,
    row_labels,
)
from .._precision import Array, precision_of

type Sums = Literal["rows", "columns"] | None

# How far a sum may be from 1. Probabilities that were written with a few digits do not add up.
SUM_TOLERANCE = 2e-3


def row_sums(matrix: Stored) -> Array:
    """Neither way warns of an overflow."""
    if isinstance(matrix, Sparse):
        return np.asarray(matrix.to_scipy() @ np.ones(matrix.shape[1]))
    return np.asarray(np.einsum("ij->i", matrix, dtype=np.float64, casting="unsafe"))


def entry_count(matrix: Stored) -> int:
    return len(matrix.values) if isinstance(matrix, Sparse) else matrix.size


def least_entry(matrix: Stored) -> float:
    return float((matrix.values if isinstance(matrix, Sparse) else matrix).min(initial=0))


def entry_error(matrix: Stored, name: str) -> ValueError:
    """For a matrix with an entry that is negative, or a sum that is not finite."""
    values: Any = matrix.to_scipy().tocsr() if isinstance(matrix, Sparse) else matrix
    if not least_entry(matrix) < 0:
        return non_finite_error(matrix, name)
    row, column = (int(indices[0]) for indices in (values < 0).nonzero())
    return ValueError(
        f"{name} must not be negative; got {values[row, column]} at row {row}, column {column}"
    )


def _margins(matrix: Sparse) -> tuple[float, float, float]:
    rows, cols = (float(np.abs(row_sums(side) - 1).max()) for side in (matrix, matrix.T))
    return rows, cols, least_entry(matrix) + 0 * rows


def _worst_sum(matrix: Stored, line: str) -> str:
    sums = row_sums(matrix)
    worst = int(np.abs(sums - 1).argmax())
    return f"{line} {worst} sums to {sums[worst]:.6g}"


def _require_same_states(frame: Any, name: str) -> None:
    """Labels with nothing in common, and those that pandas supplies, say nothing of the states."""
    rows, columns = ([*map(plain_label, axis)] for axis in frame.axes)
    if rows != columns and set(rows) == set(columns):
        raise ValueError(
            f"the rows and the columns of {name} name the states in different orders; "
            "put the columns in the order of the rows"
        )
    are_given = not any(getattr(axis, "start", None) == 0 for axis in frame.axes)
    if rows != columns and are_given and set(rows) & set(columns):
        raise ValueError(
            f"the rows and the columns of {name} name different states: "
            f"{min(set(rows) ^ set(columns))!r} is on one side only. Give both sides all "
            f"the states, as {name}.reindex(index=states, columns=states, fill_value=0) does"
        )


def state_labels(matrix: Any, vector: Any) -> Array | None:
    """Those of either side of a frame. A labelled ``vector`` must have them, in their order."""
    given = feature_labels(vector)
    sides = [side for side in (feature_labels(matrix), row_labels(matrix)) if side is not None]
    if given is None:
        return min(sides, key=are_positions, default=None)
    # From value_counts(), the vector may have positions for labels, out of order.
    sides = sides or [np.array([*map(str, range(len(given)))], object)]
    labels = min(sides, key=lambda side: (set(side) != set(given), are_positions(side)))
    require_matching(labels, given, "of the states")
    return labels


def as_links(data: Any, name: str) -> Stored:
    matrix = as_matrix(data, name, square=True)
    if type(data) is not np.ndarray and hasattr(data, "iloc"):
        _require_same_states(data, name)
    return matrix


def as_chain(P: MatrixLike, sums: Sums) -> Stored:
    """With rows that sum to 1. Where both nearly do, the columns must be the only exact ones."""
    matrix = as_links(P, "P")
    rows, cols, least = (
        _margins(matrix) if isinstance(matrix, Sparse) else kernels().margins(matrix)
    )
    if not least >= 0:
        raise entry_error(matrix, "P")
    if sums is not None:
        by_rows = as_choice(sums, "sums", ("rows", "columns")) == "rows"
    else:
        rounding = precision_of(matrix).eps * (1 + math.sqrt(matrix.shape[0]))
        by_rows = rows <= max(cols, rounding) or (rows <= SUM_TOLERANCE and cols > rounding)
    if (rows if by_rows else cols) <= SUM_TOLERANCE:
        return matrix if by_rows else matrix.T
    faults = {"rows": _worst_sum(matrix, "row"), "columns": _worst_sum(matrix.T, "column")}
    if sums is not None:
        raise ValueError(f"the {sums} of P must sum to 1, but {faults[sums]}")
    raise ValueError(
        f"the rows or the columns of P must sum to 1, but {' and '.join(faults.values())}"
    )
