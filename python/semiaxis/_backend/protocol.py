"""What every backend provides: stateless functions, specified by result and not by method.

Arguments are positional and already checked. An input array may have any real dtype and any
strides. ``single`` asks for float32 results, or allows float32 arithmetic where the result is
float64. ``threads`` is an upper limit. A result of None means that NaN or infinity turned up.
"""

from typing import Any, NamedTuple, Protocol

from .._precision import Array


class Operand(NamedTuple):
    """The matrix ``(data * unit - mean - mean_low) * scale``, or its transpose.

    The four vectors have an entry for each column of ``data``; None leaves a term out.
    """

    data: Array
    unit: Array | None = None
    mean: Array | None = None
    mean_low: Array | None = None
    scale: Array | None = None
    transposed: bool = False

    @property
    def T(self) -> "Operand":
        return self._replace(transposed=not self.transposed)


class Weights(NamedTuple):
    """Finite, non-negative sample weights, with their sum and their maximum."""

    values: Array
    total: float
    largest: float


class Backend(Protocol):
    def describe(self) -> str:
        """What the backend was built with."""

    def moments(
        self, data: Array, weights: Weights | None, cross: bool, single: bool, threads: int, /
    ) -> tuple[Array, Array, Array | None, Array, float] | None:
        """``mean, mean_low, exponents, scatter, rounding`` of the columns, in float64.

        The mean is the sum of its two parts. The weighted sum of the centred products of columns
        i and j is ``scatter[i, j] * 2**(exponents[i] + exponents[j])``. The exponents are None
        unless the squares of a column would be out of range. Without ``cross``, ``scatter`` is
        only the diagonal. A constant column has a scatter of exactly zero.

        ``rounding`` bounds the relative error of each sum. The errors of different entries are
        independent, even where two columns are equal.
        """

    def row_gram(self, operand: Operand, single: bool, threads: int, /) -> tuple[Array, float]:
        """``Z @ Z.T`` in float64, and its ``rounding`` as for `moments`."""

    def eigh(
        self,
        stack: Array,
        method: str,
        first: int,
        count: int,
        vectors: bool,
        single: bool,
        threads: int,
        /,
    ) -> tuple[Array, Any] | None:
        """Eigenvalues ``first`` to ``first + count - 1``, ascending, from lower triangles.

        ``stack`` is one matrix, or has three axes. The eigenvectors are in columns, with signs as
        `oriented` sets them; without ``vectors``, None stands in their place.
        """

    def svd(
        self, operand: Operand, basis: Array, centred: bool, threads: int, /
    ) -> tuple[Array, Array]:
        """All singular values of a tall operand, descending, and its right vectors in rows.

        The values are accurate to a few float64 eps times the largest. ``basis`` holds the
        eigenvectors of the Gram matrix in columns, as a start. ``centred`` says that the column
        means are zero but for rounding, which must not show in the result.
        """

    def project(
        self, operand: Operand, matrix: Array, bias: Array | None, single: bool, threads: int, /
    ) -> Array | None:
        """``Z @ matrix + bias``."""

    def orthonormalize(self, columns: Array, threads: int, /) -> Array:
        """Gram-Schmidt's result, with any orthogonal direction for a dependent column.

        ``columns`` is float64, and may be overwritten.
        """

    def oriented(self, rows: Array, single: bool, /) -> Array:
        """A copy in which the largest entry of each row is positive.

        Among entries within the result type's ``rtol`` of the largest, the first decides.
        """

    def power_iteration(
        self, matrix: Array, start: Array, tol: float, max_iter: int, history: bool, threads: int, /
    ) -> tuple[float, Array, float, int, bool, Array]:
        """``eigenvalue, vector, residual, iterations, converged, history``, in float64.

        It converges when the relative residual is within ``tol`` and the eigenvalue has settled;
        otherwise it returns the iterate of least residual. The eigenvalue is NaN if a product was
        not finite. A row of ``history`` is an eigenvalue, a residual and an iterate.
        """
