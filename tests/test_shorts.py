"""16-bit products add only independent noise, and are used only where that keeps the contract."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import hadamard

import semiaxis as sx
from contract import assert_pca_contract
from matrices import LAYOUTS
from semiaxis._inputs import BY_CONTRACT
from semiaxis.linalg import _gram_route
from semiaxis.linalg._request import Request
from semiaxis.linalg._shorts import measure_in_shorts


@pytest.fixture
def x86_backend(native_backend):
    if native_backend == "neon":
        pytest.skip("16-bit products are no quicker there")
    return native_backend


def factor(rng, rows):
    return rng.standard_normal((rows, 1), dtype="f4")


# Each has a strong first direction, which is what admits 16-bit products.
KINDS = {
    "smooth": lambda rng, noise: factor(rng, len(noise)) + noise,
    "two-valued": lambda rng, noise: np.sign(factor(rng, len(noise)) + noise) * 0.1 + 7,
    "few-valued": lambda rng, noise: np.round(factor(rng, len(noise)) + noise) / 3,
    "sparse-like": lambda rng, noise: np.maximum(factor(rng, len(noise)) + noise / 2 - 1, 0),
    "heavy-tailed": lambda rng, noise: factor(rng, len(noise)) * 3 + noise**3,
    "sorted": lambda rng, noise: np.sort(factor(rng, len(noise)), axis=0) + noise,
    "nearly collinear": lambda rng, noise: factor(rng, len(noise)) + noise / 8,
    "collinear": lambda rng, noise: factor(rng, len(noise)) + noise * 1e-5,
    "repeated rows": lambda rng, noise: np.tile(
        factor(rng, 512) + noise[:512], (len(noise) // 512, 1)
    ),
    "mixed units": lambda rng, noise: (factor(rng, len(noise)) + noise) * np.logspace(0, -6, 130),
}


def make(kind, rows):
    rng = np.random.default_rng(0)
    return KINDS[kind](rng, rng.standard_normal((rows, 130), dtype="f4")).astype("f4")


def errors_over_deviations(X, first_row=0):
    scatter, grain = measure_in_shorts(X, first_row)
    centred = X.astype(float) - X.mean(axis=0, dtype=float)
    truth, powers = centred.T @ centred, scatter.powers
    squares = truth.diagonal()
    variances = np.outer(grain, squares) + np.outer(squares, grain) + np.diag(2 * grain * squares)
    deviations = np.sqrt(variances) + scatter.rounding * np.sqrt(np.outer(squares, squares))
    assert (
        np.abs(scatter.mean - X.mean(axis=0, dtype=float))
        <= 6 * np.sqrt(grain / len(X)) + 1e-15 * np.abs(scatter.mean)
    ).all()
    errors = np.ldexp(scatter.products, powers[:, None] + powers) - truth
    return errors / np.maximum(deviations, 1e-300)


@pytest.mark.parametrize("kind", KINDS)
def test_the_noise_has_the_stated_size_and_no_pattern(x86_backend, kind):
    X = make(kind, 2048)
    errors = errors_over_deviations(X)
    assert 0.1 < errors.std() < 1.25
    assert np.abs(errors).max() < 6
    other = errors_over_deviations(X, first_row=len(X))
    assert abs(np.corrcoef(errors.ravel(), other.ravel())[0, 1]) < 0.4


@given(
    rows=st.integers(1, 1100),
    features=st.sampled_from([1, 7, 16, 49, 130, 530]),
    unit=st.sampled_from([1, 1e-25, 1e20]),
    pattern=st.sampled_from(["gaussian", "signs", "spikes", "constant"]),
    layout=st.sampled_from(list(LAYOUTS)),
)
def test_no_shape_or_magnitude_overflows(x86_backend, rows, features, unit, pattern, layout):
    noise = np.random.default_rng(rows).standard_normal((rows, features))
    signs = np.sign(noise[:, :1]) * np.ones(
        features
    )  # Every product in a run is then at its limit.
    X = {"gaussian": noise, "signs": signs, "spikes": noise**9, "constant": noise * 0 + 3}[pattern]
    assert np.abs(errors_over_deviations(LAYOUTS[layout]((X * unit).astype("f4")))).max() < 7


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_bad_value_is_still_named(x86_backend, value):
    X = make("smooth", 16_384)
    X[9001, 129] = value
    assert measure_in_shorts(X) is None
    for estimator in (sx.PCA, sx.IncrementalPCA):
        with pytest.raises(ValueError, match="row 9001, column 129"):
            estimator(2).fit(X)


def test_the_thread_count_changes_no_bit(x86_backend):
    X = np.tile(make("smooth", 3000), 5)
    with sx.config(threads=1):
        alone = measure_in_shorts(X)[0].products
    with sx.config(threads=3):
        assert_array_equal(measure_in_shorts(X)[0].products, alone)


@pytest.mark.two_backends
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.lengthy
def test_a_fit_keeps_the_contract(backend, monkeypatch, kind, scale):
    X, tried, original = make(kind, 16_384), [], _gram_route._noisy_gram
    monkeypatch.setattr(_gram_route, "_noisy_gram", lambda x: tried.append(y := original(x)) or y)
    assert_pca_contract(sx.PCA(scale=scale).fit(X), X)
    if kind in ("smooth", "two-valued", "few-valued", "sorted", "repeated rows"):
        assert (tried[0] is None) == (backend in ("numpy", "neon"))


@pytest.mark.two_backends
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.lengthy
def test_a_stream_keeps_the_contract(backend, kind):
    X = make(kind, 16_384)
    model = sx.IncrementalPCA().fit(np.split(X, 4))
    assert_pca_contract(model, X)
    if kind in ("smooth", "two-valued", "few-valued", "repeated rows"):
        assert (model._stream.grain is None) == (backend in ("numpy", "neon"))
    model = pickle.loads(pickle.dumps(model)).set_params(scale=True).partial_fit(X[:1])
    assert_pca_contract(model, np.vstack([X, X[:1]]))


@pytest.mark.two_backends
def test_equal_singular_values_need_many_rows(backend):
    X = np.linalg.qr(np.random.default_rng(0).standard_normal((16_384, 130)))[0].astype("f4")
    assert_pca_contract(sx.PCA().fit(X), X)
    assert sx.IncrementalPCA().fit(X)._stream.grain is None


def test_scaling_is_refused_if_it_would_magnify_the_noise(x86_backend):
    early = make("smooth", 8192)
    late = np.random.default_rng(1).standard_normal((8192, 130), dtype="f4") * 1e3
    late[:, 0] = 0
    model = sx.IncrementalPCA().fit(np.split(early, 2)).partial_fit(late)
    with pytest.raises(sx.ParameterError, match="scale=True from the first batch"):
        model.set_params(scale=True).partial_fit(late)
    assert model.n_samples_seen_ == 16_384
    model.fit([*np.split(early, 2), late])
    assert_pca_contract(model, np.vstack([early, late]))
    assert_allclose(model.scale_[0], np.vstack([early, late])[:, 0].std(ddof=1), rtol=1e-6)


@pytest.mark.two_backends
@pytest.mark.parametrize("level", [3e-3, 1e-3, 3e-4, 1e-5])
def test_the_noise_does_not_pass_for_variance(backend, level):
    rng = np.random.default_rng(0)
    X = (factor(rng, 32_768) + level * rng.standard_normal((32_768, 130))).astype("f4")
    assert_allclose(sx.PCA(1).fit(X).noise_variance_, level**2, rtol=0.01)


def test_scaling_without_centring_magnifies_no_noise(x86_backend):
    X = make("smooth", 16_384)
    X[:, 0] = 1000 + X[:, 0] / 100
    X[[1001, 1003, 1005], 0] = [20, 250, 400]
    for estimator in (sx.PCA, sx.IncrementalPCA):
        model = estimator(2, center=False, scale=True).fit(X)
        assert_pca_contract(model, X)
        assert_allclose(model.scale_, X.std(axis=0, ddof=1, dtype=float), rtol=1e-6)
    model = sx.IncrementalPCA(center=False).fit(make("smooth", 16_384))
    with pytest.raises(sx.ParameterError, match="from the first batch"):
        model.set_params(scale=True).partial_fit(make("smooth", 9))


def test_batches_that_share_some_columns_round_them_independently(x86_backend):
    X = make("smooth", 2048)
    other = np.hstack([X[:, :100], -X[:, 100:]])
    errors = [errors_over_deviations(x)[:100, :100].ravel() for x in (X, other)]
    assert abs(np.corrcoef(*errors)[0, 1]) < 0.4


def midway_between_steps(rng, rows):
    """These round with the largest variance. Each block's peak of 1 sets its step."""
    X = np.sign(rng.standard_normal((rows, 130))) * 2000.5 / 32765
    X[::128] = np.sign(X[::128])
    return X


EQUAL_SPECTRA = {
    "midway": midway_between_steps,
    "square waves": lambda rng, rows: np.resize(hadamard(256)[:, 1:131], (rows, 130)),
    "sines": lambda rng, rows: np.sin(np.outer(range(rows), range(1, 131)) * np.pi / 512),
}


@pytest.mark.two_backends
@pytest.mark.parametrize("kind", EQUAL_SPECTRA)
def test_the_fewest_rows_that_pass_the_test_keep_the_contract(x86_backend, monkeypatch, kind):
    monkeypatch.setattr(_gram_route, "shorts_look_promising", lambda *_: True)
    rng = np.random.default_rng(0)
    X = EQUAL_SPECTRA[kind](rng, 30_000)
    X = (X + X.std() * factor(rng, len(X))).astype("f4")
    heads = (X[:rows] for rows in np.geomspace(600, len(X), 20).astype(int))
    X = next(x for x in heads if _gram_route._noisy_gram(Request(x, 65, True, BY_CONTRACT)))
    assert len(X) > 600
    assert_pca_contract(sx.PCA(65, svd_solver="covariance_eigh").fit(X), X)
