"""Projections, distances and ellipsoids."""

import pickle
import sys
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from matrices import correlated, gaussian, orthonormal, spiked, three_columns
from semiaxis import PCA
from semiaxis.geometry import Ellipsoid, coordinates, mahalanobis, project

pytestmark = pytest.mark.usefixtures("backend")


@given(d=st.integers(2, 30), k=st.integers(1, 40), rank=st.integers(1, 30))
def test_any_basis_gives_the_projection_on_its_span(d, k, rank):
    span, X = orthonormal(d, min(d, k, rank)), gaussian(9, d, seed=1)
    basis = gaussian(k, span.shape[1], seed=2) @ span.T * np.geomspace(1e-90, 1e90, k)[:, None]
    assert_allclose(project(X, basis), X @ span @ span.T, atol=1e-9)
    assert_allclose(coordinates(X, basis) @ basis, X @ span @ span.T, atol=1e-9)


def test_a_basis_may_be_columns_one_vector_or_zero():
    X, span = gaussian(5, 4), orthonormal(4, 2)
    assert_allclose(project(scipy.sparse.csr_array(X), span), X @ span @ span.T)
    assert_allclose(project([3, 4], [2, 0]), [3, 0])
    assert not project(X, np.zeros(4)).any()
    assert project(X.astype("f"), span).dtype == "f"
    with pytest.raises(ValueError, match="length of X's rows, 4"):
        project(X, np.eye(3))


@given(n=st.integers(1, 300), d=st.integers(1, 30), power=st.sampled_from([0, -9, 9, 120]))
def test_distances_do_not_depend_on_a_columns_unit(n, d, power):
    X, mean, covariance = gaussian(n, d, seed=5), gaussian(d), np.cov(correlated(99, d).T)
    covariance = covariance.reshape(d, d)
    expected = np.sqrt(((X - mean).T * np.linalg.solve(covariance, (X - mean).T)).sum(axis=0))
    units = np.append(10.0**power, np.ones(d - 1))
    found = mahalanobis(X * units, mean * units, covariance * np.outer(units, units))
    assert_allclose(found, expected, rtol=1e-10)


def by_covariance(X):
    return Ellipsoid.from_covariance(X.mean(axis=0), np.cov(X.T).astype(X.dtype))


each_way = pytest.mark.parametrize("make", [Ellipsoid.fit, by_covariance])


@each_way
@pytest.mark.parametrize(("dtype", "step"), [("d", 1e-4), ("f", 0.2)])
@pytest.mark.parametrize("offset", [0, 1e3])
@pytest.mark.parametrize("shape", [(500, 5), (4, 30)])
def test_a_point_off_the_plane_is_infinitely_far(make, dtype, step, offset, shape):
    flat = spiked(*shape, 3, noise=0)
    X, normal = (flat + offset).astype(dtype), np.linalg.svd(flat)[2][-1]
    ellipsoid = make(X)
    expected = scipy.stats.multivariate_normal(flat.mean(0), np.cov(flat.T), allow_singular=True)
    assert_allclose(ellipsoid.logpdf(X), expected.logpdf(flat), rtol=1e-2 if dtype == "f" else 1e-9)
    assert (ellipsoid.logpdf((X + step * normal).astype(dtype)) == -np.inf).all()
    assert (ellipsoid.volume, np.count_nonzero(ellipsoid.semi_axes)) == (0, 3)
    assert_allclose(ellipsoid.radius**2, scipy.stats.chi2.ppf(0.95, 3))
    assert_allclose(np.linalg.det(ellipsoid.rotation), 1, rtol=1e-5)


@pytest.mark.parametrize("level", [0, 1e-30, 1.7e9])
def test_a_constant_feature_allows_only_its_own_value(level):
    points = [[3, level], [3, level * (1 + 1e-12) or 1e-30]]
    assert_allclose(mahalanobis(points, [0, level], [[9, 0], [0, 0]]), [1, np.inf])
    assert_array_equal(mahalanobis(points, [3, level], np.zeros((2, 2))), [0, np.inf])
    assert_array_equal(Ellipsoid.fit([[2, level], [4, level]]).contains(points), [True, False])


