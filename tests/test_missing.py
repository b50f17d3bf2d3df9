"""Probabilistic PCA with missing entries, against the likelihood written out in full."""

import io

import numpy as np
import pandas as pd
import pytest
import scipy.optimize
import scipy.sparse
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from matrices import correlated, gaussian, spiked
from semiaxis._backend import kernels

pytestmark = pytest.mark.usefixtures("backend")
slow = pytest.mark.two_backends


def holed(X, share=0.2, seed=1):
    return np.where(np.random.default_rng(seed).random(X.shape) < share, np.nan, X)


def em(k=None, **options):
    return sx.PCA(k, missing="em", **options)


def conditioned(X, mean, covariance):
    """The conditional means, and the log-density of the seen entries of each row."""
    filled, densities = X.copy(), np.zeros(len(X))
    for i, seen in enumerate(~np.isnan(X)):
        part, offset = covariance[np.ix_(seen, seen)], (X[i] - mean)[seen]
        pull = np.linalg.solve(part, offset)
        filled[i, ~seen] = (mean + covariance[:, seen] @ pull)[~seen]
        densities[i] = -(offset @ pull + np.linalg.slogdet(2 * np.pi * part)[1]) / 2
    return filled, densities


@given(count=st.integers(1, 40), size=st.integers(0, 13))
def test_the_kernel_gives_the_moments_of_each_posterior(count, size):
    factors, lower = gaussian(count, size + 1, 5), np.tril_indices(size + 1)
    whole = factors @ factors.swapaxes(1, 2)
    systems = np.ascontiguousarray(whole[:, *lower])
    logs = kernels().posteriors(systems, size, 0.3, True, 2)
    ridged = whole[:, :-1, :-1] + 0.3 * np.eye(size)
    means = np.concatenate([np.linalg.solve(ridged, whole[:, :-1, -1:]), np.ones((count, 1, 1))], 1)
    moments = means * means.swapaxes(1, 2)
    moments[:, :-1, :-1] += 0.3 * np.linalg.inv(ridged)
    assert_allclose(systems, moments[:, *lower], atol=1e-11)
    assert_allclose(logs, np.linalg.slogdet(ridged)[1], atol=1e-11)


@slow
@pytest.mark.parametrize("k", [0, 1, 2, 3, 4])
@pytest.mark.parametrize("center", [True, False])
def test_no_nearby_model_is_more_likely(k, center):
    X = holed(spiked(40, 4, 2) + 1)
    pca = em(k, center=center).fit(X)
    values, vectors = np.linalg.eigh(pca.get_covariance() * 39 / 40)
    rank = min(k, 3)
    loadings = (vectors * np.sqrt(np.maximum(values - values[0], 0)))[:, 4 - rank :]
    patterns, groups = np.unique(~np.isnan(X), axis=0, return_inverse=True)

    def deviance(point):
        W, total = point[5:].reshape(4, rank), 0
        covariance = W @ W.T + np.exp(point[4]) * np.eye(4)
        for i, seen in enumerate(patterns):
            part, rows = (
                covariance[seen][:, seen],
                (X - point[:4] * center)[groups.ravel() == i][:, seen],
            )
            total += (rows.T * np.linalg.solve(part, rows.T)).sum()
            total += len(rows) * np.linalg.slogdet(part)[1]
        return total

    start = np.concatenate([pca.mean_, [np.log(values[0])], loadings.ravel()])
    better = scipy.optimize.minimize(deviance, start, options={"maxiter": 5})
    assert deviance(start) - better.fun < 1e-7
    assert (pca.solver_, pca.n_components_, pca.n_samples_) == ("em", k, 40)


@pytest.mark.parametrize("k", [0, 2, 5, 6])
@pytest.mark.parametrize("options", [{}, {"scale": True, "whiten": True}])
def test_imputing_scoring_and_projecting_condition_on_the_seen_entries(k, options):
    X = holed(correlated(60, 6) * [1, 2, 30, 1, 1, 0.1], 0.35)
    X[3] = np.nan
    pca = em(k, **options).fit(X)
    filled, densities = conditioned(X, pca.mean_, pca.get_covariance())
    assert_allclose(pca.impute(X), filled, atol=1e-9)
    assert_array_equal(pca.impute(X)[~np.isnan(X)], X[~np.isnan(X)])
    assert_allclose(pca.score_samples(X), densities, atol=1e-9)
    assert_allclose(pca.transform(X), pca.transform(filled), atol=1e-9)
    assert_array_equal(em(k, **options).fit_transform(X), pca.transform(X))


@slow
def test_complete_data_gives_the_plain_fit_and_one_gap_nearly_so():
    X = correlated(3000, 8)
    plain = sx.PCA(3).fit(X)
    assert_array_equal(em(3).fit(X).components_, plain.components_)
    X[0, 0] = np.nan
    pca = em(3).fit(X)
    for name in (
        "components_",
        "explained_variance_",
        "explained_variance_ratio_",
        "noise_variance_",
    ):
        assert_allclose(getattr(pca, name), getattr(plain, name), atol=2e-3)
    assert_allclose(pca.loadings(), plain.loadings(), atol=2e-3)


