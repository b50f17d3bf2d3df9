"""A SciPy ``LinearOperator``, or anything like one, with every product checked."""

from typing import Any

import numpy as np

from .._precision import Array, precision_of


def is_operator(data: object) -> bool:
    return hasattr(data, "matvec") and hasattr(data, "shape")


def wrapped_matrix(operator: Any) -> Any:
    """The matrix that SciPy's ``aslinearoperator`` has wrapped, if that is all this is."""
    kind = type(operator)
    is_wrapper = kind.__name__ in ("MatrixLinearOperator", "_AdjointMatrixOperator")
    return operator.A if is_wrapper and kind.__module__.startswith("scipy.") else None


def _takes_blocks(operator: Any, method: str) -> bool:
    """Whether it has a block product of its own.

    SciPy's stand-in passes n x 1 columns to ``matvec``, which often takes only 1-D vectors.
    """
    return (
        hasattr(operator, method)
        and getattr(operator, f"_CustomLinearOperator__{method}_impl", True) is not None
        and getattr(getattr(operator, "_matmat", None), "__qualname__", "")
        != "LinearOperator._matmat"
        and all(
            _takes_blocks(part, "matmat") and _takes_blocks(part, "rmatmat")
            for part in getattr(operator, "args", ())
            if is_operator(part)
        )
    )


class LinearMap:
    """Products with float64 columns. The operator gets them in float32 while ``single`` is set."""

    def __init__(self, operator: Any, name: str) -> None:
        self._operator, self._name = operator, name
        self.shape: tuple[int, int] = (int(operator.shape[0]), int(operator.shape[1]))
        self.dtype = np.dtype(getattr(operator, "dtype", None))
        self.single = precision_of(self).single
        self.takes_blocks = _takes_blocks(operator, "matmat")

    def forward(self, columns: Array) -> Array:
        return self._multiply("", self.shape[0], columns)

    def backward(self, columns: Array) -> Array:
        """The product with the transpose."""
        try:
            return self._multiply("r", self.shape[1], columns)
        except NotImplementedError as error:
            raise self._lacks("rmatvec") from error

    def _lacks(self, method: str) -> TypeError:
        return TypeError(f"the operator {self._name} must define {method}")

    def _multiply(self, prefix: str, length: int, columns: Array) -> Array:
        # Copies, since the operator may work in place or reuse the array that it returns.
        dtype = np.float32 if self.single else np.float64
        if _takes_blocks(self._operator, prefix + "matmat"):
            given = np.array(columns, dtype, order="C")
            return self._call(prefix + "matmat", given, (length, columns.shape[1]))
        products = np.empty((length, columns.shape[1]), order="F")
        for column, product in zip(columns.T, products.T, strict=True):
            product[:] = self._call(prefix + "matvec", column.astype(dtype), (length,))
        return products

    def _call(self, method: str, given: Array, shape: tuple[int, ...]) -> Array:
        if not hasattr(self._operator, method):
            raise self._lacks(method)
        source = f"{self._name}.{method}"
        try:
            result = np.asarray(getattr(self._operator, method)(given))
        except Exception as error:
            error.add_note(f"raised by {source}, given shape {given.shape} to return shape {shape}")
            raise
        if result.shape != shape:
            raise ValueError(f"{source} must return shape {shape}; got {result.shape}")
        if result.dtype.kind not in "fiub":
            raise ValueError(f"{source} must return real numbers; got dtype {result.dtype}")
        if not np.isfinite(result).all():
            raise ValueError(f"{source} returned NaN or infinity")
        return np.array(result, np.float64)
