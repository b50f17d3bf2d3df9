from fractions import Fraction
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from chains import birth_and_death, normalized, random_chain
from semiaxis.markov import evolve, pagerank, stationary_distribution

pytestmark = pytest.mark.usefixtures("backend")
slow = pytest.mark.two_backends
WEATHER = np.array([[0.9, 0.1], [0.5, 0.5]])


def reversible(weights):
    """The walk on an undirected graph, which is at each state in proportion to its weight."""
    weights = weights + weights.T
    return normalized(weights), weights.sum(axis=1) / weights.sum()


@given(n=st.integers(1, 200), decades=st.sampled_from([0, 10, 100]), by_columns=st.booleans())
def test_every_probability_keeps_its_digits(n, decades, by_columns):
    P = random_chain(n)
    masses = np.linalg.matrix_power(P / 2 + np.eye(n) / 2, 2**20)[0]
    # A state that is left more slowly holds as much more.
    speeds = 10 ** -np.random.default_rng(n).uniform(0, decades, n)
    P = P * speeds[:, None] + np.diag(1 - speeds)
    found = stationary_distribution(
        P.T if by_columns else P, sums="columns" if by_columns else None
    )
    assert_allclose(found, masses / speeds / (masses / speeds).sum(), rtol=1e-12)


@pytest.mark.parametrize("e", [1e-3, 1e-10, 1e-17, 1e-300])
@pytest.mark.parametrize("container", [np.array, scipy.sparse.csr_array])
def test_a_chain_that_hardly_moves(e, container):
    P = container([[1 - e, e], [2 * e, 1 - 2 * e]])
    assert_allclose(stationary_distribution(P), [2 / 3, 1 / 3], rtol=1e-15)
    assert_allclose(stationary_distribution(P.T, sums="columns"), [2 / 3, 1 / 3], rtol=1e-15)
    assert_allclose(evolve(P, 0, int(100 / e)), [2 / 3, 1 / 3], rtol=1e-12)


LINES = {
    "falling": ([1e-3] * 299, [0.5] * 299),
    "rising": ([0.5] * 299, [1e-3] * 299),
    "two-wells": ([1e-3] * 150 + [0.5] * 150, [0.5] * 150 + [1e-3] * 150),
    "one-well": ([0.5] * 150 + [1e-3] * 150, [1e-3] * 150 + [0.5] * 150),
}


@pytest.mark.parametrize("name", LINES)
def test_masses_may_span_more_than_a_float(name):
    P, expected = birth_and_death(*map(np.array, LINES[name]))
    rng = np.random.default_rng(0)
    for order in np.arange(P.shape[0]), *(rng.permutation(P.shape[0]) for _ in range(6)):
        found = stationary_distribution(P.toarray()[np.ix_(order, order)])
        assert_allclose(found, expected[order], 1e-11, 1e-200)


@slow
@pytest.mark.parametrize("length", [300, 100_000])
def test_two_deep_wells_of_a_sparse_chain_are_right_or_refused(length):
    rates = np.repeat([1e-3, 0.5], length)
    P, expected = birth_and_death(rates, rates[::-1])
    if length == 300:
        assert_allclose(stationary_distribution(P), expected, atol=1e-11)
    else:
        with pytest.raises(sx.ConvergenceError, match="1e100 steps"):
            stationary_distribution(P)


def grid(side, drift):
    line = scipy.sparse.diags_array([1.0, drift], offsets=[-1, 1], shape=(side, side))
    flows = scipy.sparse.kronsum(line, line) / 8
    masses = np.kron(*[drift ** (np.arange(side) - side)] * 2)
    return flows + scipy.sparse.diags_array(1 - flows.sum(axis=1)), masses / masses.sum()


def two_parts(part, link):
    weights = scipy.sparse.block_diag([part, 3 * part], "lil")
    weights[0, -1] = link
    return reversible(scipy.sparse.csr_array(weights))


def ring(n):
    return scipy.sparse.eye_array(n, format="csr")[np.roll(np.arange(n), 1)], np.full(n, 1 / n)


