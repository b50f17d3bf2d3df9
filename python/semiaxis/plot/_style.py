"""What the figures share: their axes, their colours, and text that is shown as it is."""

from collections.abc import Sequence
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from .._precision import Array

# Okabe and Ito's palette (no yellow, grey for black), and Petroff's. Both are colour-blind safe.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#666666")
MORE_COLOURS = (
    *("#3F90DA", "#FFA90E", "#BD1F01", "#94A4A2", "#832DB6"),
    *("#A96B59", "#E76300", "#B9AC70", "#717581", "#92DADD"),
)
BLUE, ORANGE, GREEN, _, SKY, RED, _ = COLOURS
GREY, FAINT = "#8A8A8A", "#DADADA"

# For users' text, in which a dollar sign is a dollar sign.
VERBATIM: dict[str, Any] = {"parse_math": False, "usetex": False}


def ink() -> Any:
    """The colour of text, which a dark style changes."""
    return rcParams["text.color"]


def _new_axes(projection: str | None) -> Any:
    from matplotlib import pyplot  # It picks a window system, which a caller's axes do not need.

    return pyplot.figure(layout="compressed").add_subplot(projection=projection)


def flat_axes(ax: Axes | None) -> Axes:
    if ax is None:
        return unboxed(_new_axes(None))
    if not isinstance(ax, Axes) or ax.name == "3d":
        raise TypeError(f"ax must be one 2-D Matplotlib Axes; got {type(ax).__name__}")
    return ax


def solid_axes(ax: Any) -> Any:
    if ax is not None and getattr(ax, "name", None) != "3d":
        raise TypeError("ax must be 3-D, such as figure.add_subplot(projection='3d')")
    return _new_axes("3d") if ax is None else ax


def unboxed(ax: Axes) -> Axes:
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def beside(ax: Axes) -> dict[str, Any]:
    """Where a legend goes: outside the axes, if the figure will make room for it."""
    if ax.figure.figure.get_layout_engine() is None:
        return {"loc": "best"}
    return {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "frameon": False}


def equal_scales(ax: Axes) -> None:
    is_shared = any(
        len(x.get_siblings(ax)) > 1 for x in (ax.get_shared_x_axes(), ax.get_shared_y_axes())
    )
    ax.set_aspect("equal", adjustable="box" if is_shared else "datalim")


def add_legend(ax: Axes, handles: Sequence[Any], labels: Sequence[str], **style: Any) -> None:
    """The labels are set afterwards, since Matplotlib hides one that starts with an underscore."""
    legend = ax.legend(handles, [""] * len(handles), fontsize="small", **beside(ax), **style)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, **VERBATIM)
    legend.get_title().set(**VERBATIM)


def draw_arrows(ax: Axes, tips: Array, colour: str, width: float) -> Line2D:
    """From the origin. Returns a handle for a legend."""
    units: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "units": "inches"}
    head: dict[str, Any] = {"headwidth": 4.5, "headlength": 6, "headaxislength": 5}
    ax.quiver(*(0 * tips.T), *tips.T, color=colour, width=width / 72, zorder=5, **units, **head)
    return Line2D([], [], color=colour, linewidth=width)
