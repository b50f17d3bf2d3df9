import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import scipy.stats
import sklearn.base
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from matrices import gaussian, spiked
from semiaxis.monitoring import Monitor

pytestmark = [pytest.mark.two_backends, pytest.mark.usefixtures("backend")]


def by_numpy(normal, k):
    """A function for T2 and the SPE, the limit of T2, and Jackson and Mudholkar's for the SPE."""
    n, mean, scale = len(normal), normal.mean(axis=0), normal.std(axis=0, ddof=1)
    values, vectors = np.linalg.eigh(np.corrcoef(normal.T))
    values, axes = values[::-1], vectors[:, ::-1][:, :k]

    def statistics(X):
        scores = (Z := (X - mean) / scale) @ axes
        return (scores**2 / values[:k]).sum(axis=1), ((Z - scores @ axes.T) ** 2).sum(axis=1)

    a, b, c = ((values[k:] ** power).sum() for power in (1, 2, 3))
    h, z = 1 - 2 * a * c / (3 * b**2), scipy.stats.norm.ppf(0.99)
    spe_limit = a * (z * h * (2 * b) ** 0.5 / a + 1 + b * h * (h - 1) / a**2) ** (1 / h)
    return statistics, k * (n**2 - 1) / (n * (n - k)) * scipy.stats.f.ppf(0.99, k, n - k), spe_limit


@pytest.mark.parametrize(
    "model", [sx.PCA(3, scale=True, whiten=True), sx.IncrementalPCA(3, scale=True)]
)
@pytest.mark.parametrize("container", [np.asarray, scipy.sparse.csr_array])
def test_the_statistics_are_those_of_the_textbook(model, container):
    X = spiked(3100, 12, 3) * np.geomspace(1, 1e4, 12) + 50
    monitor, new = Monitor(model).fit(container(X[100:])), container(X[:100])
    statistics, t2_limit, spe_limit = by_numpy(X[100:], 3)
    t2, spe = statistics(X[:100])
    assert_allclose([monitor.t2(new), monitor.spe(new)], [t2, spe], rtol=1e-8)
    assert_allclose(monitor.t2_limit_, t2_limit)
    assert_allclose(monitor.spe_limit_, spe_limit, rtol=0.02)
    assert_allclose(monitor.contributions(new).sum(axis=1), spe, rtol=1e-8)
    assert_allclose(monitor.contributions(new, "t2").sum(axis=1), t2, rtol=1e-8)
    monitor.spe_limit_ = np.median(spe)
    assert_array_equal(monitor.predict(new) < 0, (t2 > t2_limit) | (spe > np.median(spe)))
    assert not hasattr(model, "components_")


@pytest.mark.parametrize(
    ("n", "d", "k", "spread"),
    [(30, 10, 3, 0), (30, 5, 2, 1), (100, 20, 3, 3), (40, 100, 2, 0), (30, 1000, 3, 0)],
)
@pytest.mark.parametrize("on_other_rows", [False, True])
@pytest.mark.lengthy
def test_false_alarms_come_at_the_nominal_rate(n, d, k, spread, on_other_rows):
    rng, rates = np.random.default_rng(0), []
    for _ in range(150):
        X = rng.standard_normal((2 * n + 400, k)) @ rng.normal(0, 3, (k, d))
        X += rng.standard_normal(X.shape) * np.exp(np.linspace(-spread, 0, d)) / 2
        monitor, new = Monitor(sx.PCA(k).fit(X[:n])).fit(X[n * on_other_rows :][:n]), X[2 * n :]
        rates.append([monitor.t2(new) > monitor.t2_limit_, monitor.spe(new) > monitor.spe_limit_])
    assert_allclose(np.mean(rates, axis=(0, 2)), 0.01, atol=0.004)


def test_components_within_the_noise_do_not_flood_the_alarms():
    rates = []
    for seed in range(30):
        X = spiked(1500, 50, 3, seed)
        monitor = Monitor(sx.PCA(20)).fit(X[:500])
        rates.append(monitor.spe(X[500:]) > monitor.spe_limit_)
    assert 0.007 < np.mean(rates) < 0.016


