"""A 2 x 2 matrix at work on the plane."""

import math
from decimal import Decimal
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from .._precision import Array
from ..geometry._points import as_square
from ._style import (
    BLUE,
    FAINT,
    GREEN,
    GREY,
    ORANGE,
    RED,
    SKY,
    add_legend,
    draw_arrows,
    flat_axes,
)
from ._surfaces import TURN

ROUNDING = Decimal(2) ** -50

# On each side of the origin. A matrix that shrinks needs more lines to fill the frame.
GRID_LINES, MOST_GRID_LINES = 12, 40
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


def _difference(first: Decimal, second: Decimal, size: Decimal | None = None) -> Decimal:
    """Zero if the rounding of the entries could explain it. Decimals cannot overflow."""
    size = size or abs(first) + abs(second)
    return first - second if abs(first - second) > ROUNDING * size else Decimal(0)


def _shown(value: Decimal, digits: int = 3) -> str:
    is_in_range = not value or abs(value.adjusted()) < 300
    return format(float(value) if is_in_range else value, f"z.{digits}g")


def _eigen(a: Decimal, b: Decimal, c: Decimal, d: Decimal) -> tuple[str, list[Array]]:
    """In words, and the real directions."""
    middle, half, size = (a + d) / 2, (a - d) / 2, abs(a) + abs(d)
    if max(abs(b), abs(c), abs(half)) <= ROUNDING * size:
        return f"Eigenvalue {_shown(middle)}, in every direction", []
    spread = _difference(half * half, -b * c, abs(half) * size + abs(b * c))
    root = abs(spread).sqrt()
    if spread < 0:
        return f"Eigenvalues {_shown(middle)} ± {_shown(root)}i:\nno real eigenvectors", []
    larger = middle + root.copy_sign(middle)
    values = sorted({larger, _difference(a * d, b * c) / larger} if spread else {middle})[::-1]
    ways = []
    for value in values:
        x, y = max((a - value, b), (c, d - value), key=lambda row: abs(row[0]) + abs(row[1]))
        ways.append(np.array([float(part / (x * x + y * y).sqrt()) for part in (-y, x)]))
    digits = next(n for n in range(3, 30) if len({_shown(x, n) for x in values}) == len(values))
    listed = " and ".join(_shown(value, digits) for value in values)
    return f"Eigenvector{'s' * bool(spread)}, of {listed}", ways


def _grid(step: float, count: int) -> Array:
    places, end = np.arange(-count, count + 1.0) * step, count * step
    upright = np.array([[[x, -end], [x, end]] for x in places])
    return np.vstack([upright, upright[..., ::-1]])


def transformation(A: ArrayLike, *, ax: Axes | None = None) -> Axes:
    """What a 2 x 2 matrix does to the grid, the unit circle and the unit square.

    The square becomes a parallelogram whose signed area is the determinant. The circle becomes an
    ellipse, whose semi-axes are the singular values. Eigenvectors are the lines that stay in place.
    """
    matrix = as_square(A, "A").astype(np.float64)
    if matrix.shape != (2, 2):
        raise ValueError(f"A must be 2 x 2; got shape {matrix.shape}")
    a, b, c, d = entries = [*map(Decimal, matrix.ravel().tolist())]
    determinant = _difference(a * d, b * c)
    left, values, right = np.linalg.svd(matrix)
    circle, image = np.column_stack([np.cos(TURN), np.sin(TURN)]), SQUARE @ matrix.T
    reach = 1.2 * max(1, values[0], np.abs(image).max())
    eigen_text, ways = _eigen(*entries)
    lengths = Decimal(values[0]), abs(determinant) / Decimal(values[0] or 1)
    step = 10.0 ** max(math.ceil(math.log10(reach / GRID_LINES)), 0)
    lines = math.ceil(1.5 * reach / max(step * values[1], 1.5 * reach / MOST_GRID_LINES))

    ax = flat_axes(ax)
    still = LineCollection([*_grid(step, GRID_LINES)], colors=FAINT, linewidths=0.6, zorder=0)
    moved = LineCollection([*_grid(step, lines) @ matrix.T], colors=SKY, linewidths=0.6, zorder=1)
    ax.add_collection(still, autolim=False)
    handles: dict[str, Any] = {
        "Image of the grey grid": ax.add_collection(moved, autolim=False),
        "Unit circle": ax.plot(*circle.T, color=GREY, linewidth=1.2)[0],
        "Its image": ax.plot(*(circle @ matrix.T).T, color=BLUE, linewidth=2)[0],
        f"Image of the unit square:\ndeterminant {_shown(determinant)}": ax.fill(
            *image.T, facecolor=to_rgba(ORANGE, 0.3), edgecolor=ORANGE
        )[0],
        "Right singular vectors": draw_arrows(ax, right, GREY, 1.4),
        f"Their images, of length\n{_shown(lengths[0])} and {_shown(lengths[1])}": (
            draw_arrows(ax, (left * values).T, GREEN, 2)
        ),
        eigen_text: Line2D([], [], color=RED, linestyle="--" if ways else ""),
    }
    for way in ways:
        ax.plot(*np.outer(way, [-2 * reach, 2 * reach]), "--", color=RED, lw=1.2, gid="eigenvector")
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    ax.set_title(
        "A = [[{:z.6g}, {:z.6g}], [{:z.6g}, {:z.6g}]]".format(*matrix.flat), fontsize="medium"
    )
    add_legend(ax, [*handles.values()], [*handles])
    return ax
