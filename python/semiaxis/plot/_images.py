"""Components and reconstructions of rows that are pictures."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .._inputs import MatrixLike, as_integer, as_matrix, dense, is_frame
from .._precision import Array
from .._text import percent
from ._model import chosen_components, component_title, components_of, unwhitened
from ._style import flat_axes

GAP, CAPTION = 0.06, 0.24  # Of a tile's longer side.
DEFAULT_IMAGES = 12
MOST_ROWS = 6
MOST_COUNTS = 5


def _image_shape(shape: Sequence[int] | None, features: int) -> tuple[int, ...]:
    if shape is None:
        if math.isqrt(features) ** 2 != features:
            raise ValueError(f"{features} features are not a square picture; give its shape")
        return (math.isqrt(features),) * 2
    sides = tuple(as_integer(side, "shape", 1) for side in np.atleast_1d(shape).tolist())
    if len(sides) < 2 or sides[2:] not in ((), (1,), (3,)) or math.prod(sides) != features:
        raise ValueError(
            f"shape must be (height, width) or (height, width, 3), with a product of {features}; "
            f"got {sides}"
        )
    return sides[:2] if sides[2:] == (1,) else sides


def _draw_tiles(
    ax: Axes, tiles: Array, columns: int, captions: Sequence[str], colours: str
) -> Axes:
    """The tiles hold values from 0 to 1. The captions go above the first so many."""
    height, width = tiles.shape[1:3]
    gap, caption = GAP * max(height, width), CAPTION * max(height, width)
    down = height + (caption if len(captions) > columns else gap)
    size = min(8.5, 50 / columns)
    for place, tile in enumerate(tiles.clip(0, 1)):
        left, top = place % columns * (width + gap), place // columns * down
        extent = (left, left + width, top + height, top)
        ax.imshow(tile, cmap=colours, vmin=0, vmax=1, extent=extent)
        if place < len(captions):
            middle = left + width / 2
            ax.text(middle, top - gap / 3, captions[place], ha="center", va="bottom", size=size)
    bottom = (len(tiles) - 1) // columns * down + height
    ax.set(xlim=(0, columns * (width + gap) - gap), ylim=(bottom, -caption))
    ax.set_axis_off()
    return ax


def component_images(
    model: Any,
    shape: Sequence[int] | None = None,
    components: Sequence[int] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """The directions as pictures, each on its own scale: red is positive, and blue negative.

    Parameters
    ----------
    shape : (height, width) or (height, width, 3), optional
        By default, a grey square.
    components : sequence of int, optional
        Counted from 0. By default, up to the first twelve.
    """
    chosen = chosen_components(model, components, DEFAULT_IMAGES)
    directions = components_of(model)[chosen]
    sides = _image_shape(shape, directions.shape[1])
    tiles = 0.5 + directions / (2 * np.abs(directions).max(axis=1, keepdims=True))
    columns = min(math.ceil(math.sqrt(4 / 3 * len(chosen) * sides[0] / sides[1])), len(chosen))
    captions = [component_title(model, index) for index in chosen]
    return _draw_tiles(flat_axes(ax), tiles.reshape(-1, *sides), columns, captions, "RdBu_r")


def reconstructions(
    model: Any,
    X: MatrixLike,
    shape: Sequence[int] | None = None,
    counts: Sequence[int] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """The first six rows of ``X`` as pictures, beside what their leading components rebuild.

    Parameters
    ----------
    X : matrix, or a single row
    shape : (height, width) or (height, width, 3), optional
        By default, a grey square.
    counts : sequence of int, optional
        How many components each column uses. By default up to five counts, from 1 to all.
    """
    have, features = components_of(model).shape
    sides, plain = _image_shape(shape, features), unwhitened(model)
    if counts is None:
        counts = sorted({min(round(x), have) for x in np.geomspace(1, max(have, 1), MOST_COUNTS)})
    why = ", the number that the model has"
    counts = [as_integer(x, "counts", 0, have, why) for x in np.atleast_1d(counts).tolist()]
    given: Any = X
    if not is_frame(given) and np.ndim(given) == 1:
        given = np.asarray(given)[None]
    if len(np.shape(given)) != 2:
        raise ValueError(f"X must be rows of {features} features; got shape {np.shape(given)}")
    given = (given.tocsr() if hasattr(given, "tocsr") else given)[:MOST_ROWS]
    rows, scores = dense(as_matrix(given, missing=True)), np.asarray(plain.transform(given))
    rebuilt = [plain.inverse_transform(scores * (np.arange(have) < count)) for count in counts]
    low, high = float(np.nanmin(rows)), float(np.nanmax(rows))
    tiles = (np.stack([rows, *rebuilt], axis=1) - low) / (high - low or 1)
    shares = model.explained_variance_ratio_
    captions = ["Original", *(f"k = {k}\n{percent(shares[:k].sum())}" for k in counts)]
    return _draw_tiles(flat_axes(ax), tiles.reshape(-1, *sides), len(captions), captions, "gray")
