"""PCA that is right by default, and fast."""

from . import geometry, lowrank, markov, monitoring
from ._backend import backend, config, show_config
from ._cmake import cmake_dir
from ._errors import ConvergenceError, FallbackWarning, NotFittedError, ParameterError
from ._table import Table
from ._version import __version__
from .decomposition import PCA, IncrementalPCA, TruncatedSVD, load
from .linalg import (
    Moments,
    correlation,
    covariance,
    eigh,
    eigvalsh,
    power_iteration,
    top_eigh,
    truncated_svd,
)

__all__ = [
    "PCA",
    "ConvergenceError",
    "FallbackWarning",
    "IncrementalPCA",
    "Moments",
    "NotFittedError",
    "ParameterError",
    "Table",
    "TruncatedSVD",
    "__version__",
    "backend",
    "cmake_dir",
    "config",
    "correlation",
    "covariance",
    "eigh",
    "eigvalsh",
    "geometry",
    "load",
    "lowrank",
    "markov",
    "monitoring",
    "power_iteration",
    "show_config",
    "top_eigh",
    "truncated_svd",
]
