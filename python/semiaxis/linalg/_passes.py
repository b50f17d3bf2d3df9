"""Products with an operand whose data is a source of blocks. Each is one pass over it."""

import functools
import operator

import numpy as np

from .._backend import Callback, Operand, Sparse
from .._backend.blocks import subtract_outer
from .._inputs import Source, Stored
from .._precision import DOUBLE, SINGLE, Array
from ._iteration import NotFinite
from ._products import gram_of, project
from ._sparse import conditioned
from ._symmetric import square_root


def _terms(operand: Operand) -> Operand:
    """What all blocks share."""
    return operand._replace(data=None, roots=None)


def _on_block(terms: Operand, block: Stored, roots: Array | None) -> Operand:
    operand = terms._replace(data=block, roots=roots)
    return conditioned(operand, np.zeros(block.shape[1])) if isinstance(block, Sparse) else operand


def _times(operand: Operand, columns: Array, single: bool = False) -> Array:
    product = project(operand, columns, single=single)
    if product is None:
        raise NotFinite
    return product


def _block_images(
    terms: Operand, columns: Array, single: bool, block: Stored, roots: Array | None
) -> Array:
    return _times(_on_block(terms, block, roots), columns, single)


def _block_gram_product(
    terms: Operand, columns: Array, block: Stored, roots: Array | None
) -> Array:
    operand = _on_block(terms, block, roots)
    return _times(operand.T, _times(operand, columns))


def _block_image_sums(terms: Operand, columns: Array, block: Stored, roots: Array | None) -> Array:
    """The Gram matrix of the images, and below it their weighted sums."""
    images = _block_images(terms, columns, False, block, roots)
    sums = images.sum(0) if roots is None else np.einsum("i,ik", roots, images)
    return np.vstack([gram_of(images), sums])


def _summed(operand: Operand, work: functools.partial[Array]) -> Array:
    source: Source = operand.data
    total: Array | None = source.reduce(work, operator.add, operand.roots)
    assert total is not None
    return total


def collected_images(operand: Operand, vectors: Array, single: bool) -> Array:
    """As `images` gives them for a matrix."""
    work = functools.partial(_block_images, _terms(operand), vectors.T, single)
    empty = np.empty((0, len(vectors)), (SINGLE if single else DOUBLE).dtype)
    source: Source = operand.data
    return source.collect(work, empty, operand.roots)


def gram_operator(operand: Operand) -> Callback:
    """``Z.T @ Z``. Only vectors of length d go to the blocks and come back."""

    def multiply(columns: Array) -> Array:
        work = functools.partial(_block_gram_product, _terms(operand), np.array(columns))
        return _summed(operand, work)

    return Callback(operand.shape[1], multiply)


def condensed_images(operand: Operand, columns: Array, centred: bool) -> Array:
    """A square matrix with the same Gram matrix as ``Z @ columns``, each column to its own digits.

    For columns near the singular vectors, it therefore keeps the small singular values.
    ``centred`` takes out what rounding has left of the means.
    """
    sums = _summed(operand, functools.partial(_block_image_sums, _terms(operand), columns))
    gram, totals = sums[:-1].copy(), sums[-1]
    if centred:
        weight = operand.shape[0] if operand.roots is None else np.square(operand.roots).sum()
        subtract_outer(gram, totals, totals / weight)
    return square_root(gram).rows
