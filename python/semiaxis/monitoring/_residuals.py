"""The spectrum of the residuals of normal rows, and whether the model has seen those rows.

A fit leaves the residuals of its own rows uncorrelated with their scores, and so too small. Those
of other rows correlate with them by more than chance, through the error of the fit. Which holds is
read from the rows, since they may be some of the model's, or have been weighted or imputed.
"""

import functools
import operator
from typing import NamedTuple

import numpy as np

from .. import _tuning
from .._backend.blocks import dense_parts
from .._inputs import Data, Source, Stored, located
from .._precision import Array
from ..linalg._products import gram_of, times
from ..linalg._split import Split
from ..linalg._symmetric import direct_values
from ..lowrank import pinv


class Residuals(NamedTuple):
    squares: Array  # The eigenvalues of their Gram matrix.
    freedom: int
    are_fitted: bool  # If so, whatever goes with the scores has been taken out.


def _columns(split: Split, center: bool | None, data: Data) -> Array:
    """The residuals and, unless ``center`` is None, what they are regressed on."""
    residuals = split.residuals(data)
    if center is None:
        return residuals
    return np.hstack([residuals, split.scores(data), np.ones((len(residuals), int(center)))])


def _gram(split: Split, center: bool | None, block: Stored, _: Array | None = None) -> Array:
    gram = np.zeros(())
    for place, part in dense_parts(
        block, max(_tuning.RESIDUAL_BLOCK_ELEMENTS, block.shape[1] ** 2)
    ):
        with located(place.start, "a block of X"):
            gram = gram + gram_of(_columns(split, center, part))
    return gram


def _grams(split: Split, center: bool | None, data: Data) -> tuple[Array, Array]:
    """Of the residuals, and of what the regression leaves of them, on the shorter side."""
    rows, features = data.shape
    own, others = slice(features), slice(features, None)
    if rows < features:
        columns = _columns(split, center, data)
        gram = gram_of(columns[:, own].T)
        rest = np.eye(rows) - times(columns[:, others], pinv(columns[:, others]))
        return gram, times(rest, times(gram, rest))
    work = functools.partial(_gram, split, center)
    gram = np.asarray(data.reduce(work, operator.add) if isinstance(data, Source) else work(data))
    slopes = times(pinv(gram[others, others]), gram[others, own])
    return gram[own, own], gram[own, own] - times(gram[own, others], slopes)


def residuals_of(
    split: Split, data: Data, center: bool, samples: float, are_own: bool
) -> Residuals:
    """The model was fitted to so many ``samples``, which ``are_own`` if they are surely these."""
    rows, taken = data.shape[0], split.matrix.shape[1] + center
    whole, rest = _grams(split, None if are_own else center, data)
    if not are_own and rows > taken:
        # Over the rest, for each degree of freedom, other rows give about 1 + rows / samples.
        explained = float(whole.trace() - rest.trace()) * (rows - taken)
        are_own = explained <= taken * float(rest.trace()) * (1 + rows / samples / 2)
    squares = direct_values(rest if are_own else whole)
    return Residuals(squares[squares > 0], rows - taken * are_own, are_own)
