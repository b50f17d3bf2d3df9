"""The accuracy contract as assertions, against references that share no code with semiaxis."""

import numpy as np
import scipy.linalg
import scipy.sparse

RTOL = {np.dtype("float32"): 1e-5, np.dtype("float64"): 1e-10}


def result_dtype(X):
    return np.dtype("float32" if X.dtype.char in "ef" else "float64")


def dense(X):
    return X.toarray() if scipy.sparse.issparse(X) else np.asarray(X)


def standardized(X, center=True, scale=False):
    """In extended precision where there is any, and centred twice to remove the mean's rounding."""
    raw = dense(X).astype(np.longdouble)
    centred = raw - raw.mean(axis=0)
    centred -= centred.mean(axis=0)
    Z = centred if center else raw
    if scale:
        varies = raw.max(axis=0) > raw.min(axis=0)
        Z = Z / np.where(varies, np.sqrt((centred**2).sum(axis=0) / (len(raw) - 1)), 1)
    return Z.astype(np.float64)


def assert_orthonormal_rows(rows, tolerance):
    rows = rows.astype(np.float64)
    assert np.abs(rows @ rows.T - np.eye(len(rows))).max(initial=0) <= tolerance


def assert_oriented(rows):
    sizes = np.abs(rows)
    ties = sizes >= sizes.max(axis=-1, keepdims=True) * (1 - RTOL[rows.dtype])
    assert (np.take_along_axis(rows, ties.argmax(axis=-1)[..., None], -1) > 0).all()


def assert_svd_contract(values, directions, Z, truth=None):
    rtol, eps = RTOL[values.dtype], np.finfo(values.dtype).eps
    truth = scipy.linalg.svdvals(Z) if truth is None else truth
    kept = truth[: len(values)]
    assert (np.abs(values - kept) <= rtol * kept + 50 * eps * truth[0]).all()
    assert (np.diff(values) <= 0).all()
    assert_orthonormal_rows(directions, rtol)
    assert_oriented(directions)

    unit = truth[0] or 1
    V, Z = directions.T.astype(np.float64), Z / unit
    residuals = Z.T @ (Z @ V) - V * (values.astype(np.float64) / unit) ** 2
    assert np.linalg.norm(residuals, axis=0).max(initial=0) <= rtol


def assert_triplets(result, Z, k, dtype, truth=None):
    U, S, Vh = result
    assert (U.shape, S.shape, Vh.shape) == ((len(Z), k), (k,), (k, Z.shape[1]))
    assert U.dtype == S.dtype == Vh.dtype == dtype
    assert_svd_contract(S, Vh, Z, truth)
    assert_orthonormal_rows(U.T, RTOL[S.dtype])
    assert np.abs(Z @ Vh.T - U * S).max() <= RTOL[S.dtype] * S[0]
    assert np.abs(Z.T @ U - Vh.T * S).max() <= RTOL[S.dtype] * S[0]


def assert_top_pairs(A, result, k, truth=None):
    """The contract for singular values, with the norm in the place of the largest."""
    values, vectors = result
    assert values.dtype == vectors.dtype == result_dtype(A)
    assert (values.shape, vectors.shape) == ((k,), (A.shape[0], k))
    A, V = dense(A).astype(np.float64), vectors.astype(np.float64)
    truth = true_eigenvalues(A) if truth is None else truth
    rtol, eps, norm = RTOL[values.dtype], np.finfo(values.dtype).eps, np.abs(truth).max() or 1
    kept = np.sort(truth)[::-1][:k]
    assert (np.abs(values - kept) <= rtol * np.abs(kept) + 50 * eps * norm).all()
    assert (np.diff(values) <= 0).all()
    assert np.linalg.norm((A / norm) @ V - V * (values / np.float64(norm)), axis=0).max() <= rtol
    assert_orthonormal_rows(vectors.T, rtol)
    assert_oriented(vectors.T)


def assert_pca_contract(pca, X):
    fitted = (pca.components_, pca.singular_values_, pca.explained_variance_, pca.mean_)
    assert {array.dtype for array in fitted} == {result_dtype(X)}
    Z = standardized(X, pca.center, pca.scale)
    assert_svd_contract(pca.singular_values_, pca.components_, Z)


def true_eigenvalues(A):
    """Not from eigvalsh, which is wrong on some graded matrices with a zero diagonal."""
    return np.linalg.eigh(A.astype(np.float64)).eigenvalues


def eigh_errors(A, values, vectors, truth=None):
    """The worst residual over the norm, and loss of orthogonality, in units of n * eps."""
    unit = A.shape[-1] * np.finfo(values.dtype).eps
    A, V = A.astype(np.float64), vectors.astype(np.float64)
    truth = true_eigenvalues(A) if truth is None else truth
    norm = np.abs(truth).max(axis=-1)[..., None, None]
    norm[norm == 0] = 1
    residual = np.linalg.norm((A / norm) @ V - V * (values[..., None, :] / norm), axis=-2).max()
    overlap = np.abs(V.swapaxes(-1, -2) @ V - np.eye(V.shape[-1])).max()
    return residual / unit, overlap / unit


def assert_eigenvalues(A, values, first=0, truth=None):
    truth = true_eigenvalues(A) if truth is None else truth
    allowed = 10 * A.shape[-1] * np.finfo(values.dtype).eps * np.abs(truth).max(-1, keepdims=True)
    assert values.dtype == result_dtype(A)
    assert (np.abs(values - truth[..., first : first + values.shape[-1]]) <= allowed).all()
    assert (values[..., 1:] >= values[..., :-1]).all()


def assert_eigh_contract(A, result, first=0, truth=None):
    values, vectors = result
    truth = true_eigenvalues(A) if truth is None else truth
    assert vectors.dtype == result_dtype(A)
    assert vectors.shape == (*A.shape[:-1], values.shape[-1])
    assert_eigenvalues(A, values, first, truth)
    residual, overlap = eigh_errors(A, values, vectors, truth)
    assert residual <= 10
    assert overlap <= 10
    assert_oriented(vectors.swapaxes(-1, -2))
