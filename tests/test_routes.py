"""Every solver meets the same contract, on spectra that are hard for one or another."""

import functools

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from contract import RTOL, assert_pca_contract, assert_svd_contract, standardized
from matrices import LAYOUTS, SPECTRA, correlated, gaussian, sparse_counts, with_singular_values
from semiaxis.linalg import _iteration

pytestmark = [pytest.mark.usefixtures("backend"), pytest.mark.two_backends]

SOLVERS = ["auto", "full", "covariance_eigh", "arpack", "power"]
ITERATIVE = ["arpack", "power"]
SHAPES = {"tall": (330, 210), "wide": (211, 330)}


@functools.cache
def problem(spectrum, shape, dtype):
    X = with_singular_values(SPECTRA[spectrum](210), *SHAPES[shape]).astype(dtype)
    Z = standardized(X)
    return X, Z, scipy.linalg.svdvals(Z)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("spectrum", SPECTRA)
@pytest.mark.parametrize("solver", ["arpack", "covariance_eigh"])
@pytest.mark.parametrize("container", [np.asarray, scipy.sparse.csr_array], ids=["dense", "sparse"])
@pytest.mark.lengthy
def test_hard_spectra(container, solver, spectrum, shape, dtype):
    X, Z, truth = problem(spectrum, shape, dtype)
    for k in (1, 24):
        pca = sx.PCA(k, svd_solver=solver).fit(container(X))
        assert_svd_contract(pca.singular_values_, pca.components_, Z, truth)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("spectrum", SPECTRA)
@pytest.mark.lengthy
def test_block_power_on_hard_spectra(spectrum, dtype):
    X, Z, truth = problem(spectrum, "tall", dtype)
    pca = sx.PCA(24, svd_solver="power").fit(X)
    assert pca.solver_ == "power"
    assert_svd_contract(pca.singular_values_, pca.components_, Z, truth)


def test_block_power_on_a_cluster_larger_than_its_block():
    X = np.diag(np.append(1 + 1e-3 * np.linspace(1, 0, 30), np.linspace(0.5, 0, 120)))
    assert_pca_contract(sx.PCA(2, svd_solver="power").fit(X), X)


@pytest.mark.parametrize("solver", ["auto", "randomized"])
def test_gaussian_data_gives_the_full_svd(solver):
    X = gaussian(600, 100)
    pca = sx.PCA(10, svd_solver=solver)
    assert_array_equal(pca.fit_transform(X), pca.transform(X))
    assert_pca_contract(pca, X)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("shape", [(2, 1), (2, 2), (9, 3), (3, 9), (70, 50), (50, 70)])
