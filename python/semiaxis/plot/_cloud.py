"""Points in a plane: as markers, or as an image of their density where there are too many."""

from weakref import WeakKeyDictionary

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba, to_rgba_array
from matplotlib.dates import date2num
from matplotlib.lines import Line2D

from .._precision import Array
from ..geometry import Ellipsoid
from ._groups import MOST_GROUPS, Group, Groups, as_continuous, grouped
from ._style import BLUE, FAINT, MORE_COLOURS, VERBATIM, add_legend

MOST_MARKERS = 20_000
MOST_VECTOR_MARKERS = 2000
CELLS = 240
LONE_POINT_OPACITY = 0.35
LEAST_ELLIPSE_ROWS = 4

# So that a second set of rows on the same axes gets further colours.
_GROUPS_ON: WeakKeyDictionary[Axes, dict[str, Group]] = WeakKeyDictionary()


def _draw_density(ax: Axes, points: Array, colours: Array) -> None:
    """A cell has the mean colour of its points, so the order of the rows does not matter."""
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


def _draw_groups(ax: Axes, points: Array, groups: Groups, confidence: float | None) -> None:
    """The small groups go on top, and as markers even over a density."""
    everyone = [*groups.named, groups.rest]
    colours = to_rgba_array([group.colour for group in everyone])
    sizes = np.bincount(groups.codes, minlength=len(everyone))
    is_dense = (sizes > MOST_VECTOR_MARKERS) & (len(points) > MOST_MARKERS)
    if is_dense.any():
        rows = is_dense[groups.codes]
        _draw_density(ax, points[rows], colours[groups.codes[rows]])
    for code in [len(everyone) - 1, *np.argsort(-sizes[:-1], kind="stable")]:
        group, members = everyone[code], points[groups.codes == code]
        if len(members) and not is_dense[code]:
            crowd = int(sizes[~is_dense].sum())
            _draw_markers(ax, members, colours[code : code + 1], group.marker, crowd)
        if confidence and group is not groups.rest and len(members) >= LEAST_ELLIPSE_ROWS:
            outline = Ellipsoid.fit(members, confidence).surface(129)
            fill = to_rgba(group.colour, 0.07 * (not is_dense.any() and len(everyone) < 8))
            edge = colours[code, :3] * (0.6 if is_dense[code] else 1)  # To show on its own points.
            ax.fill(*outline.T, facecolor=fill, edgecolor=edge, linewidth=1.2)


def _draw_scale(ax: Axes, points: Array, values: Array, title: str | None) -> None:
    is_dates = values.dtype.kind == "M"
    numbers = date2num(values) if is_dates else values  # type: ignore[no-untyped-call]
    known = numbers[np.isfinite(numbers)]
    colours = colormaps["viridis"].with_extremes(bad=FAINT)
    scale = ScalarMappable(Normalize(known.min(), known.max()), colours)
    draw_points(ax, points, scale.to_rgba(numbers))
    bar = ax.figure.colorbar(scale, ax=ax)
    bar.set_label(title or "", **VERBATIM)
    if is_dates:
        bar.ax.yaxis_date()


def draw_by_value(
    ax: Axes,
    points: Array,
    values: Array,
    categories: list[str] | None,
    title: str | None,
    confidence: float | None,
) -> None:
    if categories is None and (levels := as_continuous(values)) is not None:
        _draw_scale(ax, points, levels, title)
        return
    known = _GROUPS_ON.setdefault(ax, {})
    if ax.get_legend() is None:  # The axes are new, or were cleared.
        known.clear()
    most = len(MORE_COLOURS) if len(points) > MOST_MARKERS else MOST_GROUPS
    groups = grouped(values, categories, most, known)
    _draw_groups(ax, points, groups, confidence)
    listed = [*known.values(), *[groups.rest] * bool(groups.codes.max() == len(groups.named))]
    handles = [Line2D([], [], color=x.colour, marker=x.marker, linestyle="") for x in listed]
    add_legend(ax, handles, [group.name for group in listed], title=title, alignment="left")
