"""Fixed numbers that stand in for random ones, so that no result depends on a seed."""

import numpy as np

from ._precision import Array


def patternless(n: int, variant: int = 0) -> Array:
    """``n`` numbers in [0, 1)."""
    return np.asarray(np.sqrt(np.arange(n) + np.e + variant) * 1e4 * np.pi % 1)