@slow
@pytest.mark.parametrize(
    ("shape", "k"),
    [((150, 20), 3), ((150, 20), 5), ((25, 200), 3), ((200, 12), None), ((150, 20), "auto")],
)
def test_a_low_rank_matrix_is_completed(shape, k):
    X = spiked(*shape, 3, noise=0) + 7
    pca = em(k).fit(holed(X, 0.15))
    assert_allclose(pca.impute(holed(X, 0.15)), X, atol=1e-6)
    assert_allclose(pca.explained_variance_[:3], sx.PCA(3).fit(X).explained_variance_, rtol=1e-6)
    assert pca.noise_variance_ < 1e-11


@slow
def test_gaps_that_depend_on_other_columns_leave_the_estimate_unbiased():
    X = gaussian(4000, 2) @ np.linalg.cholesky([[9, 4], [4, 3]]).T
    X[X[:, 0] > 0, 1] = np.nan
    pca = em().fit(X)
    assert_allclose(pca.explained_variance_, [11, 1], rtol=0.1)
    assert_allclose(pca.mean_, 0, atol=0.15)


@slow
@pytest.mark.parametrize(("unit", "offset"), [(1e150, 0), (1e-200, 0), (1, 1.7e9)])
@pytest.mark.parametrize("k", [2, None])
def test_units_and_offsets_change_nothing(unit, offset, k):
    X = holed(spiked(100, 6, 2))
    plain, moved = em(k).fit(X), em(k).fit(X * unit + offset)
    assert_allclose(moved.components_, plain.components_, atol=1e-4)
    assert_allclose(moved.singular_values_ / unit, plain.singular_values_, rtol=1e-5)
    assert_allclose((moved.impute(X * unit + offset) - offset) / unit, plain.impute(X), atol=1e-4)


@slow
@pytest.mark.parametrize("k", [3, None])
def test_a_column_in_a_huge_unit_does_not_drown_the_others(k):
    X = holed(np.column_stack([gaussian(300, seed=3), spiked(300, 7, 2)]))
    less, more = (em(k).fit(X * np.append(unit, np.ones(7))) for unit in (1e4, 1e9))
    assert_allclose(more.explained_variance_[1:], less.explained_variance_[1:], rtol=1e-4)
    assert_allclose(more.noise_variance_, less.noise_variance_, rtol=1e-4)


@slow
@pytest.mark.parametrize("scale", [False, True])
def test_weights_are_repeats_and_empty_rows_are_nothing(scale):
    X, weights = holed(spiked(60, 7, 2)), np.arange(60) % 3
    repeated = np.vstack([np.repeat(X, weights, axis=0), np.full((9, 7), np.nan)])
    first, second = (
        em(2, scale=scale).fit(X, sample_weight=weights),
        em(2, scale=scale).fit(repeated),
    )
    assert_allclose(first.get_covariance(), second.get_covariance(), atol=1e-5)
    if scale:
        assert_allclose(first.scale_, np.nanstd(repeated, axis=0, ddof=1))


@slow
@pytest.mark.parametrize("k", [1, None])
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("varying", [0, 3])
def test_constant_columns_stay_constant(k, scale, varying):
    X = holed(np.hstack([np.full((50, 3), 0.1), spiked(50, 3, 1)[:, :varying]]))
    pca = em(k, scale=scale).fit(X)
    assert_allclose(pca.impute(X)[:, :3], 0.1, rtol=1e-12)
    assert_allclose(pca.components_ @ pca.components_.T, np.eye(pca.n_components_), atol=1e-12)
    assert not pca.loadings()[:3].any()


@slow
@pytest.mark.parametrize(
    ("k", "rank"), [("auto", 3), ("elbow", 3), ("parallel", 3), ("mle", 3), ("auto", 0)]
)
def test_a_rule_is_not_misled_by_the_gaps(k, rank):
    assert em(k).fit(holed(spiked(400, 20, rank))).n_components_ == rank


@slow
@pytest.mark.parametrize("share", [0.5, 0.9, 0.97])
def test_a_share_keeps_the_fewest_that_exceed_it(share):
    X = holed(correlated(200, 8))
    pca = em(share).fit(X)
    fewer = em(pca.n_components_ - 1).fit(X)
    assert fewer.explained_variance_ratio_.sum() <= share < pca.explained_variance_ratio_.sum()


@slow
def test_every_way_to_write_a_gap_is_the_same(tmp_path):
    whole = np.rint(spiked(40, 5, 2) * 10)
    X = holed(whole)
    gaps, expected = np.isnan(X), em(2).fit(X)
    objects = np.where(gaps, None, whole)
    np.save(tmp_path / "gaps.npy", X)
    for form in (
        np.ma.array(np.where(gaps, 999, whole).astype(int), mask=gaps),
        objects.tolist(),
        pd.DataFrame(X).astype("Int64"),
        pd.DataFrame(np.where(gaps, pd.NA, whole)),
        scipy.sparse.csr_array(X),
        np.asfortranarray(X),
        np.load(tmp_path / "gaps.npy", mmap_mode="r"),
    ):
        pca = em(2).fit(form)
        assert_array_equal(pca.components_, expected.components_)
        assert_allclose(pca.impute(form), expected.impute(X))
        assert_allclose(pca.transform(form), expected.transform(X))
    single = em(2).fit(X.astype("float32"))
    assert single.components_.dtype == single.impute(X.astype("float32")).dtype == "float32"
    assert_array_equal(np.isnan(X), gaps)


