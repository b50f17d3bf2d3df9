"""PCA that is right by default, and fast."""

import importlib as _importlib
import typing as _typing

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

_LAZY_MODULES = ("geometry", "lowrank", "markov", "monitoring", "plot")

if _typing.TYPE_CHECKING:
    from . import geometry, lowrank, markov, monitoring
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY_MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return _importlib.import_module(f"{__name__}.{name}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
