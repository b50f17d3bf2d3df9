"""The NumPy backend: plain code on LAPACK and BLAS, which also serves as a second opinion.

It leaves threading to NumPy's BLAS.
"""

import numpy as np

from .eigen import eigh, oriented
from .power import power_iteration
from .products import moments, orthonormalize, project, row_gram, svd

__all__ = [
    "describe",
    "eigh",
    "moments",
    "oriented",
    "orthonormalize",
    "power_iteration",
    "project",
    "row_gram",
    "svd",
]


def describe() -> str:
    return f"NumPy {np.__version__}"
