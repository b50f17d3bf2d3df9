"""The NumPy backend: plain code on LAPACK and BLAS, which also serves as a second opinion.

It leaves threading to NumPy's BLAS.
"""

import numpy as np

from .analysis import posteriors, split_squares, varimax_sweep
from .chains import advance, margins, small_stationary, stationary
from .eigen import eigh, oriented
from .krylov import block_power, lanczos
from .moments import moments, noisy_moments, row_gram
from .operators import apply
from .power import power_iteration
from .products import matvec, orthonormalize, project, project_row, svd
from .sparse import sparse_gram, sparse_project, sparse_totals

__all__ = [
    "advance",
    "apply",
    "block_power",
    "describe",
    "eigh",
    "lanczos",
    "margins",
    "matvec",
    "moments",
    "noisy_moments",
    "oriented",
    "orthonormalize",
    "posteriors",
    "power_iteration",
    "project",
    "project_row",
    "row_gram",
    "small_stationary",
    "sparse_gram",
    "sparse_project",
    "sparse_totals",
    "split_squares",
    "stationary",
    "svd",
    "varimax_sweep",
]


def describe() -> str:
    return f"NumPy {np.__version__}"
