"""Labelled input in another order is refused, where taking it by position would mislead."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import semiaxis as sx
from matrices import three_columns
from semiaxis.geometry import Quadric, project

FRAME = pd.DataFrame(three_columns(), columns=[*"abc"])
SHUFFLED = FRAME.sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    "call",
    [
        lambda X, weights: sx.covariance(X, weights=weights),
        lambda X, weights: sx.correlation(X, weights=weights),
        lambda X, weights: sx.Moments().update(X, weights).covariance(),
    ],
)
def test_weights(call):
    weights = FRAME["a"].rank() % 3
    with pytest.raises(ValueError, match=r"weights.loc\[X.index\]"):
        call(SHUFFLED, weights)
    assert_allclose(call(SHUFFLED, weights.loc[SHUFFLED.index]), call(FRAME, weights))


def test_groups_in_a_figure():
    pytest.importorskip("matplotlib")
    with pytest.raises(ValueError, match="groups has the index of X in another order"):
        sx.plot.scores(sx.PCA(2).fit(FRAME), SHUFFLED, FRAME["a"] > 0)


def test_batches_whose_columns_are_numbers():
    years = FRAME.set_axis([2019, 2020, 2021], axis=1)
    moments = sx.Moments().update(years[:50])
    with pytest.raises(ValueError, match="same order"):
        moments.update(years[50:].iloc[:, ::-1])
    assert_allclose(moments.update(pd.DataFrame(years[50:].to_numpy())).covariance(), FRAME.cov())


@pytest.mark.parametrize("whiten", [False, "zca"])
def test_scores(whiten):
    pca = sx.PCA(whiten=whiten).set_output(transform="pandas")
    scores = pca.fit_transform(FRAME)
    with pytest.raises(ValueError, match="same order"):
        pca.inverse_transform(scores.iloc[:, ::-1])
    assert_allclose(pca.inverse_transform(scores.add_prefix("my ")), FRAME, atol=1e-9)


def test_quadrics():
    quadric = Quadric(FRAME.cov(), FRAME.mean())
    assert np.array_equal(quadric(FRAME), quadric(FRAME.to_numpy()))
    for call in lambda: quadric(FRAME[[*"cba"]]), lambda: Quadric(FRAME.cov(), FRAME.mean()[::-1]):
        with pytest.raises(ValueError, match="same order"):
            call()


def test_default_labels_do_not_turn_a_square_basis():
    basis = pd.DataFrame([[1.0, 0, 0], [0, 1, 0], [1, 1, 0]], columns=[*"xyz"])
    assert_allclose(project(pd.DataFrame([[1.0, 2, 3]]), basis), [[1, 2, 0]], atol=1e-14)


def test_weights_of_a_dask_frame_go_by_position():
    lazy, weights = pytest.importorskip("dask.dataframe").from_pandas(FRAME, 2), FRAME["a"].abs()
    assert_allclose(sx.covariance(lazy, weights=weights), sx.covariance(FRAME, weights=weights))
