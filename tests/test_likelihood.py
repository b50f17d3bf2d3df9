"""The probabilistic model: its covariance, its density, and the most likely count."""

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal
from sklearn import decomposition

import semiaxis as sx
from contract import standardized
from matrices import correlated, gaussian, sparse_counts, with_singular_values

pytestmark = [pytest.mark.usefixtures("backend"), pytest.mark.two_backends]


def model_covariance(X, count, scale):
    units = X.std(axis=0, ddof=1) if scale else np.ones(X.shape[1])
    values, vectors = np.linalg.eigh(np.cov(X / units, rowvar=False))
    left_out = len(values) - count
    values[:left_out] = values[:left_out].sum() / max(left_out, 1)
    return (vectors * values) @ vectors.T * np.outer(units, units)


@pytest.mark.parametrize("kind", [sx.PCA, sx.IncrementalPCA])
@pytest.mark.parametrize(
    ("shape", "count"), [((90, 7), 0), ((90, 7), 3), ((90, 7), 7), ((9, 40), 4)]
)
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("whiten", [False, True, "zca"])
def test_against_a_dense_gaussian(kind, shape, count, scale, whiten):
    X = correlated(*shape) * np.linspace(1, 9, shape[1])
    model, truth = kind(count, scale=scale, whiten=whiten).fit(X), model_covariance(X, count, scale)
    covariance, new = model.get_covariance(), X[:5] + gaussian(5, shape[1])
    assert_allclose(covariance, truth, rtol=0, atol=1e-12)
    assert_array_equal(covariance, covariance.T)
    assert_allclose(model.get_precision() @ truth, np.eye(shape[1]), atol=1e-11)
    densities = multivariate_normal(X.mean(axis=0), truth).logpdf(new)
    assert_allclose(model.score_samples(new), densities, rtol=1e-11)
    assert_allclose(model.score(new), densities.mean(), rtol=1e-11)
    assert_allclose(model.score(new, sample_weight=[0, 1, 3, 0, 0]), densities[[1, 2, 2, 2]].mean())


@pytest.mark.parametrize(("dtype", "power"), [("f4", 70), ("f4", -90), ("f8", 700), ("f8", -700)])
@pytest.mark.parametrize("scale", [False, True])
def test_a_change_of_unit_only_shifts_the_likelihood(dtype, power, scale):
    X = correlated(90, 7, dtype)
    far = np.ldexp(X, power)
    ours, plain = (sx.PCA(3, scale=scale).fit(data).score_samples(data) for data in (far, X))
    assert ours.dtype == dtype
    assert_allclose(ours, plain - 7 * power * np.log(2), rtol=20 * np.finfo(dtype).eps)


def test_faint_noise_is_not_lost():
    X = with_singular_values([1, 1] + [1e-9] * 4, 500, 6)
    left = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[0]
    volume = 3 * np.log(2 * np.pi / 499) + 4 * np.log(1e-9)
    truth = -499 / 2 * (left**2).sum(axis=1) - volume
    assert_allclose(sx.PCA(2).fit(X).score_samples(X), truth, rtol=1e-6)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("shape", "count"), [((60, 5), None), ((60, 5), 3), ((4, 30), None)])
def test_a_model_in_a_plane(dtype, shape, count):
    X = (gaussian(shape[0], 3) @ gaussian(3, shape[1], seed=1) + 10).astype(dtype)
    model, wide = sx.PCA(count).fit(X), X.astype("float64")
    covariance = np.cov(wide, rowvar=False)
    precision, values = np.linalg.pinv(covariance, 1e-9), np.linalg.eigvalsh(covariance)[-3:]
    centred = wide - wide.mean(axis=0)
    truth = -(((centred @ precision) * centred).sum(axis=1) + np.log(2 * np.pi * values).sum()) / 2
    assert_allclose(model.score_samples(X), truth, rtol=1e-4)
    assert_allclose(model.get_precision(), precision, atol=1e-4 * precision.max())
    assert (model.score_samples(X + gaussian(*shape, seed=2).astype(dtype)) == -np.inf).all()


def test_constant_data_is_a_point():
    model = sx.PCA().fit(np.ones((5, 3)))
    assert list(model.score_samples([[1, 1, 1], [1, 1, 2]])) == [0, -np.inf]
    assert not model.get_covariance().any()


def test_sparse_rows():
    X = sparse_counts(200, 30)
    model = sx.PCA(4, scale=True).fit(X)
    for form in scipy.sparse.csr_array, scipy.sparse.csc_array:
        assert_array_equal(model.score_samples(form(X)), model.score_samples(X.toarray()))


def test_no_square_matrix_is_formed_for_a_score():
    X = gaussian(5, 200_000)
    model = sx.PCA(2).fit(X)
    volume = np.log(2 * np.pi * np.r_[model.explained_variance_, [model.noise_variance_] * 199_998])
    assert_allclose(model.score(X), -(200_000 * 4 / 5 + volume.sum()) / 2, rtol=1e-10)


