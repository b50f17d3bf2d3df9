"""One pass over an operand, for its column sums, its Gram matrix and a bound on their rounding."""

import math

import numpy as np

from ... import _tuning
from ..._patternless import patternless
from ..._precision import DOUBLE, SINGLE, Array
from ..blocks import row_blocks
from ..forms import Operand, roots_of

LONGEST_UNDITHERED = 16
BLAS_RUN = 512  # Products that a BLAS may sum in one register.
SUM_RUN = 64

# Independent errors of so many blocks, of about this evenness, average out to below float32's rtol.
LEAST_SINGLE_BLOCKS = 16
UNEVENNESS = 1.5

# On a thin matrix, a BLAS may sum a whole block in one register. Equal terms, which drift the most,
# then still stay within the bound for BLAS_RUN.
LONGEST_SINGLE_BLOCK = 4 * BLAS_RUN

type Swept = tuple[Array, Array, float]


def _dither(cols: int) -> Array:
    """Factors that keep equal columns from rounding alike, which float32 results would not show."""
    return 1 + np.arange(cols) * 1265 % 2048 / 2048  # Near 2048 over the golden ratio.


def double_sweep(operand: Operand, weights: Array | None, cross: bool) -> Swept:
    """Without ``cross``, only the diagonal of the Gram matrix."""
    rows, cols = operand.shape
    is_dithered = rows > LONGEST_UNDITHERED and operand.data.dtype.char not in "ef"
    dither = _dither(cols)
    sums, gram, blocks = np.zeros(cols), np.empty(0), 0
    for place, block in row_blocks(operand, outputs=cols if cross else 1, weights=weights):
        roots = np.ones(len(block))
        if weights is not None:
            roots = roots_of(weights[place])
            block *= roots[:, None]
        sums += roots @ block
        if is_dithered:
            block *= dither
        term = block.T @ block if cross else np.einsum("ij,ij->j", block, block)
        gram = np.add(gram, term, out=gram) if blocks else term
        blocks += 1
    if is_dithered:
        gram /= np.outer(dither, dither) if cross else dither**2
    return sums, gram, (min(rows, BLAS_RUN) + blocks + 6) * DOUBLE.eps / 2


def _column_sums(block: Array) -> Array:
    whole = len(block) - len(block) % SUM_RUN
    runs = np.ones(SUM_RUN, block.dtype) @ block[:whole].reshape(-1, SUM_RUN, block.shape[1])
    return np.asarray(runs.sum(axis=0, dtype=np.float64) + block[whole:].sum(axis=0))


def _concentration(parts: Array, wholes: Array) -> float:
    """From sums of squares. It is 1 / k for k equal blocks, and 1 if one block has it all."""
    return min(float(np.max(parts / wholes, initial=0, where=wholes > 0)), 1.0)


def single_sweep(operand: Operand) -> Swept | None:
    """With float32 products, or None if the blocks are too few, long or uneven for those.

    Each block has factors of its own for the columns, so that no two round alike.
    """
    rows, cols = operand.shape
    step = min(rows // LEAST_SINGLE_BLOCKS, LONGEST_SINGLE_BLOCK)
    usual_step = _tuning.BLOCK_ELEMENTS // cols
    if step < max(usual_step, min(cols, LONGEST_SINGLE_BLOCK) // 2):
        return None
    sums, diagonals, lines = np.zeros((3, cols))
    gram, blocks = np.zeros((cols, cols)), 0
    for blocks, (_, block) in enumerate(row_blocks(operand, np.float32, outputs=step), 1):
        inverses = (1 / (1 + patternless(cols, blocks * cols))).astype(np.float32)
        block *= 1 / inverses
        sums += _column_sums(block) * inverses
        term = block.T @ block
        term *= inverses
        term *= inverses[:, None]
        gram += term
        lines += np.vecdot(term, term)
        diagonals += np.square(term.diagonal(), dtype=np.float64)
        concentration = _concentration(diagonals, gram.diagonal() ** 2)
        if not concentration <= UNEVENNESS / min(blocks, LEAST_SINGLE_BLOCKS):
            return None
    concentration = max(concentration, _concentration(lines, np.vecdot(gram, gram)))
    in_block = (BLAS_RUN + 12) * SINGLE.eps / 2
    return sums, gram, in_block * math.sqrt(concentration) + blocks * DOUBLE.eps / 2
