"""The rules that choose a count, through PCA and through lowrank."""

import numpy as np
import pytest
import scipy.integrate
import scipy.sparse
from numpy.testing import assert_allclose

import semiaxis as sx
from matrices import gaussian, orthonormal, spiked, with_singular_values
from semiaxis.decomposition._rules import noise_median
from semiaxis.lowrank import approximate, denoise, optimal_rank
from semiaxis.monitoring import Monitor

pytestmark = [pytest.mark.two_backends, pytest.mark.usefixtures("backend")]
each_rule = pytest.mark.parametrize("rule", ["auto", "elbow", "parallel"])


def with_values(values, rows, cols):
    return orthonormal(rows, len(values)) * values @ orthonormal(cols, len(values), 1).T


@pytest.mark.parametrize("ratio", [1, 0.7, 0.1, 1e-3, 1e-6])
def test_the_median_of_the_noise_halves_its_density(ratio):
    low, high = (1 - ratio**0.5) ** 2, (1 + ratio**0.5) ** 2

    def density(x):
        return ((high - x) * (x - low)) ** 0.5 / (2 * np.pi * ratio * x)

    assert_allclose(scipy.integrate.quad(density, noise_median(ratio), high)[0], 0.5, rtol=1e-7)


def test_the_worked_thresholds_of_a_square_matrix():
    known = 4 / 3**0.5 * 50**0.5 * 0.3
    values = np.append(known * np.array([2, 1.0001, 0.9999]), np.ones(47))
    assert optimal_rank(with_values(values, 50, 50), noise=0.3) == 2
    assert optimal_rank(with_values(np.append([9, 2.859, 2.858], np.ones(47)), 50, 50)) == 2


@pytest.mark.parametrize("shape", [(200, 50), (50, 200)])
def test_the_thresholds_at_another_aspect_ratio(shape):
    known = (2 * 1.25 + 2 / (1.25 + (0.25**2 + 3.5 + 1) ** 0.5)) ** 0.5 * 200**0.5
    values = np.append(known * np.array([1.0001, 0.9999]), np.ones(48))
    assert optimal_rank(with_values(values, *shape), noise=1) == 1
    assert optimal_rank(with_values(np.append([1.84, 1.83], np.ones(48)), *shape)) == 1


@each_rule
@pytest.mark.parametrize("shape", [(400, 30), (60, 300), (150, 150)])
@pytest.mark.parametrize("noise", [0.5, 1e-9, 0])
def test_every_route_finds_the_planted_rank(rule, shape, noise):
    X = spiked(*shape, 4, noise=noise) + 3
    exact = sx.PCA(4).fit(X)
    for model, data in (
        (sx.PCA(rule), X),
        (sx.PCA(rule, svd_solver="arpack"), X),
        (sx.PCA(rule), scipy.sparse.csr_array(X)),
        (sx.IncrementalPCA(rule), np.array_split(X, 3)),
    ):
        model.fit(data)
        assert_allclose(model.singular_values_, exact.singular_values_, rtol=1e-10)
        assert_allclose(model.noise_variance_, exact.noise_variance_, rtol=0.02, atol=1e-27)
    assert optimal_rank(X, center=True, rule=rule) == 4


@each_rule
@pytest.mark.parametrize("power", [-200, 0, 55, 200])
@pytest.mark.parametrize("constants", [0, 3, 60])
def test_the_count_ignores_units_and_constant_columns(rule, power, constants):
    X = spiked(60, 10, 2)
    changed = np.hstack([X, np.full((60, constants), 0.1)]) * 10.0**power
    assert sx.PCA(rule).fit(changed).n_components_ == optimal_rank(X, center=True, rule=rule)


@each_rule
def test_weights_and_scaling_act_as_on_the_plain_rows(rule):
    X, weights = spiked(80, 20, 3) * np.geomspace(1, 1e6, 20), np.arange(80) % 4
    weighted = sx.PCA(rule, scale=True).fit(X.astype("float32"), sample_weight=weights)
    plain = sx.PCA(rule, scale=True).fit(np.repeat(X, weights, axis=0))
    assert plain.n_components_ >= 3
    assert_allclose(weighted.explained_variance_, plain.explained_variance_, rtol=2e-5)


@each_rule
def test_noise_seldom_gives_a_component(rule):
    shapes = [(100, 20), (40, 40), (20, 100)] * 50
    found = [optimal_rank(gaussian(*s, seed=i + 1), rule=rule) for i, s in enumerate(shapes)]
    assert np.count_nonzero(found) <= 5


@each_rule
@pytest.mark.parametrize("X", [gaussian(300, 20) + 5, np.full((30, 4), 5.0)], ids=["noise", "flat"])
def test_no_components_are_handled_downstream(rule, X):
    pca, (n, d) = sx.PCA(rule, whiten=True).fit(X), X.shape
    means = np.tile(X.mean(axis=0), (n, 1))
    assert pca.transform(X).shape == (n, 0)
    assert_allclose(pca.inverse_transform(pca.transform(X)), means)
    assert_allclose(pca.noise_variance_, X.var(axis=0, ddof=1).mean())
    assert pca.loadings().shape == pca.varimax().shape == (d, 0)
    assert "0 x 4" in repr(pca.summary())
    assert_allclose(pca.sample(5000, 0).std(), X.std(), rtol=0.02)
    assert_allclose(pca.impute(np.full((1, d), np.nan)), means[:1])
    monitor = Monitor(pca).fit(X)
    assert not monitor.t2(X).any()
    assert (monitor.predict(X) == 1).mean() > 0.97
    assert monitor.predict(X[:1] + 9) == -1
    assert_allclose(approximate(X, rule, center=True), means)
    assert_allclose(denoise(X, center=True, method="threshold"), means)


def test_the_elbow_is_where_the_scree_levels_off():
    variances = np.append([10, 7, 5], np.linspace(1, 0.5, 12))
    assert sx.PCA("elbow").fit(with_singular_values(variances**0.5, 900, 15)).n_components_ == 3
    assert sx.PCA("elbow").fit(np.outer([1, 2, 3, 5], [1, 2, 2])).n_components_ == 1


def test_parallel_analysis_agrees_with_shuffling_each_column():
    rng, X = np.random.default_rng(1), spiked(200, 12, 3, noise=2) * np.linspace(1, 2, 12)
    tables = [X, *(rng.permuted(X, axis=0) for _ in range(300))]
    found, *draws = (np.linalg.eigvalsh(np.cov(x.T))[::-1] for x in tables)
    expected = np.argmin(found > np.quantile(draws, 0.99, axis=0))
    assert sx.PCA("parallel").fit(X).n_components_ == expected > 0


def test_no_noise_means_the_numerical_rank():
    assert optimal_rank(spiked(40, 12, 9, noise=0), noise=0) == 9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"noise": -1}, "not negative"),
        ({"rule": "mle"}, "rule must be one of"),
        ({"rule": "elbow", "noise": 1}, "only rule='auto'"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(sx.ParameterError, match=message):
        optimal_rank(np.eye(3), **options)
