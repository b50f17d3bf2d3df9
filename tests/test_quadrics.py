import numpy as np
import pytest
from numpy.testing import assert_allclose

from matrices import gaussian, orthonormal
from semiaxis.geometry import Quadric

pytestmark = [pytest.mark.two_backends, pytest.mark.usefixtures("backend")]

# The squares, the last entry of b, and c.
KINDS = [
    ("two points", [1], 0, -1),
    ("point", [0], 1, -1),
    ("ellipse", [1, 2], 0, -1),
    ("imaginary ellipse", [1, 2], 0, 1),
    ("point", [1, 2], 0, 0),
    ("hyperbola", [1, -2], 0, 1),
    ("intersecting lines", [1, -2], 0, 0),
    ("parabola", [1, 0], 1, 0),
    ("parallel lines", [1, 0], 0, -1),
    ("imaginary parallel lines", [1, 0], 0, 1),
    ("coincident lines", [1, 0], 0, 0),
    ("line", [0, 0], 1, 1),
    ("empty", [0, 0], 0, 1),
    ("whole space", [0, 0], 0, 0),
    ("ellipsoid", [1, 2, 3], 0, -1),
    ("imaginary ellipsoid", [1, 2, 3], 0, 1),
    ("point", [1, 2, 3], 0, 0),
    ("hyperboloid of one sheet", [1, 2, -3], 0, -1),
    ("hyperboloid of two sheets", [1, 2, -3], 0, 1),
    ("cone", [1, 2, -3], 0, 0),
    ("elliptic paraboloid", [1, 2, 0], 1, 0),
    ("hyperbolic paraboloid", [1, -2, 0], 1, 0),
    ("elliptic cylinder", [1, 2, 0], 0, -1),
    ("imaginary elliptic cylinder", [1, 2, 0], 0, 1),
    ("line", [1, 2, 0], 0, 0),
    ("hyperbolic cylinder", [1, -2, 0], 0, 1),
    ("intersecting planes", [1, -2, 0], 0, 0),
    ("parabolic cylinder", [1, 0, 0], 1, 0),
    ("parallel planes", [1, 0, 0], 0, -1),
    ("imaginary parallel planes", [1, 0, 0], 0, 1),
    ("coincident planes", [1, 0, 0], 0, 0),
    ("plane", [0, 0, 0], 1, 0),
    ("ellipsoid", [1, 2, 3, 4], 0, -1),
    ("cylinder over cone", [1, 2, -3, 0], 0, 0),
]


@pytest.mark.parametrize(("kind", "squares", "linear", "constant"), KINDS)
def test_the_kind_survives_motion_units_and_a_factor(kind, squares, linear, constant):
    d = len(squares)
    for seed in range(24):
        turn = orthonormal(d, d, seed) if seed % 4 else np.eye(d)
        shift, factor = gaussian(d, seed=seed + 99) * (seed % 3), [1, -1e-30, 1e30][seed // 8]
        A, slope = turn * squares @ turn.T, linear * turn[:, -1]
        b, c = (
            slope - A @ shift,
            constant + ((shift @ turn) ** 2 * squares).sum() - 2 * slope @ shift,
        )
        quadric = Quadric(A * factor, b * factor, c * factor)
        units = np.geomspace(1e-9, 1e6, d)
        assert quadric.kind == Quadric(A * np.outer(units, units), b * units, c).kind == kind

        form, y = quadric.canonical(), gaussian(5, d)
        values = y**2 @ form.squares + 2 * form.linear * y[:, -1] + form.constant
        assert_allclose(quadric(form.origin + y @ form.rotation.T), values, 0, 1e-11 * abs(factor))
        assert_allclose(form.rotation.T @ form.rotation, np.eye(d), atol=1e-12)
        assert_allclose(np.linalg.det(form.rotation), 1)
        assert_allclose(
            [abs(form.linear / factor), form.constant / factor], [linear, constant * (1 - linear)]
        )
        if linear:
            assert quadric.center is None
        else:
            assert_allclose(quadric.center, np.linalg.pinv(A, 1e-9) @ A @ shift, atol=1e-12)


@pytest.mark.parametrize(
    ("A", "expected"),
    [
        ([[9, 4], [4, 3]], "positive definite"),
        ([[1, 0], [0, 1e-30]], "positive definite"),
        ([[0.1, 0.3], [0.3, 0.9]], "positive semidefinite"),
        ([[-2, 1], [1, -2]], "negative definite"),
        ([[-1, 2], [0, -1]], "negative semidefinite"),
        ([[0, 1], [1, 0]], "indefinite"),
        ([[0, 1], [-1, 0]], "zero"),
    ],
)
def test_definiteness_is_that_of_the_symmetric_part(A, expected):
    assert Quadric(A).definiteness == expected


def test_small_and_far_shapes_are_not_degenerate():
    assert Quadric(np.eye(2), [-1e6, 0], 1e12 - 1).canonical().constant == -1
    assert Quadric(np.eye(2), [0, 0], -1e-40).kind == "ellipse"
    assert Quadric(np.diag([1, 0]), [0, 1e-20], 5).kind == "parabola"
    rounded = [[1, 0.3333], [0.3333, 0.1111]]
    assert Quadric(rounded, c=-1).kind == "ellipse"
    assert Quadric(rounded, c=-1, tol=1e-3).kind == "parallel lines"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.ones((2, 3)),), "square"),
        ((np.eye(2), [1, 2, 3]), "b must be a vector of length 2"),
        ((np.eye(2), [1, 2], np.nan), "c holds NaN"),
        ((np.eye(2), [1e200, 0]), "out of range"),
    ],
)
def test_bad_coefficients_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        Quadric(*arguments)


def test_a_double_line_that_is_moved_nearly_along_itself():
    normal, shift = np.array([np.cos(np.radians(20)), np.sin(np.radians(20))]), np.array([-1, 3])
    A = np.outer(normal, normal)
    assert Quadric(A, -A @ shift, shift @ A @ shift).kind == "coincident lines"
