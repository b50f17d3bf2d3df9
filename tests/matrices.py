"""Seeded test matrices."""

import numpy as np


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


def symmetric(*shape, seed=0):
    A = gaussian(*shape, shape[-1], seed=seed)
    return A + A.swapaxes(-1, -2)


def with_eigenvalues(values, seed=0):
    Q = orthonormal(len(values), len(values), seed)
    A = (Q * values) @ Q.T
    return np.tril(A) + np.tril(A, -1).T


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