SPARSE = {
    "quick": lambda: reversible(random_chain(3000, 4)),
    "bipartite": lambda: reversible(
        scipy.sparse.kron([[0, 1], [0, 0]], random_chain(900, 4), "csr")
    ),
    "ring": lambda: ring(1000),
    "line": lambda: birth_and_death(*np.random.default_rng(0).uniform(0.2, 0.4, (2, 20_000))),
    "steep-line": lambda: birth_and_death(np.full(5000, 0.4), np.full(5000, 0.1)),
    "grid": lambda: grid(40, 1.0),
    "steep-grid": lambda: grid(40, 3.0),
    "loose-parts": lambda: two_parts(random_chain(1500, 6), 1),
    "barely-linked-parts": lambda: two_parts(random_chain(400, 6), 1e-15),
    "barely-linked-grids": lambda: two_parts(grid(25, 1.0)[0], 1e-15),
}


@slow
@pytest.mark.parametrize("name", SPARSE)
def test_large_sparse_chains(name):
    P, expected = SPARSE[name]()
    before = P.copy()
    for form in P, P.T.tocsr():
        found = stationary_distribution(form, sums="rows" if form is P else "columns")
        assert np.abs(found - expected).sum() < 1e-9
        assert found.min() >= 0
    assert (before != P).nnz == 0


@slow
def test_a_chain_beyond_every_method_is_an_error():
    limits = {"MOST_DENSE": 100, "MOST_ENTRIES": 1e3}
    with (
        mock.patch.multiple("semiaxis.markov._stationary", **limits),
        pytest.raises(sx.ConvergenceError, match="mixes too slowly"),
    ):
        stationary_distribution(two_parts(random_chain(800, 6), 1e-15)[0])


def test_a_periodic_chain_settles_on_average_only():
    P = [[0, 1, 0], [0.25, 0, 0.75], [0, 1, 0]]
    assert_allclose(stationary_distribution(P), [1 / 8, 1 / 2, 3 / 8])
    assert_allclose(evolve(P, 0, 10**18 + 1), [0, 1, 0])


@slow
@pytest.mark.parametrize("n", [4, 300])
@pytest.mark.parametrize("dense", [True, False])
def test_only_closed_classes_hold_mass_and_several_are_named(n, dense):
    inner, expected = reversible(random_chain(n, 3))
    P = scipy.sparse.block_array([[inner * 0, inner], [inner * 0, inner]]).tocsr()
    for order in np.arange(2 * n), np.arange(2 * n)[::-1]:
        chain = P[order][:, order]
        found = stationary_distribution(chain.toarray() if dense else chain)
        assert_allclose(found, np.append(np.zeros(n), expected)[order], atol=1e-11)
    P = scipy.sparse.block_diag([P, inner], "csr")
    with pytest.raises(ValueError, match=rf"2 closed classes.*\[{n}, {n + 1}, .*\[{2 * n}, "):
        stationary_distribution(P.toarray() if dense else P)
    with pytest.raises(ValueError, match=r"more than 5 closed classes.*\[0\], \[1\]"):
        stationary_distribution(np.eye(2 * n) if dense else scipy.sparse.eye_array(2 * n))


@given(n=st.integers(1, 9), seed=st.integers(0, 10**6))
def test_the_classes_are_those_of_the_reachable_states(n, seed):
    links = np.random.default_rng(seed).random((n, n)) < 0.2
    P = normalized(links + np.eye(n))
    reach = np.linalg.matrix_power(P, n) > 0
    recurrent = (reach <= reach.T).all(axis=1)
    if reach[np.ix_(recurrent, recurrent)].all():
        found = stationary_distribution(P)
        assert_array_equal(found > 0, recurrent)
        assert_allclose(found @ P, found)
    else:
        with pytest.raises(ValueError, match="closed classes"):
            stationary_distribution(P)


@slow
@given(n=st.integers(1, 30), steps=st.integers(0, 300), sparse=st.booleans())
def test_evolving_is_a_power_of_the_matrix(n, steps, sparse):
    P = random_chain(n) / 10 + np.eye(n) * 0.9
    form, starts = scipy.sparse.csr_array(P) if sparse else P, np.arange(2 * n).reshape(2, n)
    expected = starts @ np.linalg.matrix_power(P, steps)
    assert_allclose(evolve(form, starts, steps), expected, atol=1e-11)
    assert_allclose(evolve(form.T, starts[1], steps), expected[1], atol=1e-11)
    path = evolve(form, starts, steps, history=True)
    assert_allclose(path[[0, -1]], [starts, expected], atol=1e-11)


