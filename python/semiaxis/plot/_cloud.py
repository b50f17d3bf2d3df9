"""Points in a plane: as markers, or as an image of their density where there are too many."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba, to_rgba_array
from matplotlib.lines import Line2D

from .._precision import Array
from ..geometry import Ellipsoid
from ._groups import Groups, grouped, is_continuous
from ._style import BESIDE, BLUE, FAINT, VERBATIM, add_legend

MOST_MARKERS = 20_000
MOST_VECTOR_MARKERS = 2000
CELLS = 240
LONE_POINT_OPACITY = 0.35
LEAST_ELLIPSE_ROWS = 4


def _draw_density(ax: Axes, points: Array, colours: Array) -> None:
    """A cell has the mean colour of its points, so that no group hides another."""
    cells, extent = np.zeros(len(points), np.intp), []
    for column in points.T:
        low, high = column.min(), column.max()
        width = (high - low) or abs(high) or 1.0
        cells = cells * CELLS + ((column - low) / width * (CELLS - 1) + 0.5).astype(np.intp)
        extent += [low - width / (CELLS - 1) / 2, low + width + width / (CELLS - 1) / 2]
    counts = np.bincount(cells, minlength=CELLS**2)
    filled = np.maximum(counts, 1)
    image = np.empty((CELLS**2, 4))
    for channel in range(3):
        shades = np.broadcast_to(colours[:, channel], len(cells))
        image[:, channel] = np.bincount(cells, shades, CELLS**2) / filled
    depth = np.log(filled) / np.log(counts.max() + 1)
    image[:, 3] = (counts > 0) * (LONE_POINT_OPACITY + (1 - LONE_POINT_OPACITY) * depth)
    picture = ax.imshow(
        image.clip(0, 1).reshape(CELLS, CELLS, 4).swapaxes(0, 1),
        extent=(extent[0], extent[1], extent[2], extent[3]),
        origin="lower",
        aspect=ax.get_aspect(),
        interpolation="nearest",
    )
    picture.sticky_edges.x.clear()
    picture.sticky_edges.y.clear()
    ax.autoscale()


def _draw_markers(ax: Axes, points: Array, colours: Array, marker: str, total: int) -> None:
    crowding = max(total / 300, 1)
    ax.scatter(
        points[:, 0],
        points[:, 1],
        s=max(22 / crowding**0.45, 3),
        c=colours,
        marker=marker,
        alpha=max(0.85 / crowding**0.15, 0.45),
        linewidths=0,
        rasterized=total > MOST_VECTOR_MARKERS,
    )


def draw_points(ax: Axes, points: Array, colours: Array | None = None) -> None:
    colours = to_rgba_array(BLUE) if colours is None else colours
    if len(points) > MOST_MARKERS:
        _draw_density(ax, points, colours)
    else:
        _draw_markers(ax, points, colours, "o", len(points))


def _draw_groups(
    ax: Axes, points: Array, groups: Groups, title: str | None, confidence: float | None
) -> None:
    everyone, is_dense = [*groups.named, groups.rest], len(points) > MOST_MARKERS
    colours = to_rgba_array([group.colour for group in everyone])
    if is_dense:
        _draw_density(ax, points, colours[groups.codes])
    handles, names = [], []
    for code, group in enumerate(everyone):
        members = points[groups.codes == code]
        if not len(members):
            continue
        marker = "o" if is_dense else group.marker
        if not is_dense:
            _draw_markers(ax, members, colours[code : code + 1], marker, len(points))
        if confidence and group is not groups.rest and len(members) >= LEAST_ELLIPSE_ROWS:
            outline = Ellipsoid.fit(members, confidence).surface(129)
            fill = to_rgba(group.colour, 0 if is_dense else 0.07)
            edge = colours[code, :3] * (0.6 if is_dense else 1)  # It must show on its own points.
            ax.fill(*outline.T, facecolor=fill, edgecolor=edge, linewidth=1.2)
        handles.append(Line2D([], [], color=group.colour, marker=marker, linestyle=""))
        names.append(group.name)
    add_legend(ax, handles, names, title=title, alignment="left", **BESIDE)


def draw_by_value(
    ax: Axes, points: Array, values: Array, title: str | None, confidence: float | None
) -> None:
    """Numbers with many distinct values get a colour bar, and anything else is a group."""
    if not is_continuous(values):
        _draw_groups(ax, points, grouped(values), title, confidence)
        return
    known = values[np.isfinite(values)]
    colours = colormaps["viridis"].with_extremes(bad=FAINT)
    scale = ScalarMappable(Normalize(known.min(), known.max()), colours)
    draw_points(ax, points, scale.to_rgba(values))
    ax.figure.colorbar(scale, ax=ax).set_label(title or "", **VERBATIM)
