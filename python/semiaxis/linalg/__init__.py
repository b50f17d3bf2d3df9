"""Covariance and the eigenvalue and singular value solvers."""

from ._covariance import Moments, correlation, covariance
from ._eigh import EighResult, eigh, eigvalsh
from ._power import PowerHistory, PowerResult, power_iteration
from ._svd import SVDResult, truncated_svd
from ._top_eigh import top_eigh

__all__ = [
    "EighResult",
    "Moments",
    "PowerHistory",
    "PowerResult",
    "SVDResult",
    "correlation",
    "covariance",
    "eigh",
    "eigvalsh",
    "power_iteration",
    "top_eigh",
    "truncated_svd",
]
