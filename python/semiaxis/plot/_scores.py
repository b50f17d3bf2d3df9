"""The rows in the plane of two components, alone or with the features."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .._errors import ParameterError
from .._inputs import MatrixLike, as_integer, require_same_rows
from .._precision import Array
from .._quantiles import as_confidence
from .._text import one_line
from ._cloud import draw_by_value, draw_points
from ._groups import as_row_values, categories_of
from ._labels import Labels
from ._model import (
    chosen_components,
    component_title,
    components_of,
    feature_names,
    plain_scores,
)
from ._style import FAINT, draw_arrows, equal_scales, flat_axes, ink

MOST_ROW_LABELS = 60
ARROW_REACH = 0.8  # Of the scores'.
SHORTEST_ARROW = 0.01  # Of the longest.
PLATE = {"boxstyle": "round,pad=0.08", "alpha": 0.75, "linewidth": 0}


class _Plane:
    """Checks the arguments, and then draws the rows."""

    def __init__(
        self,
        model: Any,
        X: MatrixLike,
        groups: ArrayLike | None,
        labels: ArrayLike | None,
        components: Sequence[int] | None,
        confidence: float | None,
        ax: Axes | None,
    ) -> None:
        self.chosen = chosen_components(model, components, 2)
        if len(self.chosen) > 2:
            raise ParameterError(f"components must name one or two; got {components!r}")
        level = None if confidence is None else as_confidence(confidence)
        points = plain_scores(model, X, self.chosen)
        rows, titles = len(points), [component_title(model, index) for index in self.chosen]
        require_same_rows(X, groups, "groups")
        require_same_rows(X, labels, "labels")
        values = None if groups is None else as_row_values(groups, "groups", rows)
        self._labels = None if labels is None else as_row_values(labels, "labels", rows)
        if len(self.chosen) == 1:
            points, titles, level = np.c_[points, np.arange(rows)], [*titles, "Row"], None
        self.points, self.ax = points, flat_axes(ax)
        self.ax.axvline(0, color=FAINT, linewidth=0.8, zorder=-1)
        self.ax.axhline(0, color=FAINT, linewidth=0.8, zorder=-1)
        if values is None:
            draw_points(self.ax, points)
        else:
            name = getattr(groups, "name", None)
            title = one_line(str(name)) if name else None
            draw_by_value(self.ax, points, values, categories_of(groups), title, level)
        self.ax.set(xlabel=titles[0], ylabel=titles[1])
        self.notes = Labels(self.ax)

    def label_rows(self) -> None:
        if self._labels is not None:
            scores = self.points[:, : len(self.chosen)]
            reach = np.abs(scores).max(axis=0)
            distances = np.square(scores / np.where(reach > 0, reach, 1)).sum(axis=1)
            shown = np.argsort(-distances, kind="stable")[:MOST_ROW_LABELS]
            texts = [one_line(str(label)) for label in self._labels[shown]]
            self.notes.add(self.points[shown], texts, alpha=0.7, fontsize="x-small")


def scores(
    model: Any,
    X: MatrixLike,
    groups: ArrayLike | None = None,
    *,
    labels: ArrayLike | None = None,
    components: Sequence[int] | None = None,
    confidence: float | None = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """The scores of the rows of ``X``, unwhitened. Over 20,000 rows are drawn as a density.

    Parameters
    ----------
    model : fitted PCA, IncrementalPCA or TruncatedSVD
    groups : array_like with an entry for each row, optional
        The 20 largest groups (10 in a density) get a colour, a marker and an ellipse. Numbers and
        dates with over 20 distinct values get a colour bar, unless they are categorical.
    labels : array_like with an entry for each row, optional
        Shown for the 60 outermost rows, as far as there is room.
    components : pair of int
        Counted from 0; by default the first two. A single one is drawn against the row number.
    confidence : float or None
        The share of a Gaussian group that its ellipse holds. None draws no ellipses.
    """
    plane = _Plane(model, X, groups, labels, components, confidence, ax)
    plane.label_rows()
    return plane.ax


def _stretch(arrows: Array, points: Array) -> float:
    return float(ARROW_REACH * (np.abs(points).max() or 1) / (np.abs(arrows).max() or 1))


def biplot(
    model: Any,
    X: MatrixLike,
    groups: ArrayLike | None = None,
    *,
    labels: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    most: int = 15,
    components: Sequence[int] | None = None,
    confidence: float | None = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """`scores`, with an arrow along which each feature grows. Both axes have the same scale.

    An arrow is the feature's entries in the two directions, and all are stretched by one factor.

    Parameters
    ----------
    names : sequence of str, optional
        Of the features. By default, those of the data frame that the model was fitted on.
    most : int
        Only so many of the longest arrows are drawn, and none under a hundredth of the first.
    """
    chosen, texts = chosen_components(model, components, 2), feature_names(model, names)
    if len(chosen) != 2:
        raise ValueError(f"a biplot needs two components; got {len(chosen)}")
    arrows = components_of(model)[chosen].T.astype(np.float64)
    lengths = np.hypot(*arrows.T)
    longest = np.argsort(-lengths, kind="stable")[: as_integer(most, "most", 1)]
    longest = longest[lengths[longest] >= SHORTEST_ARROW * lengths.max()]
    plane = _Plane(model, X, groups, labels, chosen, confidence, ax)
    ax, tips = plane.ax, arrows[longest] * _stretch(arrows, plane.points)
    draw_arrows(ax, tips, ink(), 1.0)
    ax.update_datalim(1.25 * tips)
    ax.autoscale_view()
    equal_scales(ax)
    plane.notes.add(
        tips,
        [texts[j] for j in longest],
        arrows=True,
        bbox=PLATE | {"facecolor": ax.get_facecolor()},
    )
    plane.label_rows()
    if len(longest) < len(arrows):
        note = f"The {len(longest)} longest of {len(arrows):,} arrows"
        ax.set_title(note, loc="right", fontsize="small")
    return ax
