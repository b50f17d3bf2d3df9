"""Ellipses, ellipsoids and quadrics, in their true proportions."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.ticker import MaxNLocator

from .._errors import ParameterError
from .._inputs import MatrixLike, as_matrix, as_real, column_names, dense
from .._precision import Array
from .._text import one_line
from ..geometry import Ellipsoid, Quadric
from ._cloud import draw_points
from ._style import BLUE, COLOURS, GREY, SKY, VERBATIM, equal_scales, flat_axes, ink, solid_axes
from ._surfaces import conic_curves, natural_reach, quadric_sheets

MOST_SOLID_POINTS = 5000
GRID = 49
THINNEST_SIDE = 0.3  # Of the longest: a thinner box has no room for its ticks.


def _fitted(
    shape: Ellipsoid | MatrixLike, confidence: float | None, dimensions: int
) -> tuple[Ellipsoid, Array | None, list[str]]:
    """With the rows that it was fitted to, and the names of the axes."""
    if isinstance(shape, Ellipsoid):
        if confidence not in (None, shape.confidence):
            raise ParameterError(f"this Ellipsoid has its own confidence, {shape.confidence}")
        fitted, points, names = shape, None, shape._names
    else:
        points, names = dense(as_matrix(shape)), column_names(shape)
        fitted = Ellipsoid.fit(points, 0.95 if confidence is None else confidence)
    if len(fitted.center) != dimensions:
        raise ValueError(
            f"this figure needs {dimensions} dimensions, not {len(fitted.center)}; "
            f"pick {dimensions} columns, or pass the scores of a PCA({dimensions})"
        )
    return fitted, points, [*"xyz"[:dimensions]] if names is None else [*map(one_line, names)]


def _finish(ax: Any, names: list[str], title: str) -> Any:
    """Gives every axis the same scale."""
    for letter, name in zip("xyz", names, strict=False):
        getattr(ax, f"set_{letter}label")(
            name, labelpad=10 if ax.name == "3d" else None, **VERBATIM
        )
    ax.set_title(title, fontsize="medium")
    if ax.name != "3d":
        equal_scales(ax)
        return ax
    limits = np.vstack([ax.xy_dataLim.intervalx, ax.xy_dataLim.intervaly, ax.zz_dataLim.intervalx])
    limits = limits if np.isfinite(limits).all() else np.tile([-1.0, 1.0], (3, 1))
    sides = np.ptp(limits, axis=1)
    sides = 1.05 * np.maximum(sides, THINNEST_SIDE * sides.max() or 1)
    for letter, middle, side in zip("xyz", limits.mean(axis=1), sides, strict=True):
        getattr(ax, f"set_{letter}lim")(middle - side / 2, middle + side / 2)
        getattr(ax, f"{letter}axis").set_major_locator(MaxNLocator(round(5 * side / sides.max())))
    ax.set_box_aspect(sides / sides.max(), zoom=0.9)
    return ax


def _draw_semi_axes(ax: Any, shape: Ellipsoid, colours: tuple[str, ...]) -> None:
    for tip, colour in zip((shape.rotation * shape.semi_axes).T, colours, strict=False):
        ax.plot(*np.column_stack([shape.center, shape.center + tip]), color=colour, lw=2, zorder=9)


def _draw_sheet(ax: Any, sheet: Array, opacity: float) -> None:
    if not np.ptp(sheet, axis=1).any():  # A line or a point has no area.
        ax.plot(*sheet[:, 0].T, color=BLUE, marker="" if np.ptp(sheet, axis=0).any() else "o")
        return
    style = {"color": SKY, "edgecolor": to_rgba(BLUE, 0.3), "linewidth": 0.3, "alpha": opacity}
    ax.plot_surface(*np.moveaxis(sheet, 2, 0), rcount=24, ccount=40, **style)


def ellipse(
    shape: Ellipsoid | MatrixLike,
    confidence: float | None = None,
    *,
    color: Any = BLUE,
    ax: Axes | None = None,
) -> Axes:
    """A confidence ellipse and its semi-axes.

    ``shape`` is an `Ellipsoid` in 2-D, or rows of two columns. Those are drawn too, with the
    ellipse that holds the share ``confidence``, by default 0.95.
    """
    fitted, points, names = _fitted(shape, confidence, 2)
    ax = flat_axes(ax)
    if points is not None:
        draw_points(ax, points.astype(np.float64), to_rgba_array(color))
    ax.fill(*fitted.surface(257).T, facecolor=to_rgba(color, 0.1), edgecolor=color, linewidth=1.5)
    _draw_semi_axes(ax, fitted, (ink(), ink()))
    _finish(ax, names, f"{100 * fitted.confidence:g}% ellipse")
    return ax


def ellipsoid(
    shape: Ellipsoid | MatrixLike, confidence: float | None = None, *, ax: Any = None
) -> Any:
    """As `ellipse`, in 3-D. Of more than 5,000 rows, an even sample is drawn."""
    fitted, points, names = _fitted(shape, confidence, 3)
    ax = solid_axes(ax)
    _draw_sheet(ax, fitted.surface(GRID).reshape(GRID, GRID, 3).astype(np.float64), 0.2)
    if points is not None:
        shown = points[:: math.ceil(len(points) / MOST_SOLID_POINTS)]
        ax.plot(*shown.T, ".", color=ink(), markersize=2.5, alpha=0.5)
    _draw_semi_axes(ax, fitted, COLOURS[1:4])
    return _finish(ax, names, f"{100 * fitted.confidence:g}% ellipsoid")


def quadric(shape: Quadric, *, reach: float | None = None, ax: Any = None) -> Any:
    """A conic or a quadric surface, titled with its kind. One with no real points is left blank.

    ``reach`` is about how far an unbounded one is followed from its centre or vertex. A quadric in
    3-D needs 3-D axes.
    """
    if not isinstance(shape, Quadric):
        raise TypeError(f"shape must be a semiaxis.geometry.Quadric; got {type(shape).__name__}")
    form, dimensions = shape.canonical(), len(shape.A)
    if dimensions not in (2, 3):
        raise ValueError(f"only a quadric in 2 or 3 dimensions can be drawn; got {dimensions}")
    reach = natural_reach(form) if reach is None else as_real(reach, "reach")
    if not 0 < reach < math.inf:
        raise ParameterError(f"reach must be a positive distance; got {reach}")
    if dimensions == 3:
        ax = solid_axes(ax)
        for sheet in quadric_sheets(form, reach):
            _draw_sheet(ax, sheet @ form.rotation.T + form.origin, 0.55)
    else:
        ax, (first, second) = flat_axes(ax), form.squares.tolist()
        for way in form.rotation.T:
            style = {"color": GREY, "linewidth": 0.7, "linestyle": ":", "gid": "axis"}
            ax.axline(form.origin, slope=way[1] / way[0] if way[0] else math.inf, **style)
        for curve in conic_curves(first, second, form.linear, -form.constant, reach):
            marker = "" if np.ptp(curve, axis=0).any() else "o"
            ax.plot(*(curve @ form.rotation.T + form.origin).T, color=BLUE, marker=marker)
    return _finish(ax, [*"xyz"[:dimensions]], shape.kind.capitalize())
