"""Low-rank approximation, denoising, and the pseudo-inverse and polar decomposition."""

from ._approximation import Approximation, approximate, denoise, optimal_rank
from ._inverse import Polar, pinv, polar

__all__ = ["Approximation", "Polar", "approximate", "denoise", "optimal_rank", "pinv", "polar"]
