"""Labels that keep clear of each other."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.text import Annotation

from .._precision import Array
from ._style import GREY, VERBATIM

# A label's nearest edge is tried at these distances from its point, in points, and at these angles
# from the outward direction.
DISTANCES = np.array([2, 7, 13, 20, 28, 38, 50, 65, 85, 110, 140, 180, 230])
TURNS = np.radians(np.linspace(-180, 165, 24))
MARGIN = 1.0
SHAFT_POINTS = 40

# What a place costs, in points of distance.
TURN_COST, COVER_COST = 5.0, 18.0


def _overlaps(boxes: Array, others: Array) -> Array:
    """A box is a row of left, bottom, right and top."""
    below = (boxes[:, None, :2] < others[:, 2:]).all(axis=2)
    return np.asarray(below & (boxes[:, None, 2:] > others[:, :2]).all(axis=2))


class Labels(Artist):
    """Places annotations just before each drawing, since only then is the size of the axes known.

    They take the best free place in the order given. One that finds none is hidden.
    """

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._ax = ax
        self._notes: list[Annotation] = []
        self._tips = np.empty((0, 2))
        self.set(zorder=-np.inf, in_layout=False)
        ax.add_artist(self)

    def add(self, points: Array, texts: Sequence[str], arrows: bool = False, **style: Any) -> None:
        """With ``arrows``, the labels also avoid the lines from the origin to these points."""
        for point, text in zip(points, texts, strict=True):
            leader = {"arrowstyle": "-", "color": GREY, "lw": 0.6, "shrinkA": 0, "shrinkB": 1}
            note = self._ax.annotate(
                text,
                tuple(point),
                (0, 0),
                textcoords="offset points",
                arrowprops=leader,
                in_layout=False,
                **{"ha": "center", "va": "center", "fontsize": "small", "zorder": 6, **style},
                **VERBATIM,
            )
            self._notes.append(note)
        if arrows:
            self._tips = np.vstack([self._tips, points])

    def draw(self, renderer: Any) -> None:
        ax, unit = self._ax, renderer.points_to_pixels(1.0)
        frame, origin = ax.bbox.extents / unit, ax.transData.transform((0, 0)) / unit
        steps = np.linspace(0, 1, SHAFT_POINTS)[:, None, None]
        spots: list[Any] = [(steps * self._tips).reshape(-1, 2), *(note.xy for note in self._notes)]
        marks = np.tile(ax.transData.transform(np.vstack(spots)) / unit, 2)
        taken = np.empty((0, 4))
        for note in self._notes:
            note.set_visible(True)
            point = ax.transData.transform(note.xy) / unit
            half = super(Annotation, note).get_window_extent(renderer).size / unit / 2 + MARGIN
            angles = np.arctan2(*(point - origin)[::-1]) + TURNS
            ways = np.column_stack([np.cos(angles), np.sin(angles)])
            to_edge = np.clip(2 * ways, -1, 1) * half
            offsets = (DISTANCES[:, None, None] * ways + to_edge).reshape(-1, 2)
            boxes = np.hstack([point + offsets - half, point + offsets + half])
            costs = (DISTANCES[:, None] + TURN_COST * np.abs(TURNS)).ravel()
            costs += COVER_COST * np.sqrt(_overlaps(boxes, marks).sum(axis=1))
            is_free = (boxes[:, :2] >= frame[:2]).all(axis=1)
            is_free &= (boxes[:, 2:] <= frame[2:]).all(axis=1) & ~_overlaps(boxes, taken).any(1)
            best = int(np.where(is_free, costs, np.inf).argmin())
            note.set_visible(bool(is_free[best]))
            note.xyann = tuple(offsets[best])
            if note.arrow_patch is not None:
                note.arrow_patch.set_visible(bool(best >= 2 * len(TURNS)))
            if is_free[best]:
                taken = np.vstack([taken, boxes[best]])
