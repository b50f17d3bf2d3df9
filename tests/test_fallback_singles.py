"""The NumPy backend multiplies in float32 only where the errors of many blocks average out."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import semiaxis as sx
from contract import assert_pca_contract
from matrices import gaussian
from semiaxis.linalg._scatter import measure

ROWS, COLUMNS = 2**15 + 37, 66
COARSER_THAN_DOUBLE = 1e-9


@pytest.fixture(autouse=True)
def numpy_backend():
    with sx.config(backend="numpy"):
        yield


def with_a_burst(X):
    X[:1000, 0] *= 1000
    return X


# Sums of equal terms drift the most.
EVEN = {
    "smooth": lambda X: X * np.linspace(1, 3, COLUMNS) + 1000,
    "two-valued": lambda X: np.sign(X + X[:, :1]) * 0.1 + 7,
    "long runs": lambda X: np.repeat(np.sign(X[:100]), 700, axis=0)[:ROWS] / 3,
    "equal blocks": lambda X: np.resize(np.sign(X[:2048]) / 3, X.shape),
    "equal columns": lambda X: np.sign(X[:, np.arange(COLUMNS) // 11]) / 3,
    "constant columns": lambda X: X * (np.arange(COLUMNS) > 3) + np.arange(COLUMNS) / 3,
    "by columns": np.asfortranarray,
}
UNSUITED = {
    "a burst": with_a_burst,
    "few rows": lambda X: X[:5000],
    "few columns": lambda X: np.tile(X[:, :2], (40, 1)),
    "huge": lambda X: X * 1e17,
    "tiny": lambda X: X * 1e-25,
    "one tiny column": lambda X: X * np.append(1e-25, np.ones(COLUMNS - 1)),
}


@pytest.mark.parametrize("kind", EVEN | UNSUITED)
def test_the_sums_are_within_their_stated_rounding(kind):
    X = (EVEN | UNSUITED)[kind](gaussian(ROWS, COLUMNS)).astype("f4")
    scatter = measure(X, cross=True, single=True)
    assert (scatter.rounding > COARSER_THAN_DOUBLE) == (kind in EVEN)
    centred = X - X.mean(axis=0, dtype=float)
    lengths = np.linalg.norm(centred, axis=0)
    errors = np.abs(scatter.products - centred.T @ centred)
    assert (errors <= (scatter.rounding + 1e-12) * np.outer(lengths, lengths)).all()
    assert_allclose(scatter.mean, X.mean(axis=0, dtype=float), rtol=0, atol=1e-6 * centred.std())


@pytest.mark.parametrize("is_wide", [False, True])
@pytest.mark.parametrize("kind", EVEN | UNSUITED)
def test_a_fit_keeps_the_contract(kind, is_wide):
    X = (EVEN | UNSUITED)[kind](gaussian(ROWS, COLUMNS)).astype("f4")
    X = X.T if is_wide else X
    assert_pca_contract(sx.PCA(2).fit(X), X)


def test_a_bad_value_is_still_named():
    X = gaussian(ROWS, COLUMNS).astype("f4")
    X[30_000, 7] = np.nan
    with pytest.raises(ValueError, match="row 30000, column 7"):
        sx.PCA(5).fit(X)
