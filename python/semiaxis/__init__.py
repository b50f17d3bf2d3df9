"""PCA that is right by default, and fast."""

from ._backend import backend, config, show_config
from ._cmake import cmake_dir
from ._errors import ConvergenceError, FallbackWarning, NotFittedError, ParameterError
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
    "TruncatedSVD",
    "__version__",
    "backend",
    "cmake_dir",
    "config",
    "correlation",
    "covariance",
    "eigh",
    "eigvalsh",
    "load",
    "power_iteration",
    "show_config",
    "top_eigh",
    "truncated_svd",
]