def test_an_argument_decides_where_both_sums_are_one():
    P = np.roll(np.eye(3), 1, axis=1)
    assert_array_equal(evolve(P, 0, 1), [0, 1, 0])
    assert_array_equal(evolve(P, 0, 1, sums="columns"), [0, 0, 1])


def test_rounded_probabilities_keep_the_total():
    P = np.float32([[0.333, 0.333, 0.333], [0.5, 0.5, 0], [0, 0.667, 0.333]])
    assert_allclose(evolve(P, [50, 30, 20], 10**6), 100 * stationary_distribution(P), rtol=2e-3)
    assert evolve(P, 0, 3).dtype == stationary_distribution(P).dtype == "float32"
    assert_allclose(stationary_distribution([[Fraction(1, 3), Fraction(2, 3)], [1, 0]]), [0.6, 0.4])


@pytest.mark.parametrize("container", [np.array, scipy.sparse.csc_array])
@pytest.mark.parametrize(
    ("P", "message"),
    [
        ([[0.5, 0.4], [0.3, 0.7]], "row 0 sums to 0.9 and column 0 sums to 0.8"),
        ([[1.5, -0.5], [0, 1]], "negative; got -0.5 at row 0, column 1"),
        ([[1, 0], [np.nan, 1]], "NaN at row 1, column 0"),
        ([[1, 0], [np.inf, 1]], "infinity at row 1, column 0"),
        ([[0.5, 0.5]], "square"),
    ],
)
def test_what_is_no_chain_is_named(container, P, message):
    with pytest.raises(ValueError, match=message):
        stationary_distribution(container(P))


def test_bad_options_are_named():
    with pytest.raises(ValueError, match="the columns of P must sum to 1"):
        evolve(WEATHER, 0, 1, sums="columns")
    with pytest.raises(ValueError, match="each of the 2 states"):
        evolve(WEATHER, [1, 0, 0], 1)
    with pytest.raises(ValueError, match="steps must be at least 0"):
        evolve(WEATHER, 0, -1)
    with pytest.raises(ValueError, match="damping must be below 1"):
        pagerank(WEATHER, 1)
    with pytest.raises(ValueError, match="links must not be negative"):
        pagerank(-WEATHER)
    with pytest.raises(sx.ConvergenceError) as caught:
        pagerank(random_chain(900, 3), max_iter=3)
    assert_allclose(caught.value.result.sum(), 1)


def directly(links, damping, targets):
    """A page with no links only scales the solution."""
    totals = links.sum(axis=1, keepdims=True)
    steps = links / np.where(totals > 0, totals, 1)
    ranks = np.linalg.solve(np.eye(len(links)) - damping * steps.T, targets)
    return ranks / ranks.sum()


@pytest.mark.parametrize("n", [1, 12, 700])
@pytest.mark.parametrize("damping", [0, 0.85, 0.99])
@pytest.mark.parametrize("is_personal", [False, True])
def test_pagerank_is_that_of_a_direct_solve(n, damping, is_personal):
    rng = np.random.default_rng(n)
    links = (rng.random((n, n)) < 2 / n) * rng.integers(1, 4, (n, n))
    targets = np.arange(n) % 3 == 0 if is_personal else None
    expected = directly(links, damping, np.ones(n) if targets is None else targets)
    for container in np.asarray, scipy.sparse.csr_array, scipy.sparse.csc_matrix:
        found = pagerank(container(links), damping, personalization=targets)
        assert np.abs(found - expected).sum() < 1e-10


def test_harvard500(data_dir):
    links = scipy.io.loadmat(data_dir / "harvard500.mat", spmatrix=False)["G"].T
    ranks = pagerank(links)
    assert_allclose(ranks, directly(links.toarray(), 0.85, np.ones(500)), rtol=1e-9)
    assert round(ranks[0], 7) == 0.0823431


