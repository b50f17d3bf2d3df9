"""Published and certified results, and real data."""

import functools
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import scipy.linalg
from numpy.testing import assert_allclose
from sklearn.datasets import load_digits

import semiaxis as sx
from contract import assert_pca_contract, assert_svd_contract, standardized

pytestmark = [pytest.mark.usefixtures("backend"), pytest.mark.two_backends, pytest.mark.lengthy]


def assert_rounds_to(values, printed):
    """Within one unit of the last digit that was published."""
    digit = [10.0 ** number.as_tuple().exponent for number in printed]
    assert (np.abs(values - np.array(printed, dtype=float)) <= digit).all()


@pytest.mark.parametrize("name", ["USArrests", "iris_scaled", "iris_unscaled", "wine", "penguins"])
def test_published_tables(data_dir, name):
    folder = data_dir / "tables"
    published = json.loads((folder / "published.json").read_text(), parse_float=Decimal)[name]
    table = pd.read_csv(folder / published["file"])[published["columns"]].dropna()
    pca = sx.PCA(scale=published["scale"]).fit(table)
    ours = {
        "sdev": np.sqrt(pca.explained_variance_),
        "variance": pca.explained_variance_,
        "ratio": pca.explained_variance_ratio_,
    }
    for quantity in ours.keys() & published.keys():
        assert_rounds_to(ours[quantity], published[quantity])
    for component, printed in zip(pca.components_, published.get("components", []), strict=False):
        assert_rounds_to(component * np.sign(component[0] * float(printed[0])), printed)
    assert_pca_contract(pca, table.to_numpy())


# Reading the decimal digits into float64 already moves the standard deviation by this much.
INPUT_LIMITS = {"NumAcc3": 3.5e-10, "NumAcc4": 5.6e-9, "Mavro": 1e-13, "Michelso": 2e-14}


@pytest.mark.parametrize(
    "name",
    ["NumAcc1", "NumAcc2", "NumAcc3", "NumAcc4", "Michelso", "Lew", "Lottery", "Mavro", "PiDigits"],
)
def test_nist_certified_mean_and_standard_deviation(data_dir, name):
    certified = json.loads((data_dir / "nist/certified.json").read_text())[name]
    X = np.loadtxt(data_dir / f"nist/{name}.dat", skiprows=certified["skiprows"], ndmin=2)
    moments, pca = sx.Moments().update(X[:2]).update(X[2:]), sx.PCA().fit(X)
    assert moments.count == certified["n"]
    assert_allclose([moments.mean[0], pca.mean_[0]], float(certified["mean"]), rtol=2e-15)
    variances = [sx.covariance(X)[0, 0], moments.covariance()[0, 0], pca.explained_variance_[0]]
    assert_allclose(np.sqrt(variances), float(certified["sd"]), rtol=INPUT_LIMITS.get(name, 5e-15))
    assert_allclose(np.sqrt(variances), standardized(X).std(ddof=1), rtol=3e-15)


def test_nist_longley_regression_through_principal_components(data_dir):
    path = data_dir / "nist/Longley.dat"
    table = np.loadtxt(path, skiprows=60)
    certified = np.loadtxt(path, skiprows=30, max_rows=7, usecols=1)
    y, X = table[:, 0], table[:, 1:]
    pca = sx.PCA(scale=True).fit(X)
    along_components = pca.transform(X).T @ (y - y.mean()) / pca.singular_values_**2
    slopes = along_components @ pca.components_ / pca.scale_
    assert_allclose([y.mean() - slopes @ pca.mean_, *slopes], certified, rtol=1e-10)
    assert_pca_contract(sx.PCA().fit(X), X)


@functools.cache
def images(path, key):
    X = np.load(path)[key]
    X = X.reshape(len(X), -1)
    Z = standardized(X)
    return X, Z, scipy.linalg.svdvals(Z)


@pytest.mark.parametrize(("file", "key"), [("mnist_test.npz", "X"), ("orl_faces.npz", "images")])
@pytest.mark.parametrize("dtype", ["uint8", "float32"])
@pytest.mark.parametrize("n_components", [50, None])
def test_images_meet_the_contract(data_dir, file, key, dtype, n_components):
    X, Z, truth = images(data_dir / file, key)
    pca = sx.PCA(n_components)
    scores = pca.fit_transform(X.astype(dtype))
    assert_svd_contract(pca.singular_values_, pca.components_, Z, truth)
    expected = Z @ pca.components_.T
    assert (
        np.abs(scores - expected).max() <= 50 * np.finfo(scores.dtype).eps * np.abs(expected).max()
    )


@pytest.mark.parametrize("scale", [False, True])
def test_digits_meet_the_contract(scale):
    X = load_digits().data
    assert_pca_contract(sx.PCA(scale=scale).fit(X), X)