@slow
def test_a_saved_model_still_takes_gaps_and_a_frame_keeps_its_labels():
    frame = pd.DataFrame(holed(spiked(30, 4, 1)), index=range(5, 35), columns=[*"abcd"])
    pca, file = em(1).set_output(transform="pandas").fit(frame), io.BytesIO()
    pca.save(file)
    filled = sx.load(io.BytesIO(file.getvalue())).impute(frame)
    pd.testing.assert_frame_equal(filled.where(frame.notna()), frame)
    assert_array_equal(filled, pca.impute(frame))


@slow
def test_what_cannot_be_fitted_is_named():
    X = holed(spiked(30, 4, 1))
    with pytest.raises(ValueError, match=r"no values: column 2 \('c'\)"):
        em(1).fit(pd.DataFrame(X, columns=[*"abcd"]).assign(c=np.nan))
    with pytest.raises(ValueError, match="infinity at row 30, column 0"):
        em(1).fit(np.vstack([X, [np.inf, 0, 0, 0]]))
    with pytest.raises(ValueError, match="at least 6 rows"):
        em(4).fit(X[:5])
    with pytest.raises(ValueError, match="at most 256 components"):
        em().fit(holed(gaussian(400, 300)))
    with pytest.raises(ValueError, match="missing must be one of raise, em"):
        sx.PCA(missing="drop").fit(X)
    with pytest.raises(ValueError, match="holds NaN"):
        sx.PCA(1).fit(np.eye(4)).transform(X)
    with pytest.raises(ValueError, match="has no noise"):
        em(1).fit(spiked(30, 4, 1, noise=0)).score(X)
    with pytest.raises(sx.ConvergenceError, match="EM did not converge") as caught:
        em(2, max_iter=3).fit(X)
    assert caught.value.result.n_iter_ == 3


@slow
@pytest.mark.parametrize(
    "model", [sx.PCA(2), sx.PCA(2, scale=True, whiten=True), sx.IncrementalPCA()]
)
def test_samples_follow_the_model(model):
    model.fit(correlated(100, 5) * [1, 10, 1, 0.1, 1] + 1e3)
    drawn, root = model.sample(40_000, 0), np.linalg.cholesky(model.get_covariance())
    white = np.linalg.solve(root, (drawn - model.mean_).T)
    assert_allclose(white @ white.T / 40_000, np.eye(5), atol=0.025)
    assert scipy.stats.kstest(white[0], "norm").pvalue > 1e-3
    assert_array_equal(model.sample(3, 7), model.sample(3, np.random.default_rng(7)))
    assert model.sample(0).shape == (0, 5)


def with_one_hot_columns(rows):
    X = np.hstack([correlated(rows, 8) * np.geomspace(0.1, 300, 8), np.eye(3)[np.arange(rows) % 3]])
    return X, holed(X, 0.15)


@pytest.mark.parametrize("blur", [0, 1e-12, 1e-8, 1e-4])
@pytest.mark.parametrize("k", [10, 11])
def test_a_nearly_flat_model_imputes_well(blur, k):
    X, gappy = with_one_hot_columns(150)
    thin = sx.PCA(k).fit(X + blur * gaussian(*X.shape))
    if blur > 1e-6:
        expected = conditioned(gappy, thin.mean_, thin.get_covariance())[0]
    else:
        expected = sx.PCA(10).fit(X).impute(gappy)
    assert_allclose((thin.impute(gappy) - expected) / X.std(axis=0), 0, atol=1e-3)


@slow
@pytest.mark.parametrize("k", [10, None])
@pytest.mark.parametrize("scale", [False, True])
def test_collinear_columns_leave_the_fitted_rows_likely(k, scale):
    X, gappy = with_one_hot_columns(150)
    pca = em(k, scale=scale).fit(gappy)
    assert pca.score(X) > sx.PCA(9, scale=scale).fit(X).score(X)
    assert (abs(pca.impute(gappy) - X) < 5 * X.std(axis=0)).all()


@slow
@pytest.mark.parametrize(
    ("shape", "k"), [((30, 10), None), ((50, 20), None), ((40, 12), 10), ((12, 40), None)]
)
@pytest.mark.parametrize("seed", range(3))
def test_a_likelihood_with_no_maximum_still_gives_a_model(shape, k, seed):
    X = spiked(*shape, 2, seed)
    pca = em(k).fit(holed(X, 0.25))
    assert pca.n_components_ == (k or min(shape[0] - 2, shape[1]))
    assert_allclose(pca.explained_variance_[:2], sx.PCA(2).fit(X).explained_variance_, rtol=0.5)