def test_every_count_of_small_data(solver, shape):
    X = correlated(*shape)
    for k in {0, 1, min(shape) // 2, min(shape)}:
        for data in (X, scipy.sparse.csc_array(X)):
            pca = sx.PCA(k, svd_solver=solver).fit(data)
            assert pca.n_components_ == k
            assert_pca_contract(pca, X)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("share", [0.05, 0.5, 0.9, 1 - 1e-9])
@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.lengthy
def test_a_share_of_the_variance(solver, share, sparse):
    X, Z, truth = problem("decaying", "wide" if sparse else "tall", "float64")
    pca = sx.PCA(share, svd_solver=solver).fit(scipy.sparse.csr_array(X) if sparse else X)
    assert pca.n_components_ == 1 + np.count_nonzero(np.cumsum(truth**2) <= share * truth @ truth)
    assert_svd_contract(pca.singular_values_, pca.components_, Z, truth)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("sparse", [False, True])
def test_a_share_of_little_or_no_variance(solver, sparse):
    for spectrum, count in (("zero", 1), ("deficient", 5)):
        X = problem(spectrum, "tall", "float64")[0]
        pca = sx.PCA(1 - 1e-9, svd_solver=solver).fit(scipy.sparse.csr_array(X) if sparse else X)
        assert pca.n_components_ == count


@pytest.mark.parametrize("solver", ["auto", "arpack"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("sparse", [False, True])
def test_the_noise_variance_beside_a_column_of_timestamps(solver, dtype, sparse):
    X = correlated(700, 300, dtype)
    X[:, 7] = 1e9 * gaussian(700, seed=5)
    pca = sx.PCA(3, svd_solver=solver).fit(scipy.sparse.csr_array(X) if sparse else X)
    truth = scipy.linalg.svdvals(standardized(X))
    assert_pca_contract(pca, X)
    if dtype == "float64":
        assert_allclose(pca.noise_variance_, (truth[3:] ** 2).sum() / 699 / 297, rtol=0.02)


@pytest.mark.parametrize("shape", [(900, 170), (170, 900)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_lanczos_reads_any_layout(layout, shape):
    X = correlated(*shape, "float32")
    assert_pca_contract(sx.PCA(5, svd_solver="arpack").fit(LAYOUTS[layout](X)), X)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "longdouble"])
def test_lanczos_reads_any_dtype(dtype, order):
    values = np.abs(correlated(403, 171)) * 100
    for X in (values, values.T):
        X = np.asarray(X > 15 if dtype == "bool" else X, dtype, order=order)
        assert_pca_contract(sx.PCA(5, svd_solver="arpack", scale=True).fit(X), X)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(500, 150), (150, 500)])
@pytest.mark.parametrize(("center", "scale"), [(True, False), (True, True), (False, False)])
@pytest.mark.parametrize(
    ("dtype", "factor", "offset"),
    [
        ("float32", 1, 1e4),
        ("float64", 1, 1.7e9),
        ("float32", 1e20, 0),
        ("float32", 1e-25, 0),
        ("float64", 1e200, 0),
        ("float64", 1e-200, 0),
    ],
)
def test_lanczos_on_large_means_and_extreme_scales(
    order, shape, center, scale, dtype, factor, offset
):
    X = np.asarray(correlated(*shape) * factor + offset, dtype, order=order)
    X[:, 3] = X[0, 3]
    assert_pca_contract(sx.PCA(4, svd_solver="arpack", center=center, scale=scale).fit(X), X)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("shape", [(300, 140), (140, 500)])
@pytest.mark.parametrize("form", ["C", "F", "csr", "csc"])
@pytest.mark.parametrize("scale", [False, True])
def test_integer_weights_act_as_repeated_rows(solver, shape, form, scale):
    X = sparse_counts(*shape, 0.3).toarray()
    X[:, 2] += 1e6
    weights = np.arange(len(X)) % 4
    repeated = np.repeat(X, weights, axis=0)
    X[0] = 1e300  # It has no weight.
    data = np.asarray(X, order=form) if form in "CF" else scipy.sparse.coo_array(X).asformat(form)
    pca = sx.PCA(6, svd_solver=solver, scale=scale).fit(data, sample_weight=weights)
    assert_pca_contract(pca, repeated)
    plain = sx.PCA(6, scale=scale).fit(repeated)
    for name in ("explained_variance_", "explained_variance_ratio_", "noise_variance_", "mean_"):
        assert_allclose(getattr(pca, name), getattr(plain, name), rtol=1e-9)


@pytest.mark.parametrize("solver", ["auto", "arpack"])
@pytest.mark.parametrize("shape", [(200, 130), (130, 200)])
@pytest.mark.parametrize("total", [1e-90, 1, 1e90])
def test_weighted_variances_are_those_of_the_covariance(solver, shape, total):
    X, weights = correlated(*shape, "float32"), np.abs(gaussian(shape[0], seed=3))
    weights *= total / weights.sum()
    truth = np.linalg.eigvalsh(sx.covariance(X.astype(float), weights=weights))[::-1][:3]
    with np.errstate(over="ignore"):
        pca = sx.PCA(3, svd_solver=solver).fit(X, sample_weight=weights)
    assert_allclose(pca.explained_variance_, truth, rtol=1e-5)


@pytest.mark.parametrize("solver", ITERATIVE)
def test_too_few_iterations_raise_with_the_best_result(solver):
    X, _, truth = problem("flat", "tall", "float64")
    pca = sx.PCA(3, svd_solver=solver, max_iter=5)
    with pytest.raises(sx.ConvergenceError, match="did not converge in 5 iterations") as caught:
        pca.fit(X)
    assert not hasattr(pca, "components_")
    assert_allclose(caught.value.result.singular_values_, truth[:3], rtol=0.2)


@pytest.mark.parametrize("solver", ITERATIVE)
def test_a_tolerance_saves_iterations_and_is_met(solver):
    X, _, truth = problem("decaying", "tall", "float64")
    loose, exact = (sx.PCA(8, svd_solver=solver, tol=tol).fit(X) for tol in (1e-3, 0))
    assert loose.n_iter_ < exact.n_iter_
    assert_allclose(loose.singular_values_, truth[:8], rtol=1e-3)


def test_slow_convergence_switches_to_the_gram_matrix(monkeypatch):
    monkeypatch.setattr("semiaxis._tuning.NUMPY_COPYING", 0)  # It would not start at this size.
    easy = gaussian(2500, 1400) / np.arange(1, 1401)
    assert sx.PCA(2).fit(easy).solver_ == "lanczos"
    assert sx.PCA(2, max_iter=2).fit(easy).solver_ == "gram"
    assert sx.PCA(2).fit(gaussian(2500, 1400)).solver_ == "gram"


def test_a_floor_of_noise_in_a_gram_matrix_is_not_found_a_value_at_a_time(monkeypatch):
    X = with_singular_values(np.append([1, 0.5], np.geomspace(1e-4, 1e-5, 598)), 700, 600)
    runs, run = [], _iteration.Iteration._run
    monkeypatch.setattr(_iteration.Iteration, "_run", lambda *given: runs.append(run(*given)))
    assert_pca_contract(sx.PCA(12, svd_solver="covariance_eigh").fit(X), X)
    assert 1 <= len(runs) <= 2  # The second is on the data.


def test_the_route_is_named():
    X = problem("dominated", "tall", "float64")[0]
    sparse = scipy.sparse.csr_array(X)
    assert sx.PCA(4, svd_solver="randomized").fit(X).solver_ == "lanczos"
    assert sx.PCA(1, svd_solver="full").fit(X).solver_ == "refined_gram"
    assert sx.PCA(4, svd_solver="covariance_eigh").fit(sparse).solver_ == "deflated_gram"
    assert sx.PCA(4, svd_solver="covariance_eigh").fit(sparse.T).solver_ == "deflated_row_gram"
    assert sx.PCA(2).fit(sparse_counts(500, 20)).n_iter_ == 1


@given(
    seed=st.integers(0, 2**32 - 1),
    shape=st.tuples(st.integers(30, 260), st.integers(30, 260)),
    dtype=st.sampled_from(["float32", "float64"]),
    form=st.sampled_from(["C", "F", "csr", "csc"]),
    solver=st.sampled_from(["arpack", "arpack", "covariance_eigh"]),
    center=st.booleans(),
)
def test_random_spectra_with_clusters_and_drops(seed, shape, dtype, form, solver, center):
    rng = np.random.default_rng(seed)
    drops = rng.choice([0, 1e-11, 1e-5, 0.03, 0.5, 4], min(shape) - 1, p=rng.dirichlet([0.4] * 6))
    X = with_singular_values(np.exp(-np.cumsum(drops)), *shape, seed=seed)
    X = (X + rng.choice([0, 1, 1e3]) * X.std() * rng.standard_normal(shape[1])).astype(dtype)
    data = np.asarray(X, order=form) if form in "CF" else scipy.sparse.coo_array(X).asformat(form)
    pca = sx.PCA(int(rng.integers(1, 30)), svd_solver=solver, center=center).fit(data)
    assert_pca_contract(pca, X)
    assert pca.explained_variance_ratio_.sum() <= 1 + RTOL[X.dtype]
