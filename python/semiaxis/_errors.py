"""The exceptions and warnings of the package."""

from typing import Any

import numpy as np


class ConvergenceError(np.linalg.LinAlgError):
    """A solver missed its tolerance.

    Attributes
    ----------
    result
        The best result so far, of the type that the solver returns, or None if it has none.
    """

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result


class NotFittedError(ValueError, AttributeError):
    """An estimator was used before ``fit``."""


class FallbackWarning(RuntimeWarning):
    """No compiled module could be loaded, so the slower NumPy backend is in use."""
