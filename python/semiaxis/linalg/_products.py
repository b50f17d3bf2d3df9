"""Products with an operand, dense or sparse."""

from .._backend import Operand, Sparse, active
from .._inputs import non_finite_error
from .._precision import Array
from ._sparse import sparse_project


def project(
    operand: Operand, matrix: Array, bias: Array | None = None, single: bool = False
) -> Array | None:
    """``Z @ matrix + bias``, or None if that is not finite. Sparse data takes no bias."""
    if isinstance(operand.data, Sparse):
        return sparse_project(operand, matrix, single)
    kernels, threads = active()
    return kernels.project(operand, matrix, bias, single, threads)


def orthonormal_images(operand: Operand, vectors: Array, single: bool) -> Array:
    """From singular vectors of one side, those of the other side. Both are in rows."""
    images = project(operand, vectors.T, single=single)
    if images is None:
        raise non_finite_error(operand.data, "X")
    kernels, threads = active()
    return kernels.orthonormalize(images, threads)