@given(
    features=st.integers(2, 25),
    extra_rows=st.integers(2, 300),
    rank=st.integers(0, 12),
    noise=st.sampled_from([0.01, 0.5, 2]),
    seed=st.integers(0, 999),
)
def test_the_most_likely_count_is_scikit_learns_in_any_unit(
    features, extra_rows, rank, noise, seed
):
    rng, rows = np.random.default_rng(seed), features + extra_rows
    X = rng.standard_normal((rows, rank)) @ rng.standard_normal((rank, features))
    X += noise * rng.standard_normal(X.shape)
    theirs = decomposition.PCA("mle", svd_solver="full").fit(X)
    for model in sx.PCA("mle").fit(X * 1e-9), sx.IncrementalPCA("mle").fit(X * 1e-9):
        assert model.n_components_ == theirs.n_components_
        assert_allclose(model.noise_variance_ * 1e18, theirs.noise_variance_, rtol=1e-8)


@pytest.mark.parametrize("solver", ["auto", "arpack", "power"])
def test_the_most_likely_count_with_ties_and_null_values(solver):
    def count(X):
        return sx.PCA("mle", svd_solver=solver).fit(X).n_components_

    assert count(with_singular_values([5, 5, 1, 1, 1, 1], 400, 6)) == 2
    assert count(with_singular_values([5, 4, 3], 400, 6) + 1e6) == 3
    assert (count(np.ones((9, 3))), count(gaussian(9, 1))) == (0, 1)


@pytest.mark.parametrize("kind", [sx.PCA, sx.IncrementalPCA])
def test_the_most_likely_count_of_square_data(kind):
    assert kind("mle").fit(gaussian(20, 20) * np.r_[[10] * 3, [1] * 17]).n_components_ == 3


@pytest.mark.parametrize("kind", [sx.PCA, sx.IncrementalPCA])
@pytest.mark.parametrize("rows", [1000, 100_000])
@pytest.mark.parametrize("count", [2, 3, 4])
@pytest.mark.parametrize(
    ("dtype", "units", "offset"),
    [
        ("f4", [1e4, 30, 2, 1], 1.7e9),
        ("f8", [1e12, 30, 2, 1], 1.7e18),
        ("f4", [1e5, 1, 0.01, 0.003], 0),
    ],
)
def test_a_column_in_another_unit_hides_none_of_the_others(kind, rows, count, dtype, units, offset):
    X = (gaussian(rows, 4) * units + [offset, 0, 0, 0]).astype(dtype)
    model, Z = kind(count, whiten=True).fit(X), standardized(X)
    variances = np.linalg.svd(Z, compute_uv=False) ** 2 / (rows - 1)
    variances[count:] = variances[count:].sum() / max(4 - count, 1)
    truth = -(4 * (1 - 1 / rows) + np.log(2 * np.pi * variances).sum()) / 2
    assert_allclose(model.score(X), truth, rtol=1e-4)
    assert_allclose(model.transform(X).std(axis=0, ddof=1, dtype="f8"), 1, rtol=1e-3)


@pytest.mark.parametrize("unit", [1e3, 1e4, 1e5])
def test_a_float32_precision_keeps_the_digits_of_a_column_in_a_large_unit(unit):
    X = gaussian(2000, 6) * [unit, 1, 1, 1, 1, 1]
    single, double = (sx.PCA(2).fit(X.astype(dtype)).get_precision() for dtype in "fd")
    assert_allclose(single.diagonal(), double.diagonal(), rtol=1e-2)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("count", [1, 5, 24, 101])
def test_the_covariance_and_the_precision_are_exactly_symmetric(dtype, count):
    pca = sx.PCA(count).fit(gaussian(500, 203).astype(dtype))
    covariance, precision = pca.get_covariance(), pca.get_precision()
    for matrix in covariance, precision:
        assert (matrix == matrix.T).all()
    assert_allclose(covariance @ precision, np.eye(203), atol=1e-5 if dtype == "float32" else 1e-13)


@pytest.mark.parametrize("value", [-1.0, np.nan, np.inf])
@pytest.mark.parametrize("name", ["explained_variance_", "noise_variance_", "scale_"])
def test_an_edit_to_an_impossible_spread_is_named(name, value):
    X = gaussian(100, 4)
    pca = sx.PCA(2, scale=True).fit(X)
    setattr(pca, name, getattr(pca, name) * value)
    with pytest.raises(ValueError, match=f"{name} must be finite and not negative"):
        pca.score_samples(X)


@pytest.mark.parametrize("features", [10, 100])
@pytest.mark.parametrize("strong", [1, 3])
def test_a_long_run_of_ties_is_noise(features, strong):
    axes = np.diag(np.where(np.arange(features) < strong, 9.0, 1))
    assert sx.PCA("mle").fit(np.vstack([axes, -axes] * 10)).n_components_ == strong