@slow
def test_states_that_are_rarely_left_do_not_hide_the_classes():
    pair = scipy.sparse.csr_array([[1 - 1e-11, 1e-11], [1e-11, 1 - 1e-11]])
    P = scipy.sparse.block_diag([random_chain(500, 4), pair], "lil")
    with pytest.raises(ValueError, match="2 closed classes"):
        stationary_distribution(P)
    P[500, 0] = 1e-26
    assert not stationary_distribution(P)[500:].any()
    P[0, 500] = 1e-26
    assert_allclose(stationary_distribution(P), stationary_distribution(P.toarray()), atol=1e-10)


@slow
def test_the_rounding_of_a_hub_does_not_stop_pagerank():
    n, damping = 5000, 0.99
    star = scipy.sparse.coo_array((np.ones(n - 1), ([0] * (n - 1), range(1, n))), shape=(n, n))
    hub = ((1 - damping) / n + damping) / (1 + damping)
    assert_allclose(pagerank(star + star.T, damping)[0], hub, rtol=1e-10)


def test_labelled_states_must_be_in_one_order():
    frame = pd.DataFrame(WEATHER, index=["sun", "rain"], columns=["sun", "rain"])
    assert_allclose(evolve(frame, frame.loc["sun"], 1), [0.86, 0.14])
    with pytest.raises(ValueError, match="different orders"):
        stationary_distribution(frame[["rain", "sun"]])
    with pytest.raises(ValueError, match="same order"):
        evolve(frame, pd.Series({"rain": 1, "sun": 0}), 1)


def test_labelled_rows_and_columns_must_be_the_same_states():
    visits = np.array([*"abbcbccd"])
    frame = pd.crosstab(visits[:-1], visits[1:], normalize="index")
    for function in stationary_distribution, pagerank:
        with pytest.raises(ValueError, match="different states: 'a'"):
            function(frame)
    shifted = pd.Series([0, 1, 2, 1, 2, 1, 3])
    with pytest.raises(ValueError, match="different states: '0'"):
        pagerank(pd.crosstab(shifted.shift(), shifted))
    with pytest.raises(ValueError, match="different states: '1'"):
        pagerank(pd.DataFrame(WEATHER, range(1, 3), ["2", "3"]))
    with pytest.raises(ValueError, match="different orders"):
        stationary_distribution(pd.DataFrame(WEATHER, [1.0, 2.0], [2, 1]))
    for labels in {"columns": [1, 2]}, {"index": [1, 2], "columns": ["1", "2"]}:
        assert_allclose(evolve(pd.DataFrame(WEATHER, **labels), [1, 0], 1), WEATHER[0])


@pytest.mark.parametrize("states", [[0, 1], [1, 2], [1.0, 2.0]])
def test_states_that_are_numbers_must_be_in_one_order(states):
    frame, counts = pd.DataFrame(WEATHER, states, states), pd.Series([1, 3], [*map(int, states)])
    assert_allclose(evolve(frame, counts, 1), [2.4, 1.6])
    assert_allclose(evolve(frame, pd.Series([1, 3]), 1), [2.4, 1.6])
    with pytest.raises(ValueError, match="same order"):
        evolve(frame, counts[::-1], 1)
    with pytest.raises(ValueError, match="same order"):
        pagerank(frame, personalization=counts[::-1])


def test_a_start_that_could_be_a_position_or_a_label_is_refused():
    assert_allclose(evolve(pd.DataFrame(WEATHER), 1, 1), WEATHER[1])
    frame = pd.DataFrame(WEATHER, [1, 2], [1, 2])
    with pytest.raises(ValueError, match="which is at position 0"):
        evolve(frame, 1, 1)
    assert_allclose(evolve(frame, frame.columns == 1, 1), WEATHER[0])


def test_a_labelled_start_is_matched_with_the_index_or_the_positions():
    by_index, counts = pd.DataFrame(WEATHER, ["sun", "rain"]), pd.Series([1, 1, 0]).value_counts()
    assert_allclose(evolve(by_index, pd.Series({"sun": 0, "rain": 1}), 1), WEATHER[1])
    assert_allclose(evolve(WEATHER, counts.sort_index(), 1), [1.9, 1.1])
    for chain, start in (by_index, pd.Series({"rain": 1, "sun": 0})), (WEATHER, counts):
        with pytest.raises(ValueError, match="same order"):
            evolve(chain, start, 1)
