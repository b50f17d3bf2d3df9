"""The planner is a pure function, so its choices can be checked at any size."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from matrices import with_singular_values
from semiaxis._inputs import BY_CONTRACT
from semiaxis.linalg._planner import (
    NO_ALTERNATIVE,
    Problem,
    lanczos_plan,
    lanczos_sizes,
    plan_svd,
    prefers_rotation,
)
from semiaxis.linalg._request import Request
from semiaxis.linalg._sampling import sampled_decay

SQUARE = Problem(5000, 12_000, 1e-10)
DOCUMENTS = Problem(40_000, 2_000_000, 1e-10, entries=10**8)


@pytest.mark.parametrize(
    ("problem", "keep", "iterates"),
    [
        (Problem(200, 10**6, 1e-10), 10, False),
        (SQUARE, 10, True),
        (SQUARE, 2500, False),
        (SQUARE, 0.3, True),
        (Problem(600, 12_000, 1e-10), 0.3, False),
        (Problem(300, 10**6, 1e-10, entries=5 * 10**6), 100, False),
        (Problem(4000, 10**5, 1e-10, entries=4 * 10**7), 5, True),
    ],
)
def test_few_components_of_two_long_sides_are_iterated(problem, keep, iterates):
    assert (plan_svd(problem, keep) is not None) == iterates


@pytest.mark.parametrize("keep", [1, 500, 0.99])
def test_a_gram_matrix_far_larger_than_sparse_input_is_never_an_option(keep):
    assert plan_svd(DOCUMENTS, keep) is NO_ALTERNATIVE


def test_a_named_solver_is_obeyed():
    assert plan_svd(SQUARE, 10, "covariance_eigh") is None
    assert plan_svd(SQUARE, 4000, "arpack") is NO_ALTERNATIVE


def test_a_few_small_values_are_iterated_and_many_are_rotated():
    assert not prefers_rotation(SQUARE, resolved=1, count=10)
    assert prefers_rotation(SQUARE, resolved=1000, count=5000)


@given(
    side=st.integers(1, 10**7),
    aspect=st.integers(0, 1000),
    share=st.floats(0, 1),
    rtol=st.sampled_from([1e-300, 1e-10, 1e-5, 50]),
    entries=st.none() | st.integers(0, 10**12),
)
def test_a_basis_fits_its_space_and_is_a_few_vectors_for_each_component(
    side, aspect, share, rtol, entries
):
    count = max(1, int(side * share**4))
    cost, block = lanczos_plan(Problem(side, side * aspect, rtol, entries=entries), count)
    assert 0 < cost < math.inf
    sizes = lanczos_sizes(count, block, side)
    if sizes is None:
        assert side < count + 9 * block
    else:
        assert count + block <= sizes.kept <= sizes.capacity - block
        assert sizes.capacity <= min(side - block, 2 * count + 16 * block)


def test_a_sample_is_asked_for_only_where_it_could_decide_and_costs_little():
    def unasked(count):
        raise AssertionError

    close = Problem(1500, 6000, 1e-10)
    assert plan_svd(close, 60, find_decay=lambda count: 2.0) is not None
    assert plan_svd(close, 15, find_decay=lambda count: 0.1) is None
    for problem, count in (SQUARE, 3), (close, 600), (Problem(300, 1000, 1e-10), 2):
        assert plan_svd(problem, count, find_decay=unasked) == plan_svd(problem, count)


@pytest.mark.parametrize("decay", [0, 1, 2])
@pytest.mark.parametrize("is_wide", [False, True])
def test_a_sample_shows_the_decay(decay, is_wide):
    X = with_singular_values(np.arange(1, 501) ** (-decay / 2), 1000, 500) + 3
    request = Request(X.T if is_wide else X, 15, True, BY_CONTRACT)
    assert abs(sampled_decay(request, 15) - decay) < 0.35
    X[:] = np.nan
    assert sampled_decay(request, 15) == 1
