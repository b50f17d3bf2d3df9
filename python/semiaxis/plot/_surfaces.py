"""Conics and quadrics as curves and grids of points, in their canonical coordinates.

They are parametrized and not traced, since a tracer misses those whose equation never changes sign.
"""

import math

import numpy as np

from .._precision import Array
from ..geometry._quadric import Canonical

STEPS = 61
TURN = np.linspace(0, 2 * math.pi, 2 * STEPS - 1)
SPAN = np.linspace(-1, 1, STEPS)


def natural_reach(form: Canonical) -> float:
    """A distance from the origin within which the shape shows its character."""
    squares = np.abs(form.squares[form.squares != 0]).astype(np.float64)
    if not len(squares):
        return 1.0
    if form.linear:
        return 4 * abs(form.linear) / float(squares.max())
    return 2.5 * math.sqrt(abs(form.constant) / squares.min()) or 1.0


def _branch(along: float, across: float, level: float, reach: float) -> Array:
    """Of ``along x^2 + across y^2 = level``, a hyperbola that crosses the positive x axis."""
    a, b = math.sqrt(level / along), math.sqrt(-level / across)
    steps = SPAN * min(math.asinh(reach / b), math.acosh(max(reach / a, 1.2)))
    return np.column_stack([a * np.cosh(steps), b * np.sinh(steps)])


def conic_curves(
    first: float, second: float, linear: float, level: float, reach: float
) -> list[Array]:
    """Of ``first x^2 + second y^2 + 2 linear y = level``. ``first`` is 0 only if ``second`` is."""
    if linear:
        width = min(reach, math.sqrt(abs(2 * linear * reach / first))) if first else reach
        return [np.column_stack([width * SPAN, -first * (width * SPAN) ** 2 / (2 * linear)])]
    if not first or (level / first < 0 and (not second or level / second < 0)):
        return []
    if not second:
        offset = math.sqrt(level / first)
        return [np.column_stack([np.full(STEPS, x), reach * SPAN]) for x in {offset, -offset}]
    if (first > 0) == (second > 0):
        radii = np.sqrt(np.abs([level / first, level / second]))
        return [np.column_stack([np.cos(TURN), np.sin(TURN)]) * radii]
    if not level:
        way = np.sqrt(np.abs([second, first]))
        return [np.outer(SPAN, way * [1, sign] * reach / way.max()) for sign in (1, -1)]
    if level / first > 0:
        branch = _branch(first, second, level, reach)
    else:
        branch = _branch(second, first, level, reach)[:, ::-1]
    return [branch, -branch]


def _revolved(squares: Array, level: float, reach: float) -> list[Array]:
    """Two of the squares share a sign, and their plane is swept by a conic."""
    axis = 0 if squares[0] > 0 > squares[1] else 2
    around = [j for j in range(3) if j != axis]
    least = squares[around][np.abs(squares[around]).argmin()]
    circle = np.column_stack([np.cos(TURN), np.sin(TURN)]) * np.sqrt(least / squares[around])
    curves, sheets = conic_curves(least, squares[axis], 0, level, reach), []
    for curve in curves:
        half = curve[curve[:, 0] >= -1e-9 * np.abs(curve[:, 0]).max()]
        half = half[np.argsort(half[:, 1], kind="stable")]
        if len(half) > 1:
            sheet = np.empty((len(half), len(TURN), 3))
            sheet[..., around], sheet[..., axis] = half[:, :1, None] * circle, half[:, 1:]
            sheets.append(sheet)
    return sheets


def quadric_sheets(form: Canonical, reach: float) -> list[Array]:
    """Each is a grid of points, of shape (rows, columns, 3)."""
    squares, level = form.squares.astype(np.float64), -form.constant
    if squares.all():
        return _revolved(squares, level, reach)
    if form.linear and squares[1]:
        widths = np.sqrt(np.abs(2 * form.linear * reach / squares[:2]))
        x, y = (
            np.outer(SPAN[STEPS // 2 :], np.cos(TURN)),
            np.outer(SPAN[STEPS // 2 :], np.sin(TURN)),
        )
        x, y = x * widths[0], y * widths[1]
        return [np.dstack([x, y, -(squares[0] * x**2 + squares[1] * y**2) / (2 * form.linear)])]
    plane, free = ([0, 2], 1) if form.linear else ([0, 1], 2)
    sheets = []
    for curve in conic_curves(squares[0], squares[1], form.linear, level, reach):
        sheet = np.empty((9, len(curve), 3))
        sheet[..., plane], sheet[..., free] = curve, np.linspace(-reach, reach, 9)[:, None]
        sheets.append(sheet)
    return sheets
