"""The analysis functions, small and large, beside what a user would otherwise call."""

import networkx
import numpy as np
import pytest
import scipy.linalg
import scipy.sparse
import scipy.sparse.linalg
import scipy.stats
import sklearn.decomposition
from numpy.testing import assert_allclose
from sklearn.covariance import EmpiricalCovariance

import semiaxis as sx
from chains import random_chain
from matrices import gaussian, spiked
from semiaxis import geometry, lowrank, markov
from semiaxis.monitoring import Monitor

pytestmark = pytest.mark.peer("NumPy, by hand")


@pytest.fixture
def race(benchmark, contender, request):
    """Times one of two calls, and gives its result."""
    sizes = (f"{x}={y}" for x, y in request.node.callspec.params.items() if x != "contender")
    benchmark.group = ", ".join([request.node.originalname[5:], *sizes]).replace("peer=", "")
    return lambda ours, peer: benchmark(peer if contender == "peer" else ours)


def sizes(*cases):
    return pytest.mark.parametrize(("n", "d"), cases)


def threshold_rank(values, shape):
    """By Gavish and Donoho's cubic approximation."""
    factor = np.polyval([0.56, -0.95, 1.82, 1.43], min(shape) / max(shape))
    return (values > factor * np.median(values)).sum()


@sizes((100, 20), (20_000, 300), (1000, 1000))
def test_optimal_rank(race, rows, n, d):
    X = spiked(rows(n), rows(d), 4)

    def by_numpy():
        return threshold_rank(np.linalg.svd(X, compute_uv=False), X.shape)

    assert race(lambda: lowrank.optimal_rank(X), by_numpy) == 4


@sizes((100, 20), (5000, 200))
def test_parallel_analysis(race, rows, n, d):
    X, rng = spiked(rows(n), d, 2), np.random.default_rng(0)

    def by_numpy():
        tables = [X, *(rng.permuted(X, axis=0) for _ in range(20))]
        found, *draws = (np.linalg.eigvalsh(np.cov(x, rowvar=False))[::-1] for x in tables)
        return np.argmin(found > np.max(draws, axis=0))

    assert race(lambda: lowrank.optimal_rank(X, center=True, rule="parallel"), by_numpy) == 2


@sizes((100, 20), (2000, 1500))
def test_approximate(race, rows, n, d):
    X = spiked(rows(n), rows(d), 5)

    def by_numpy():
        return np.linalg.norm(np.linalg.svd(X, full_matrices=False)[1][5:])

    error = race(lambda: lowrank.approximate(X, 5).frobenius_error, by_numpy)
    assert_allclose(error, by_numpy(), rtol=1e-9)


@sizes((100, 20), (2000, 1000))
def test_denoise(race, rows, n, d):
    X = spiked(rows(n), rows(d), 5)

    def by_numpy():
        U, S, Vh = np.linalg.svd(X, full_matrices=False)
        k = threshold_rank(S, X.shape)
        return U[:, :k] * S[:k] @ Vh[:k]

    clean = race(lambda: lowrank.denoise(X, method="threshold"), by_numpy)
    assert_allclose(clean, by_numpy(), atol=1e-8)


