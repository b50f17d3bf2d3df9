"""The exceptions and warnings of the package."""

import functools
import sys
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


class ParameterError(ValueError, TypeError):
    """A parameter has the wrong type or value. It has both bases, as scikit-learn's error does."""


class NotFittedError(ValueError, AttributeError):
    """An estimator was used before ``fit``.

    If scikit-learn is loaded when it is raised, it is also scikit-learn's ``NotFittedError``.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        return not_fitted_error, self.args, vars(self)


@functools.cache
def _joined(theirs: type) -> type[NotFittedError]:
    return type("NotFittedError", (NotFittedError, theirs), {"__module__": __name__})


def not_fitted_error(*args: object) -> NotFittedError:
    theirs = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", None)
    return (NotFittedError if theirs is None else _joined(theirs))(*args)


class FallbackWarning(RuntimeWarning):
    """No compiled module could be loaded, so the slower NumPy backend is in use."""
