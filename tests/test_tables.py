"""loadings, summary and varimax, and the table that they come in."""

import html.parser

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from matrices import correlated, gaussian, orthonormal

pytestmark = pytest.mark.usefixtures("backend")
FRAME = pd.DataFrame(correlated(80, 5) * [1, 10, 100, 1, 0.1], columns=[*"abcde"])


@pytest.mark.two_backends
@pytest.mark.parametrize("kind", [sx.PCA, sx.IncrementalPCA])
@pytest.mark.parametrize("scale", [False, True])
def test_loadings_are_what_their_names_say(kind, scale):
    pca = kind(scale=scale).fit(FRAME)
    correlations = np.corrcoef(FRAME, pca.transform(FRAME), rowvar=False)[:5, 5:]
    assert_allclose(pca.loadings(), correlations, atol=1e-9)
    assert_allclose(pca.loadings("cos2"), correlations**2, atol=1e-9)
    assert_allclose(np.sum(pca.loadings("contribution"), axis=0), 1)
    assert_array_equal(pca.loadings("direction"), pca.components_.T)
    factor = pca.loadings("covariance").values
    assert_allclose(factor @ factor.T, FRAME.corr() if scale else FRAME.cov(), atol=1e-9)
    assert_allclose(pca.truncate(2).loadings(), correlations[:, :2], atol=1e-9)
    assert_allclose(pca.summary()["deviation"], pca.transform(FRAME).std(axis=0, ddof=1))
    assert_allclose(pca.summary()["PC5", "cumulative"], 1)


def test_the_worked_covariance_reads_as_expected():
    white = orthonormal(3, 2) - orthonormal(3, 2).mean(axis=0)
    X = np.linalg.qr(white)[0] * 2**0.5 @ np.linalg.cholesky([[9, 4], [4, 3]]).T
    pca = sx.PCA().fit(X)
    assert_allclose(pca.loadings("direction")["PC1"], np.array([2, 1]) / 5**0.5)
    assert repr(pca.summary()).splitlines() == [
        "Variance by component",
        "     deviation  variance   share  cumulative",
        "PC1     3.3166   11.0000  0.9167      0.9167",
        "PC2     1.0000    1.0000  0.0833      1.0000",
    ]


def criterion(loadings):
    return np.var(loadings**2, axis=0).sum()


@given(d=st.integers(2, 40), k=st.integers(1, 11), normalize=st.booleans())
def test_varimax_is_a_rotation_that_no_small_turn_improves(d, k, normalize):
    k = min(k, d)
    pca = sx.PCA(k).fit(correlated(60, d) * np.linspace(1, 3, d))
    rotated, base = pca.varimax(normalize), pca.loadings("covariance").values
    R = rotated.rotation
    assert_allclose(R.T @ R, np.eye(k), atol=1e-12)
    assert_allclose(rotated, pca.loadings().values @ R, atol=1e-12)
    shares = (
        ((base @ R) ** 2).sum(axis=0) * pca.explained_variance_ratio_[0] / (base[:, 0] ** 2).sum()
    )
    assert_allclose(rotated.explained_variance_ratio, np.sort(shares)[::-1])
    L = (base / np.linalg.norm(base, axis=1)[:, None] if normalize else base) @ R
    slopes = L.T @ (L**3 - L * (L**2).mean(axis=0))
    assert_allclose(slopes, slopes.T, atol=1e-8 * (L**4).sum())
    turn = np.linalg.qr(np.eye(k) + 1e-2 * gaussian(k, k))[0]
    assert criterion(L @ turn) <= criterion(L) + 1e-12


def test_varimax_leaves_a_start_that_is_a_minimum():
    X = np.tile(gaussian(100, 2) @ [[1, 0.3], [0.3, 1]], 2)
    rotated = np.sort(abs(sx.PCA(2, scale=True).fit(X).varimax().values), axis=1)
    angle = np.arcsin(np.corrcoef(X.T)[0, 1]) / 2
    assert_allclose(rotated, [[np.sin(angle), np.cos(angle)]] * 4)


def test_a_table_is_indexed_by_label_or_position():
    table = sx.PCA(2).fit(FRAME).loadings()
    assert (table.index, table.columns) == (tuple("abcde"), ("PC1", "PC2"))
    assert table["c", "PC2"] == table[2, 1] == table["PC2"][2] == table.to_pandas().loc["c", "PC2"]
    assert_array_equal(table["c", :], table[2])
    assert_array_equal(table[["PC2", "PC1"]], table[:, ::-1])
    assert_array_equal(table[["a", "b"], ["PC1", "PC2"]], table[:2])
    assert "PC1" in table
    with pytest.raises(KeyError, match="0 columns are named 'PC3'"):
        table["PC3"]


def test_names_stay_text_and_large_tables_are_cut():
    names = ["<script>x</script>", "a&b", "$1 or $2", "two\nlines", *map(str, range(96))]
    table = sx.PCA(30).fit(pd.DataFrame(gaussian(40, 100), columns=names)).loadings()
    texts, parser = [], html.parser.HTMLParser()
    parser.handle_data = texts.append
    parser.feed(table._repr_html_())
    assert set(names[:4]) <= set(texts)
    lines = repr(table).splitlines()
    assert len(lines) == 62
    assert lines[0].endswith("(100 x 30)")
    assert lines[1].split()[-3:] == ["...", "PC29", "PC30"]


def test_a_model_without_centring_has_no_correlations():
    pca = sx.PCA(2, center=False).fit(FRAME)
    assert pca.loadings("covariance").shape == (5, 2)
    with pytest.raises(ValueError, match="center=False"):
        pca.loadings()
    with pytest.raises(sx.NotFittedError):
        sx.PCA().summary()
