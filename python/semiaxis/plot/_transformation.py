"""A 2 x 2 matrix at work on the plane."""

import math
from fractions import Fraction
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
    BESIDE,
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

MOST_GRID_LINES = 12  # On each side of the origin.
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


def _eigen(A: Array) -> tuple[str, list[Array]]:
    """In words, and the real directions. Only an exact discriminant can tell a shear."""
    a, b, c, d = map(Fraction, A.ravel().tolist())
    middle, spread = float((a + d) / 2), ((a - d) / 2) ** 2 + b * c
    unit = float(np.abs(A).max()) or 1.0
    root = math.sqrt(abs(spread) / Fraction(unit) ** 2) * unit
    if spread < 0:
        return f"Eigenvalues {middle:z.3g} ± {root:.3g}i:\nno real eigenvectors", []
    if not (b or c or a - d):
        return f"Eigenvalue {middle:z.3g}, in every direction", []
    ways, values = [], [middle + root, middle - root][: 1 + bool(spread)]
    for value in values:
        rows = (A - value * np.eye(2)) / unit
        x, y = rows[np.abs(rows).max(axis=1).argmax()]
        ways.append(np.array([-y, x]) / math.hypot(x, y))
    listed = " and ".join(f"{value:z.3g}" for value in values)
    return f"Eigenvector{'s' * bool(spread)}, of {listed}", ways


def _grid(reach: float) -> Array:
    step = 10 ** max(math.ceil(math.log10(reach / MOST_GRID_LINES)), 0)
    count = min(math.ceil(reach / step), MOST_GRID_LINES)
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
    a, b, c, d = matrix.ravel().tolist()
    left, values, right = np.linalg.svd(matrix)
    circle, image = np.column_stack([np.cos(TURN), np.sin(TURN)]), SQUARE @ matrix.T
    reach = 1.2 * max(1, values[0], np.abs(image).max())
    eigen_text, ways = _eigen(matrix)

    ax = flat_axes(ax)
    ax.add_collection(LineCollection([*_grid(reach)], colors=FAINT, linewidths=0.6, zorder=0))
    moved = _grid(float(MOST_GRID_LINES)) @ matrix.T
    ax.add_collection(LineCollection([*moved], colors=SKY, linewidths=0.6, alpha=0.7, zorder=1))
    entries: dict[str, Any] = {
        "Unit circle": ax.plot(*circle.T, color=GREY, linewidth=1.2)[0],
        "Its image": ax.plot(*(circle @ matrix.T).T, color=BLUE, linewidth=2)[0],
        f"Image of the unit square:\ndeterminant {a * d - b * c:z.3g}": ax.fill(
            *image.T, facecolor=to_rgba(ORANGE, 0.3), edgecolor=ORANGE
        )[0],
        "Right singular vectors": draw_arrows(ax, right, GREY, 1.4),
        f"Their images, of length\n{values[0]:.3g} and {values[1] * (a * d != b * c):.3g}": (
            draw_arrows(ax, (left * values).T, GREEN, 2)
        ),
        eigen_text: Line2D([], [], color=RED, linestyle="--" if ways else ""),
    }
    for way in ways:
        ax.plot(*np.outer(way, [-2 * reach, 2 * reach]), "--", color=RED, lw=1.2, gid="eigenvector")
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal", anchor="W")
    ax.set_title(f"A = [[{a:z.3g}, {b:z.3g}], [{c:z.3g}, {d:z.3g}]]", fontsize="medium")
    add_legend(ax, [*entries.values()], [*entries], **BESIDE)
    return ax
