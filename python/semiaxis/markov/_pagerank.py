"""PageRank."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .. import _tuning
from .._backend import Walk, active
from .._errors import ConvergenceError, ParameterError
from .._inputs import (
    MatrixLike,
    Stored,
    as_real,
    as_stopping,
    as_weights,
    dense,
)
from .._precision import Array, precision_of
from ._chain import as_links, entry_count, entry_error, least_entry, row_sums, state_labels
from ._dense import dense_distribution

TOLERANCE = 1e-11
LEAST_RESIDUAL = 1e-15

MOST_ELIMINATED = 10_000


def _targets(personalization: ArrayLike | None, size: int) -> Array:
    if personalization is None:
        return np.full(size, 1 / size)
    weights = as_weights(personalization, size, "personalization")
    if weights.total == 0:
        raise ValueError("personalization must not be all zeros")
    return np.asarray(weights.values.astype(np.float64) / weights.total)


def _walk(links: Stored, damping: float, targets: Array) -> Walk:
    totals = row_sums(links)
    if not least_entry(links) >= 0 or not math.isfinite(totals.max()):
        raise entry_error(links, "links")
    has_links = totals > 0
    if totals.min(where=has_links, initial=1) < 1e-290:
        raise ValueError("a page's links must weigh at least 1e-290 together; rescale them")
    shares = damping / np.where(has_links, totals, np.inf)
    return Walk(links.T, shares, 0.0, 1 - damping * has_links, targets)


def pagerank(
    links: MatrixLike,
    damping: float = 0.85,
    *,
    personalization: ArrayLike | None = None,
    tol: float | None = None,
    max_iter: int | None = None,
) -> Array:
    """The share of its time that a random surfer spends on each page.

    Parameters
    ----------
    links : array_like or sparse matrix of shape (n, n)
        ``links[i, j]`` is the weight of page i's link to page j. Links to itself count.
    damping : float
        The chance of following a link, below 1. Otherwise, or from a page with none, it jumps.
    personalization : array_like of shape (n,), optional
        Weights for where it jumps to. By default all are equal.
    tol : float, optional
        The error that would do, relative to the length of the result. The default is 1e-11.
    max_iter : int, optional
        The most steps of the power iteration. The default is enough for any links.

    Examples
    --------
    >>> pagerank([[0, 1, 1], [0, 0, 1], [1, 0, 0]]).round(4)
    array([0.3878, 0.2148, 0.3974])
    """
    matrix, chance = as_links(links, "links"), as_real(damping, "damping")
    if chance >= 1:
        raise ParameterError(
            f"damping must be below 1; got {damping}. With no jumps, use stationary_distribution"
        )
    state_labels(links, personalization)
    size, stopping = matrix.shape[0], as_stopping(tol, max_iter)
    walk = _walk(matrix, chance, targets := _targets(personalization, size))
    goal = max((stopping.tol or TOLERANCE) * (1 - chance), LEAST_RESIDUAL)
    steps = math.ceil(math.log(min(goal, 1) / size / 100) / math.log(max(chance, 0.01))) + 2
    entries, failure = entry_count(matrix), None
    if (
        size <= MOST_ELIMINATED
        and size**3 < _tuning.PAGERANK_ENTRY_COST * (entries + 4 * size) * steps / 3
    ):
        assert walk.jumps is not None
        ranks = dense_distribution(
            dense(matrix) * walk.shares[:, None] + np.outer(walk.jumps, targets)
        )
    else:
        kernels, threads = active(entries * steps)
        limit = min(stopping.max_iter or steps, steps)
        _, ranks, residual, *_ = kernels.power_iteration(walk, targets, goal, limit, False, threads)
        ranks /= ranks.sum()
        # Each step shrinks the error by the damping, so after enough only rounding is left.
        if not residual <= goal and limit < steps:
            failure = f"PageRank did not converge in {limit} steps: the residual is {residual:.2g}"
    ranks = ranks.astype(precision_of(matrix).dtype, copy=False)
    if failure is not None:
        raise ConvergenceError(failure, ranks)
    return ranks