@pytest.mark.parametrize(("rank", "k"), [(6, 6), (2, 2), (2, 6)])
@pytest.mark.parametrize("dtype", ["d", "f"])
def test_rounding_raises_no_alarm_but_a_step_off_the_plane_does(rank, k, dtype):
    X = (spiked(2200, 6, rank, noise=0) + 10).astype(dtype)
    monitor = Monitor(sx.PCA(k)).fit(X[:200])
    assert monitor.spe(X).dtype == dtype
    assert (monitor.spe(X) <= monitor.spe_limit_).all()
    assert 0.003 < (monitor.predict(X[200:]) < 0).mean() < 0.03
    X[:, 0] += 0.01
    assert (monitor.predict(X) < 0).all() == (rank < 6)


@pytest.mark.parametrize("unit", [1e200, 1e-200])
def test_alarms_do_not_depend_on_the_unit(unit):
    X = spiked(600, 8, 2)
    alarms = [Monitor(sx.PCA(2), 0.9).fit(x[:300]).predict(x) for x in (X, X * unit)]
    assert_array_equal(*alarms)


def test_contributions_point_to_the_broken_sensor():
    X = spiked(300, 15, 2, noise=0.1)
    monitor = Monitor(sx.PCA(2)).fit(X)
    assert_array_equal(monitor.contributions(X[:15] + 3 * np.eye(15)).argmax(axis=1), range(15))


def test_a_monitor_keeps_its_model_and_its_names():
    frame = pd.DataFrame(spiked(60, 4, 1), columns=[*"abcd"])
    pca = sx.PCA(1).fit(frame)
    monitor = Monitor(pca).fit(frame)
    before = monitor.spe(frame)
    pca.fit(frame**2)
    for copy in (
        monitor,
        pickle.loads(pickle.dumps(monitor)),
        sklearn.base.clone(monitor).fit(frame),
    ):
        assert_allclose(copy.spe(frame), before)
        assert_allclose(copy.spe_limit_, monitor.spe_limit_)
    with pytest.raises(ValueError, match="same order"):
        monitor.predict(frame[[*"dcba"]])
    with pytest.raises(ValueError, match=r"NaN at row 0, column 1 \('b'\)"):
        monitor.predict(frame.assign(b=np.nan))


def test_what_cannot_give_limits_is_named():
    with pytest.raises(ValueError, match="fit these 5 rows exactly"):
        Monitor(sx.PCA()).fit(gaussian(5, 9))
    with pytest.raises(TypeError, match="must be a PCA"):
        Monitor(3).fit(gaussian(9, 5))
    with pytest.raises(sx.NotFittedError):
        Monitor(sx.PCA()).t2(gaussian(9, 5))


def test_tennessee_eastman(data_dir):
    with np.load(data_dir / "tep.npz") as file:
        runs = {name: run.astype(float) for name, run in file.items()}
    monitor = Monitor(sx.PCA(11, scale=True)).fit(runs["d00"])
    statistics, t2_limit, spe_limit = by_numpy(runs["d00"], 11)
    assert_allclose(monitor.t2_limit_, t2_limit)
    assert spe_limit < monitor.spe_limit_ < 1.15 * spe_limit
    rates = []
    for fault in range(22):
        run = runs[f"d{fault:02}_te"][160 * bool(fault) :]
        t2, spe = statistics(run)
        assert_allclose([monitor.t2(run), monitor.spe(run)], [t2, spe], rtol=1e-8)
        rates.append(
            [(monitor.predict(run) < 0).mean(), ((t2 > t2_limit) | (spe > spe_limit)).mean()]
        )
    ours, textbook = np.transpose(rates)
    assert ours[0] < textbook[0]
    assert ours[[1, 2, 4, 6, 7, 8, 12, 13, 14]].min() > 0.9


@pytest.mark.parametrize("case", ["most", "half", "more", "shares", "doubled", "gaps"])
def test_rows_that_are_nearly_the_models_are_not_taken_for_new_ones(case):
    rates = []
    for seed in range(20):
        X = spiked(560, 200, 3, seed)
        own, weights = X[:30].copy(), {"shares": [1 / 30] * 30, "doubled": [2] * 30}.get(case)
        own[:9, 0] = np.nan if case == "gaps" else own[:9, 0]
        pca = sx.PCA(3, missing="em").fit(own, sample_weight=weights)
        monitor = Monitor(pca).fit(X[: {"most": 29, "half": 15, "more": 60}.get(case, 30)])
        rates.append(monitor.spe(X[60:]) > monitor.spe_limit_)
    assert 0.003 < np.mean(rates) < 0.02
