"""The ways to get a PCA that the overview compares. Each gives the singular values."""

import numpy as np
import scipy.linalg
from sklearn import decomposition

import semiaxis as sx

LARGEST_COVARIANCE = 2500


def by_semiaxis(X, k):
    return sx.PCA(k).fit(X).singular_values_


def by_lapack(X, k):
    """The Gram matrix of the shorter side, which is several times as quick as LAPACK's SVD."""
    centred = X - X.mean(axis=0, dtype=np.result_type(X.dtype, "float32"))
    is_tall, side = len(X) >= X.shape[1], min(X.shape)
    gram = centred.T @ centred if is_tall else centred @ centred.T
    if 8 * k < side:
        squares, vectors = scipy.linalg.eigh(gram, subset_by_index=(side - k, side - 1))
    else:
        squares, vectors = np.linalg.eigh(gram)
    if not is_tall:
        vectors = centred.T @ vectors[:, -k:]
    return np.sqrt(np.maximum(squares[::-1][:k], 0))


def by_scikit_learn(X, k):
    """With the quicker of its exact solvers. ARPACK's tolerance is the root of the contract's."""
    is_tall = X.shape[1] <= min(X.shape[0], LARGEST_COVARIANCE) and isinstance(X, np.ndarray)
    solver = "covariance_eigh" if is_tall else "arpack"
    tol = 3e-3 if X.dtype == "float32" else 1e-5
    return decomposition.PCA(k, svd_solver=solver, tol=tol).fit(X).singular_values_


CONTENDERS = {
    "native": by_semiaxis,
    "fallback": by_semiaxis,
    "lapack": by_lapack,
    "peer": by_scikit_learn,
}
