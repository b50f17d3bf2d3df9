"""Seeded test matrices."""

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import LinearOperator


def gaussian(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def three_columns():
    """Its variances along the principal axes are 8.844, 3.731 and 1.043."""
    return gaussian(1000, 3) * [3, 2, 1]


def orthonormal(rows, cols, seed=0):
    return np.linalg.qr(gaussian(rows, cols, seed=seed))[0]


def with_singular_values(values, rows, cols, seed=0):
    """Its columns have zero mean, so that centring leaves the values as they are."""
    left = gaussian(rows, len(values), seed=seed)
    left = np.linalg.qr(left - left.mean(axis=0))[0]
    return (left * values) @ orthonormal(cols, len(values), seed + 1).T


def correlated(rows, cols, dtype="float64", seed=0):
    """A decaying spectrum, and means of the size of the spread."""
    side = min(rows, cols)
    mixing = orthonormal(cols, side, seed + 1).T / np.sqrt(np.arange(1, side + 1))[:, None]
    X = gaussian(rows, side, seed=seed) @ mixing
    return (X + X.std() * gaussian(cols, seed=seed + 2)).astype(dtype)


def in_mixed_units(rows, cols, decades, seed=0):
    """Correlated columns whose sizes differ by up to so many decades, in shuffled order."""
    units = np.random.default_rng(seed).permutation(np.logspace(0, -decades, cols))
    return correlated(rows, cols, seed=seed) * units


def _padded(head, size, level):
    """``head``, and then a tail that falls from ``level``."""
    return np.concatenate([head, level / np.sqrt(np.arange(1, size - len(head) + 1))])


# Each gives so many descending values.
SPECTRA = {
    "decaying": lambda size: _padded([], size, 1),
    "flat": lambda size: np.linspace(1, 0.7, size),
    "equal": np.ones,
    "one-just-above-equal": lambda size: np.append([1 + 1e-4, 1 + 1e-9], np.ones(size - 2)),
    "clustered": lambda size: _padded(np.repeat([1, 0.5], 14) - 1e-9 * np.arange(28), size, 0.2),
    "loosely-clustered": lambda size: _padded(1 - 2e-5 * np.arange(40), size, 0.5),
    "repeated": lambda size: _padded([3] + [2] * 19 + [1.5] * 5, size, 1.45),
    "graded": lambda size: _padded(np.geomspace(1, 1e-13, 32), size, 1e-14),
    "dominated": lambda size: _padded([1e7, 1e3], size, 1),
    "faint-flat-tail": lambda size: np.append([1, 0.5, 0.3], np.linspace(1e-9, 5e-10, size - 3)),
    "deficient": lambda size: _padded([1, 0.9, 0.1, 1e-3, 1e-3], size, 0),
    "zero": np.zeros,
}


def sparse_counts(rows, cols, density=0.1, dtype="float64", seed=0):
    """Small positive numbers, with columns of unequal fill and a few common factors."""
    rng = np.random.default_rng(seed)
    factors = rng.standard_normal((rows, 6)) @ rng.standard_normal((6, cols))
    rates = np.exp(0.3 * factors + 0.7 * rng.standard_normal(cols))
    counts = rng.poisson(rates * (density / rates.mean()))
    is_float = np.dtype(dtype).kind == "f"
    return scipy.sparse.csr_array((np.log1p(counts) if is_float else counts).astype(dtype))


def as_operator(A):
    """Known by its products alone."""
    return LinearOperator(A.shape, A.dot, A.T.dot, A.dot, A.dtype, A.T.dot)


def symmetric(*shape, seed=0):
    A = gaussian(*shape, shape[-1], seed=seed)
    return A + A.swapaxes(-1, -2)


def with_eigenvalues(values, seed=0):
    return rotated(np.diag(np.asarray(values, float)), seed)


def unaligned(X):
    memory = np.empty(X.nbytes + 1, np.uint8)[1:]
    copy = memory.view(X.dtype).reshape(X.shape)
    copy[...] = X
    return copy


def read_only(X):
    copy = X.copy()
    copy.flags.writeable = False
    return copy


def in_records(X):
    records = np.zeros(X.shape, [("flag", "u1"), ("value", X.dtype)])
    records["value"] = X
    return records["value"]


# Each gives an array equal to X, laid out another way.
LAYOUTS = {
    "fortran": np.asfortranarray,
    "read-only": read_only,
    "every-other-row": lambda X: np.repeat(X, 2, axis=0)[::2],
    "every-third-column": lambda X: np.repeat(X, 3, axis=1)[:, ::3],
    "reversed-rows": lambda X: X[::-1].copy()[::-1],
    "reversed-columns": lambda X: X[:, ::-1].copy()[:, ::-1],
    "reversed-fortran": lambda X: np.asfortranarray(X[::-1, ::-1])[::-1, ::-1],
    "unaligned": unaligned,
    "record-field": in_records,
    "byte-swapped": lambda X: X.astype(X.dtype.newbyteorder()),
}


def tridiagonal(diagonal, beside):
    return np.diag(np.asarray(diagonal, float)) + np.diag(beside, 1) + np.diag(beside, -1)


def wilkinson(n):
    """Its eigenvalues come in pairs that agree to many digits."""
    return tridiagonal(np.abs(np.arange(n) - (n - 1) / 2), np.ones(n - 1))


def glued_wilkinson(copies, glue):
    beside = np.tile([1.0] * 20 + [glue], copies)[:-1]
    return tridiagonal(np.tile(wilkinson(21).diagonal(), copies), beside)


def rotated(A, seed=0):
    """A dense matrix with the same eigenvalues."""
    Q = orthonormal(len(A), len(A), seed)
    B = Q @ A @ Q.T
    return np.tril(B) + np.tril(B, -1).T


def shuffled(A, seed=0):
    order = np.random.default_rng(seed).permutation(len(A))
    return A[np.ix_(order, order)]


def graded_definite(n, decades, factor=1, seed=0):
    """D B D, with B well conditioned and D falling by so many decades, in shuffled order."""
    scales = np.random.default_rng(seed).permutation(np.logspace(0, -decades, n)) * factor**0.5
    return with_eigenvalues(np.linspace(1, 10, n), seed) * np.outer(scales, scales)


def spiked(n, d, rank, seed=0, noise=0.5):
    """A matrix of that rank, with independent noise."""
    rng = np.random.default_rng(seed)
    directions = np.linalg.qr(rng.standard_normal((d, rank)))[0].T * np.sqrt(d)
    return rng.standard_normal((n, rank)) @ directions + noise * rng.standard_normal((n, d))