@pytest.mark.parametrize("kind", ["regular", "singular", "graded"])
@sizes((5, 3), (60, 40), (1000, 1000), (20_000, 200))
@pytest.mark.peer("NumPy")
def test_pinv(race, rows, n, d, kind):
    n, d = rows(n), rows(d)
    spreads = {"regular": 1, "singular": np.arange(d) < d // 2, "graded": np.logspace(0, -9, d)}
    A = gaussian(n, d) * spreads[kind] @ np.linalg.qr(gaussian(d, d))[0]
    inverse = race(lambda: lowrank.pinv(A), lambda: np.linalg.pinv(A, 1e-14))
    assert_allclose(A @ (inverse @ A), A, atol=1e-3 if kind == "graded" else 1e-9)


@sizes((3, 3), (60, 40), (1000, 1000), (20_000, 200))
@pytest.mark.peer("SciPy")
def test_polar(race, rows, n, d):
    A = gaussian(rows(n), rows(d))
    U, P = race(lambda: lowrank.polar(A), lambda: scipy.linalg.polar(A))
    assert_allclose(U @ P, A, atol=1e-10)


@pytest.mark.parametrize(("n", "d", "k"), [(150, 8, 2), (20_000, 200, 10)])
@pytest.mark.peer("statsmodels")
def test_missing_values(race, contender, rows, n, d, k):
    peer = pytest.importorskip("statsmodels.multivariate.pca") if contender == "peer" else None
    whole = spiked(rows(n), d, k)
    X = np.where(np.random.default_rng(0).random(whole.shape) < 0.1, np.nan, whole)

    def by_statsmodels():
        return peer.PCA(X, k, standardize=False, missing="fill-em")._adjusted_data

    filled = race(lambda: sx.PCA(k, missing="em").fit(X).impute(X), by_statsmodels)
    assert np.std((filled - whole)[np.isnan(X)]) < 0.9 * whole.std()


@sizes((100, 10), (50_000, 500))
@pytest.mark.peer("scikit-learn")
def test_likelihood(race, rows, n, d):
    X = spiked(rows(n), d, 4)
    ours, theirs = sx.PCA(4).fit(X), sklearn.decomposition.PCA(4).fit(X)
    scores = race(lambda: ours.score_samples(X), lambda: theirs.score_samples(X))
    assert_allclose(scores, ours.score_samples(X), rtol=1e-6)


@sizes((100, 10), (10_000, 1000))
@pytest.mark.peer("NumPy")
def test_sample(race, rows, n, d):
    pca, rng = sx.PCA(4).fit(spiked(2000, rows(d), 4)), np.random.default_rng(0)
    drawn = race(
        lambda: pca.sample(rows(n), rng),
        lambda: rng.multivariate_normal(pca.mean_, pca.get_covariance(), rows(n)),
    )
    assert_allclose(drawn.var(axis=0).sum(), pca.get_covariance().trace(), rtol=0.4)


@pytest.mark.parametrize(("d", "k"), [(12, 3), (5000, 20)])
@pytest.mark.peer("scikit-learn")
def test_varimax(race, rows, d, k):
    mixing = gaussian(k, rows(d)) ** 3
    pca = sx.PCA(k).fit(gaussian(200, k) @ mixing + gaussian(200, rows(d)))
    loadings = pca.loadings("covariance").values
    rotate = sklearn.decomposition._factor_analysis._ortho_rotation
    rotated = race(
        lambda: loadings @ pca.varimax(normalize=False).rotation,
        lambda: rotate(loadings, tol=1e-12, max_iter=10_000).T,
    )
    assert np.var(rotated**2, axis=0).sum() > np.var(loadings**2, axis=0).sum()


@sizes((100, 10), (200_000, 100))
def test_project(race, rows, n, d):
    X, basis = gaussian(rows(n), d), gaussian(d // 5, d) + 1

    def by_numpy():
        return X @ np.linalg.pinv(basis) @ basis

    assert_allclose(race(lambda: geometry.project(X, basis), by_numpy), by_numpy(), atol=1e-10)


@sizes((100, 5), (100_000, 100))
@pytest.mark.peer("scikit-learn")
def test_mahalanobis(race, rows, n, d):
    X = spiked(rows(n), d, 2)
    model = EmpiricalCovariance(store_precision=False).fit(X)
    distances = race(
        lambda: geometry.mahalanobis(X, model.location_, model.covariance_),
        lambda: np.sqrt(model.mahalanobis(X)),
    )
    assert_allclose(np.mean(distances**2), d)


@sizes((100, 2), (500_000, 20))
@pytest.mark.peer("SciPy, by hand")
def test_ellipsoid(race, rows, n, d):
    X = spiked(rows(n), d, 1)

    def by_scipy():
        covariance = np.cov(X, rowvar=False)
        axes = np.sqrt(np.linalg.eigh(covariance)[0] * scipy.stats.chi2.ppf(0.95, d))
        return axes[::-1], scipy.stats.multivariate_normal(X.mean(axis=0), covariance).logpdf(X)

    def by_semiaxis():
        ellipsoid = geometry.Ellipsoid.fit(X)
        return ellipsoid.semi_axes, ellipsoid.logpdf(X)

    for found, expected in zip(race(by_semiaxis, by_scipy), by_scipy(), strict=True):
        assert_allclose(found, expected)


@sizes((200, 10), (200_000, 100))
@pytest.mark.peer("scikit-learn, by hand")
def test_monitor_fit(race, rows, n, d):
    X = spiked(rows(n), d, 3)

    def by_scikit_learn():
        scaled = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
        rest = sklearn.decomposition.PCA().fit(scaled).explained_variance_[3:]
        terms = rest.sum() ** 2 / (rest**2).sum()
        spe_limit = rest.sum() / terms * scipy.stats.chi2.ppf(0.99, terms)
        return 3 * scipy.stats.f.ppf(0.99, 3, len(X) - 3), spe_limit

    def by_semiaxis():
        monitor = Monitor(sx.PCA(3, scale=True)).fit(X)
        return monitor.t2_limit_, monitor.spe_limit_

    assert_allclose(race(by_semiaxis, by_scikit_learn), by_scikit_learn(), rtol=0.2)


@sizes((1, 50), (200_000, 100))
def test_monitor_predict(race, rows, n, d):
    X = spiked(max(rows(n), 500), d, 3)
    monitor, new = Monitor(sx.PCA(3, scale=True)).fit(X), X[: rows(n)]
    pca = monitor.pca_

    def by_numpy():
        scaled = (new - pca.mean_) / pca.scale_
        scores = scaled @ pca.components_.T
        t2 = (scores**2 / pca.explained_variance_).sum(axis=1)
        spe = ((scaled - scores @ pca.components_) ** 2).sum(axis=1)
        return np.where((t2 > monitor.t2_limit_) | (spe > monitor.spe_limit_), -1, 1)

    assert (race(lambda: monitor.predict(new), by_numpy) == by_numpy()).all()


@pytest.mark.parametrize("peer", ["MarkovChain", "gth_solve"])
@pytest.mark.parametrize("n", [3, 50, 2000])
@pytest.mark.peer("QuantEcon")
def test_stationary_distribution(race, contender, rows, n, peer):
    quantecon = pytest.importorskip("quantecon") if contender == "peer" else None
    P = random_chain(rows(n))

    def by_quantecon():
        if peer == "gth_solve":  # It checks nothing.
            return quantecon.gth_solve(P)
        return quantecon.MarkovChain(P).stationary_distributions[0]

    if quantecon:
        by_quantecon()  # Compiles it.
    found = race(lambda: markov.stationary_distribution(P), by_quantecon)
    assert_allclose(found @ P, found, rtol=1e-12)


@pytest.mark.parametrize(("n", "kind"), [(2000, "random"), (300_000, "random"), (90_000, "grid")])
@pytest.mark.peer("ARPACK, or SuperLU on a grid")
def test_sparse_stationary_distribution(race, rows, n, kind):
    n = rows(n)
    if kind == "grid":
        side = round(n**0.5)
        line = scipy.sparse.diags_array([1.0, 1.01], offsets=[-1, 1], shape=(side, side))
        links = scipy.sparse.kronsum(line, line)
        P = (links / links.sum(axis=1)[:, None]).tocsr()
    else:
        P = random_chain(n, links=10)

    def by_scipy():
        if kind == "grid":
            system = (scipy.sparse.eye_array(P.shape[0]) - P.T).tocsc()
            rest = scipy.sparse.linalg.spsolve(system[1:, 1:], -system[1:, [0]].toarray())
            found = np.append(1, rest)
        else:
            found = scipy.sparse.linalg.eigs(P.T, 1, tol=1e-12)[1][:, 0].real
        return found / found.sum()

    found = race(lambda: markov.stationary_distribution(P), by_scipy)
    assert np.abs(found @ P - found).sum() < 1e-10


@pytest.mark.parametrize(("n", "steps"), [(3, 10), (1000, 1000)])
def test_evolve(race, rows, n, steps):
    P = random_chain(rows(n))
    start = np.eye(len(P))[0]

    def by_numpy():
        return start @ np.linalg.matrix_power(P, steps)

    assert_allclose(race(lambda: markov.evolve(P, start, steps), by_numpy), by_numpy())


@pytest.mark.parametrize("n", [20, 500, 200_000])
@pytest.mark.peer("NetworkX")
def test_pagerank(race, contender, rows, n):
    links = random_chain(rows(n), links=8)
    graph = networkx.DiGraph(links) if contender == "peer" else None
    ranks = race(
        lambda: markov.pagerank(links),
        lambda: np.array([*networkx.pagerank(graph, tol=1e-11 / len(graph)).values()]),
    )
    assert np.abs(ranks - markov.pagerank(links)).sum() < 1e-9
