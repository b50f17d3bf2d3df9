"""PCA that is right by default, and fast."""

import importlib as _importlib
import typing as _typing

from ._backend import backend, config, show_config
from ._version import __version__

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

if _typing.TYPE_CHECKING:
    from . import geometry, lowrank, markov, monitoring
    from ._cmake import cmake_dir
    from ._errors import ConvergenceError, FallbackWarning, NotFittedError, ParameterError
    from ._table import Table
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
else:
    # The rest is imported on first use, so that a program pays only for what it calls.
    _MODULES = ("decomposition", "geometry", "linalg", "lowrank", "markov", "monitoring", "plot")
    _HOMES = ("_cmake", "_errors", "_table", "linalg", "decomposition")

    def __getattr__(name: str) -> object:
        if name in _MODULES:
            return _importlib.import_module(f"{__name__}.{name}")
        for home in _HOMES if name in __all__ else ():
            if value := getattr(_importlib.import_module(f"{__name__}.{home}"), name, None):
                return globals().setdefault(name, value)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