@pytest.mark.parametrize(
    ("X", "mean", "covariance", "message"),
    [
        ([[1, 2]], [0, 0], [[1, 0.5], [0, 1]], r"not symmetric: \[0, 1\]"),
        ([[1, 2]], [0, 0], [[1, 2], [2, 1]], "not positive semidefinite"),
        ([[1, 2]], [0, 0], [[0, 1], [1, 1]], "not positive semidefinite"),
        ([[1, 2]], [0, 0], [[1, 0], [0, -1]], "negative variance"),
        ([[1, 2]], [0, 0, 0], np.eye(2), "mean must be a vector of length 2"),
        ([[1, 2, 3]], [0, 0], np.eye(2), "2 features"),
        ([[1, np.nan]], [0, 0], np.eye(2), "NaN at row 0, column 1"),
        ([[1, 2]], [0, np.inf], np.eye(2), "mean holds infinity"),
    ],
)
def test_bad_input_is_named(X, mean, covariance, message):
    with pytest.raises(ValueError, match=message):
        mahalanobis(X, mean, covariance)


def test_the_worked_ellipse():
    ellipse = Ellipsoid.from_covariance([1, 2], [[9, 4], [4, 3]])
    assert round(ellipse.radius, 3) == 2.448
    assert_allclose(ellipse.semi_axes, ellipse.radius * np.sqrt([11, 1]))
    assert_allclose(ellipse.rotation, np.array([[2, -1], [1, 2]]) / 5**0.5)
    assert_allclose(ellipse.volume, np.pi * ellipse.semi_axes.prod())
    assert round(Ellipsoid.from_covariance(0, 1, 0.9545).radius, 3) == 2


@each_way
@pytest.mark.parametrize("d", [1, 2, 3, 7])
def test_an_ellipsoid_is_a_level_of_its_gaussian(make, d):
    X = correlated(20_000, d)
    ellipsoid = make(X)
    R, spreads = ellipsoid.rotation, ellipsoid.semi_axes / ellipsoid.radius
    assert_allclose(np.linalg.det(R), 1)
    assert_allclose(R * spreads**2 @ R.T, np.cov(X.T), atol=1e-12)
    along = scipy.stats.norm.logpdf((X[:50] - ellipsoid.center) @ R, scale=spreads)
    assert_allclose(ellipsoid.logpdf(X[:50]), along.sum(axis=1))
    assert_allclose(ellipsoid.contains(X).mean(), 0.95, atol=0.005)
    surface = ellipsoid.surface(9)
    assert_allclose(mahalanobis(surface, X.mean(axis=0), np.cov(X.T)), ellipsoid.radius)
    assert ellipsoid.contains(surface).all()
    assert not ellipsoid.contains(surface[0] + 1e-6 * (surface[0] - ellipsoid.center))
    box = np.random.default_rng(0).uniform(-1, 1, (50_000, d)) * ellipsoid.semi_axes
    share = ellipsoid.contains(box @ R.T + ellipsoid.center).mean()
    assert_allclose(ellipsoid.volume, share * (2 * ellipsoid.semi_axes).prod(), rtol=0.07)


@pytest.mark.two_backends
def test_regions_from_few_rows_have_their_coverage():
    tables, hits = gaussian(1000, 8, 3) * [3, 2, 1], []
    for X in tables:
        new = Ellipsoid.fit(X[1:], 0.9, region="prediction").contains(X[0])
        hits.append([new, Ellipsoid.fit(X, 0.9, region="mean").contains(np.zeros(3))])
    assert_allclose(np.mean(hits, axis=0), 0.9, atol=0.025)


def test_a_thin_or_far_ellipsoid_keeps_its_digits():
    Z, turn = three_columns(), orthonormal(3, 3)
    plain, units = Ellipsoid.fit(Z), np.array([1, 1e-9, 1e100])
    for X, factor in (Z + 1.7e9, 1), (Z * units, 1e91), (Z * [1, 1, 1e-9] @ turn, 1e-9):
        ellipsoid = Ellipsoid.fit(X)
        assert_allclose(ellipsoid.volume, plain.volume * factor, rtol=1e-5)
        assert_allclose(ellipsoid.semi_axes.prod(), plain.semi_axes.prod() * factor, rtol=1e-5)
        assert_allclose(ellipsoid.logpdf(X), plain.logpdf(Z) - np.log(factor), atol=1e-4)


