"""The iterative and sparse routes on public matrices."""

import functools

import numpy as np
import pytest
import scipy.io
import scipy.linalg
import scipy.sparse

import semiaxis as sx
from contract import (
    assert_svd_contract,
    assert_top_pairs,
    assert_triplets,
    standardized,
    true_eigenvalues,
)
from matrices import as_operator

pytestmark = [pytest.mark.usefixtures("backend"), pytest.mark.two_backends, pytest.mark.lengthy]


def test_the_bidiagonal_matrices_of_stcollection(data_dir, subtests):
    with np.load(data_dir / "stcollection.npz") as arrays:
        names = [key[:-2] for key in arrays if key.startswith("B_") and key.endswith("/d")]
        bands = {name: (arrays[f"{name}/d"], arrays[f"{name}/e"]) for name in names}
    assert bands
    for name, (diagonal, above) in bands.items():
        n = len(diagonal)
        B = np.diag(diagonal) + np.diag(above[: n - 1], 1)
        truth, sparse = scipy.linalg.svdvals(B), scipy.sparse.csr_array(B)
        with subtests.test(name):
            for k in {1, min(n, 12), (n + 1) // 2, n}:
                for A in (B, sparse, as_operator(sparse)):
                    assert_triplets(sx.truncated_svd(A, k), B, k, "float64", truth)
                pca = sx.PCA(k, svd_solver="arpack", center=False).fit(B)
                assert_svd_contract(pca.singular_values_, pca.components_, B, truth)


@functools.cache
def log_counts(path):
    return scipy.sparse.csr_array(scipy.sparse.load_npz(path)).astype("float32").log1p()


@functools.lru_cache(maxsize=2)
def reference(path, scale):
    """The 50 largest values are within a factor of 20, so the Gram matrix resolves them."""
    Z = standardized(log_counts(path), scale=scale)
    return Z, np.sqrt(np.linalg.eigvalsh(Z @ Z.T)[:-51:-1])


@pytest.mark.parametrize(
    ("dtype", "form", "solver", "scale"),
    [
        ("float32", "csr", "auto", False),
        ("float64", "csr", "covariance_eigh", False),
        ("float32", "csr", "auto", True),
        ("float64", "csc", "arpack", True),
    ],
)
def test_single_cell_log_counts(data_dir, scale, dtype, form, solver):
    path = data_dir / "pbmc3k_counts.npz"
    Z, truth = reference(path, scale)
    pca = sx.PCA(50, svd_solver=solver, scale=scale)
    scores = pca.fit_transform(log_counts(path).astype(dtype).asformat(form))
    assert_svd_contract(pca.singular_values_, pca.components_, Z, truth)
    expected = Z @ pca.components_.T
    assert np.abs(scores - expected).max() <= 50 * np.finfo(dtype).eps * np.abs(expected).max()


@functools.cache
def stiffness(path):
    A = scipy.sparse.coo_array(scipy.io.mmread(path, spmatrix=False))
    return A, true_eigenvalues(A.toarray())


@pytest.mark.parametrize("k", [6, 100])
def test_a_stiffness_matrix(data_dir, k):
    A, truth = stiffness(data_dir / "bcsstk13.mtx")
    for matrix in (A, A.toarray(), as_operator(A.tocsr())):
        assert_top_pairs(A, sx.top_eigh(matrix, k), k, truth)
    assert_triplets(sx.truncated_svd(A, k), A.toarray(), k, "float64", truth[::-1])
