"""What every backend provides: stateless functions, specified by result and not by method.

Arguments are positional and already checked. An input array may have any real dtype and any
strides. ``single`` asks for float32 results, or allows float32 arithmetic where the result is
float64. ``threads`` is an upper limit. A result of None means that NaN or infinity turned up.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from .._precision import Array
from .forms import Moments, Operand, Operator, Sparse, Weights

# Hears the largest Ritz values (descending), their residuals, the largest entry of the projected
# matrix and the steps so far. It answers with the steps until the next report and, if those are 0,
# how many Ritz vectors to return.
type Judge = Callable[[Array, Array, float, int], tuple[int, int]]


class LanczosSizes(NamedTuple):
    block: int
    kept: int  # Ritz pairs that are reported, and that survive a restart.
    capacity: int  # Of the basis: at least `kept + block`, and a block short of the free space.
    first_steps: int  # Before the first report. A full basis is always reported.


class Backend(Protocol):
    def describe(self) -> str:
        """What the backend was built with."""

    def moments(
        self, data: Array, weights: Weights | None, cross: bool, single: bool, threads: int, /
    ) -> Moments | None:
        """``mean, mean_low, exponents, scatter, rounding`` of the columns, in float64.

        The mean is the sum of its two parts. The weighted sum of the centred products of columns
        i and j is ``scatter[i, j] * 2**(exponents[i] + exponents[j])``. The exponents are None
        unless the squares of a column would be out of range. Without ``cross``, ``scatter`` is
        only the diagonal. A constant column has a scatter of exactly zero.

        ``rounding`` bounds the relative error of each sum. The errors of different entries are
        independent, even where two columns are equal.
        """

    def noisy_moments(
        self, data: Array, first_row: int, threads: int, /
    ) -> tuple[Moments, Array] | None:
        """The `moments`, with products, of float32 data that is rounded at random, and the steps.

        Each value goes to a multiple of at most its column's step, and is right on average. Rows
        with different numbers round independently. None may also mean that this is no quicker.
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
        self, operand: Operand, basis: Array, centred: bool, plain_norm: float, threads: int, /
    ) -> tuple[Array, Array]:
        """The singular values of a tall operand on ``basis``, descending, and the vectors in rows.

        The values are accurate to a few float64 eps times the largest. If the Frobenius norm of
        their squares is below ``plain_norm``, those need only be as accurate as `eigh` gives them.
        The columns of ``basis`` are some or all of the Gram matrix's eigenvectors.
        ``centred`` says that the column means are zero but for rounding, which must not show.
        """

    def project(
        self,
        operand: Operand,
        matrix: Array,
        factors: Array | None,
        bias: Array | None,
        single: bool,
        threads: int,
        /,
    ) -> Array | None:
        """``Z @ matrix * factors + bias``."""

    def project_row(
        self, row: Array, matrix: Array, mean: Array, mean_low: Array, /
    ) -> Array | None:
        """A quick ``(row - mean - mean_low) @ matrix``, for a matrix of one row.

        The arrays are not checked. It may answer None to any, and does unless their shapes fit and
        the first three have one float type. A compiled one gives the bits of `project`.
        """

    def matvec(self, matrix: Array, vector: Array, threads: int, /) -> Array:
        """``matrix @ vector`` in float64. NaN and infinity are passed on."""

    def sparse_totals(self, matrix: Sparse, weights: Array | None, threads: int, /) -> Array:
        """A row for each column: the weighted sums of its values, squares and magnitudes."""

    def sparse_gram(
        self, matrix: Sparse, weights: Array | None, threads: int, /
    ) -> tuple[Array, float]:
        """``X.T @ diag(weights) @ X`` in float64, exactly symmetric, and its ``rounding``."""

    def sparse_project(
        self, left: Sparse, matrix: Array, bias: Array | None, single: bool, threads: int, /
    ) -> Array | None:
        """``left @ matrix + bias``, with products in float64."""

    def orthonormalize(self, columns: Array, threads: int, /) -> Array:
        """Gram-Schmidt's result in float64 rows, with any direction for a dependent column."""

    def oriented(self, rows: Array, single: bool, /) -> Array:
        """A copy in which the largest entry of each row is positive.

        Among entries within the result type's ``rtol`` of the largest, the first decides.
        """

    def apply(self, operator: Operator, rows: Array, threads: int, /) -> Array:
        """The product with each row, in a row, in float64."""

    def lanczos(
        self,
        operator: Operator,
        locked: Array,
        sizes: LanczosSizes,
        judge: Judge,
        single: bool,
        threads: int,
        /,
    ) -> Array | None:
        """Ritz vectors of a symmetric operator from block Krylov spaces, once ``judge`` is content.

        They are orthonormal float64 rows, and orthogonal to the rows of ``locked``. The start is
        fixed and has no pattern. The residuals are those of the operator with ``locked`` projected
        out, and do not show the rounding of its products.
        """

    def block_power(
        self,
        operator: Operator,
        locked: Array,
        start: Array,
        block: int,
        judge: Judge,
        single: bool,
        threads: int,
        /,
    ) -> Array | None:
        """As `lanczos`, but from the images of ``block`` vectors, and with a report at every step.

        The first vectors are the rows of ``start``, with arbitrary ones to fill the block.
        """

    def power_iteration(
        self,
        operator: Operator,
        start: Array,
        tol: float,
        max_iter: int,
        history: bool,
        threads: int,
        /,
    ) -> tuple[float, Array, float, int, bool, Array]:
        """``eigenvalue, vector, residual, iterations, converged, history``, in float64.

        It converges when the relative residual is within ``tol`` and the eigenvalue has settled;
        otherwise it returns the iterate of least residual. The eigenvalue is NaN if a product was
        not finite. A row of ``history`` is an eigenvalue, a residual and an iterate.
        """

    def split_squares(
        self,
        operand: Operand,
        matrix: Array,
        back: Array | None,
        keeps_residuals: bool,
        threads: int,
        /,
    ) -> tuple[Array, Array]:
        """Two rows: the squared length of each row of ``S = Z @ matrix`` and of ``Z + S @ back``.

        Then that last matrix, or none of its rows. Without ``back``, it counts as zero. All is in
        float64, and NaN and infinity are passed on.
        """

    def posteriors(
        self, systems: Array, size: int, noise: float, with_moments: bool, threads: int, /
    ) -> Array:
        """Solves ``(M + noise I) z = b`` for many semidefinite ``M`` of that ``size``, in place.

        Each contiguous float64 row holds the lower triangle of ``[[M, b], [b', any]]``, by rows,
        and z takes the place of b. ``with_moments``, the row becomes that of the second moments of
        ``[z, 1]``, if z has the covariance ``noise * inv(M + noise I)``, and the result is the
        logarithm of the determinant of ``M + noise I``.
        """

    def varimax_sweep(
        self, factors: Array, variables: int, stretch: float, least_angle: float, threads: int, /
    ) -> bool:
        """Rotates each pair of contiguous float64 rows, in place, by ``stretch`` times the best.

        The first ``variables`` columns are the loadings. Whether any angle was above the least.
        """

    def margins(self, matrix: Array, /) -> tuple[float, float, float]:
        """How far a row's sum and a column's sum are from 1 at most, and the most negative entry.

        That is zero if there is none, and NaN if a sum is not finite.
        """

    def stationary(self, transitions: Array, threads: int, /) -> Array | int:
        """The distribution that the flows from rows to columns keep, each entry to its own digits.

        The diagonal has no effect. If it takes over 1e100 steps to reach the last state, underflow
        could matter, and the result is a likelier state to put last.
        """

    def small_stationary(self, transitions: object, /) -> Array | None:
        """A quick `stationary` of an array that is not checked. It may answer None to any.

        It does unless that is a float64 matrix, with no negative entry, whose rows sum to 1.
        """

    def advance(
        self, operator: Operator, start: Array, steps: int, history: bool, threads: int, /
    ) -> Array:
        """A row with ``start`` after so many products; with ``history``, one for every count."""