def test_an_ellipsoid_keeps_its_names_through_a_pickle():
    frame = pd.DataFrame(three_columns(), columns=[*"xyz"])
    ellipsoid = Ellipsoid.fit(frame)
    copy = pickle.loads(pickle.dumps(ellipsoid))
    assert_array_equal(copy.logpdf(frame), ellipsoid.logpdf(frame))
    with pytest.raises(ValueError, match="same order"):
        copy.contains(frame[[*"zyx"]])


def test_a_confidence_is_a_probability_and_needs_scipy():
    with pytest.raises(ValueError, match=r"such as 0\.95; got 95"):
        Ellipsoid.fit(three_columns(), 95)
    with (
        mock.patch.dict(sys.modules, {"scipy.special": None}),
        pytest.raises(ImportError, match=r"semiaxis\[stats\]"),
    ):
        Ellipsoid.fit(three_columns())


def test_a_float32_covariance_keeps_its_axes_beside_a_large_mean():
    mean, covariance = np.full(2, 1.7e9), np.float32([[1, 0.9], [0.9, 1]])
    assert_allclose(mahalanobis(mean + np.array([3, -3]), mean, covariance), 180**0.5, rtol=1e-6)


def test_labelled_arguments_must_be_in_one_order():
    frame = pd.DataFrame(three_columns(), columns=[*"xyz"])
    mean, covariance, turned = frame.mean(), frame.cov(), frame[[*"zyx"]]
    assert_allclose(np.mean(mahalanobis(frame, mean, covariance) ** 2), 3 * 0.999)
    for call in (
        lambda: project(turned, frame[:2]),
        lambda: mahalanobis(turned, mean, covariance),
        lambda: mahalanobis(frame, turned.mean(), covariance),
        lambda: Ellipsoid.from_covariance(mean, covariance).contains(turned),
        lambda: Ellipsoid.fit(frame).logpdf(turned.iloc[0]),
    ):
        with pytest.raises(ValueError, match="same order"):
            call()


@pytest.mark.parametrize("function", [project, coordinates])
def test_a_projection_names_the_column_of_a_bad_value(function):
    with pytest.raises(ValueError, match="'depth'"):
        function(pd.DataFrame({"width": [1.0, 2], "depth": [3, np.nan]}), [[1, 1]])


@pytest.mark.parametrize("labels", [range(3), [2019, 2020, 2021]])
def test_labels_that_are_numbers_must_be_in_one_order(labels):
    frame = pd.DataFrame(three_columns(), columns=labels)
    mean, covariance, ellipsoid = frame.mean(), frame.cov(), Ellipsoid.fit(frame)
    expected = mahalanobis(frame.to_numpy(), mean.to_numpy(), covariance.to_numpy())
    assert_allclose(mahalanobis(frame, mean, pd.DataFrame(covariance.to_numpy())), expected)
    for call in ellipsoid.contains, lambda X: mahalanobis(X, mean, covariance):
        with pytest.raises(ValueError, match="same order"):
            call(frame.iloc[:, ::-1])


@pytest.mark.parametrize("count", [2, 3])
def test_a_table_of_loadings_has_its_vectors_in_columns(count):
    frame = pd.DataFrame(three_columns(), columns=[*"xyz"])
    pca = PCA(count).fit(frame)
    table, expected = pca.loadings("direction"), frame.to_numpy() @ pca.components_.T
    unnamed = PCA(count).fit(frame.to_numpy()).loadings("direction")
    for basis in table, table.to_pandas(), unnamed:
        assert_allclose(coordinates(frame, basis), expected, atol=1e-9)
    for basis in table, table.to_pandas():
        assert_allclose(coordinates(frame.to_numpy(), basis), expected, atol=1e-9)
        with pytest.raises(ValueError, match="same order"):
            project(frame[[*"zyx"]], basis)


@pytest.mark.two_backends
@pytest.mark.parametrize("entry", [1, 0.3])
def test_equal_entries_give_no_spurious_axis(entry):
    ellipsoid = Ellipsoid.from_covariance(np.zeros(500), np.full((500, 500), entry))
    assert np.count_nonzero(ellipsoid.semi_axes) == 1
