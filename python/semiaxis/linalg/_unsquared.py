"""A last Rayleigh-Ritz step that does not square the data, for values far below the largest.

The long sums in ``Z'(Z V)`` and in the means drift where many rows are equal. That tilts the large
directions a little, which would show as small singular values. ``Z V`` has no such sums, and its
singular values never exceed those of ``Z``.
"""

import numpy as np

from .._backend import Operand, active
from .._backend.blocks import subtract_outer
from .._precision import Array
from ._iteration import NotFinite, Pairs
from ._products import project


def without_direction(columns: Array, direction: Array) -> Array:
    """Works in place."""
    along = np.einsum("i,ik->k", direction, columns) / np.square(direction).sum()
    subtract_outer(columns, direction, along)
    return columns


def unsquared(pairs: Pairs, images: Array | None) -> Pairs:
    """``images`` are the products of the matrix with the vectors, in columns."""
    if images is None:
        raise NotFinite
    kernels, threads = active()
    values, rotation = kernels.svd(Operand(images), np.eye(len(pairs.values)), False, 0, threads)
    columns = project(Operand(pairs.vectors.T), rotation.T)
    if columns is None:
        raise NotFinite
    return pairs._replace(values=values**2, vectors=columns.T)
