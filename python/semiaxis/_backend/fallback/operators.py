"""The product of any operator with columns, in float64."""

import numpy as np

from ..._precision import Array
from ..blocks import over_blocks, row_blocks, suits_blas
from ..forms import Callback, Operand, Operator, Sparse, Square, Walk
from .sparse import product


def _square(matrix: Array | Sparse, columns: Array) -> Array:
    if isinstance(matrix, Sparse):
        return product(matrix, columns)
    if suits_blas(matrix, np.float64):
        return np.asarray(matrix @ columns)
    return np.concatenate([block @ columns for _, block in row_blocks(Operand(matrix))])


def _dense_gram(operand: Operand, columns: Array) -> Array:
    """The low part of the means is a term of rank one, which saves it a pass over each block."""
    X, _, _, mean_low, scale, roots, transposed = operand
    lows = np.zeros(X.shape[1]) if mean_low is None else mean_low * (1 if scale is None else scale)
    samples = np.ones(len(X)) if roots is None else roots
    down, across = (lows, samples) if transposed else (samples, lows)
    result, offsets, totals = np.zeros(columns.shape), across @ columns, np.zeros(columns.shape[1])
    for place, block in row_blocks(operand._replace(mean_low=None), outputs=4 * columns.shape[1]):
        images = block @ columns - down[place, None] * offsets
        result += block.T @ images
        totals += down[place] @ images
    return result - np.outer(across, totals)


def _sparse_gram(operand: Operand, columns: Array) -> Array:
    X, _, mean, _, scale, roots, transposed = operand
    mean = np.zeros(X.shape[1]) if mean is None else mean
    scale = np.ones((1, 1)) if scale is None else scale[:, None]
    roots = np.ones((1, 1)) if roots is None else roots[:, None]

    def forward(vectors: Array) -> Array:
        scaled = vectors * scale
        return np.asarray(np.where(roots > 0, product(X, scaled) - mean @ scaled, 0) * roots)

    def backward(vectors: Array) -> Array:
        weighted = vectors * roots
        return np.asarray((product(X.T, weighted) - np.outer(mean, weighted.sum(axis=0))) * scale)

    return forward(backward(columns)) if transposed else backward(forward(columns))


def _walk(walk: Walk, columns: Array) -> Array:
    result: Array = _square(walk.links, columns * walk.shares[:, None]) + walk.stay * columns
    if walk.jumps is not None and walk.targets is not None:
        result += np.outer(walk.targets, walk.jumps @ columns)
    return result


def times(operator: Operator, columns: Array) -> Array:
    if isinstance(operator, Callback):
        return operator.multiply(columns)
    with over_blocks():
        if isinstance(operator, Walk):
            return _walk(operator, columns)
        if isinstance(operator, Square):
            return _square(operator.matrix, columns)
        if isinstance(operator.operand.data, Sparse):
            return _sparse_gram(operator.operand, columns)
        return _dense_gram(operator.operand, columns)


def apply(operator: Operator, rows: Array, threads: int, /) -> Array:
    return times(operator, rows.T).T
