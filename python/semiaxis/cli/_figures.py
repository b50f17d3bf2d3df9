"""The report's figures, and the sample of rows that they are drawn from."""

import io
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import plot
from .._text import one_line
from ..plot._groups import MOST_GROUPS
from ..plot._scree import LEAST_SHOWN
from ..plot._style import VERBATIM, unboxed
from ._fitting import Fit, stacked
from ._rows import usable

SAMPLE_CELLS = 1 << 22
SAMPLE_ROWS = (500, 200_000)
MOST_NAMED_ROWS = 60
WIDTH = 8.6

# The browser draws the text, so it has every script's letters.
SVG: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "semiaxis"}


class Sample(NamedTuple):
    values: Any
    labels: dict[int, list[str]]  # Of the label columns that a figure shows.


def sampled(fit: Fit) -> Sample:
    """All the rows that were used, or as many as a figure needs, drawn with a fixed seed."""
    columns, rows, matrix = fit.dataset.columns, fit.account.used, fit.dataset.matrix
    row_cells = fit.features if matrix is None else matrix.size // matrix.shape[0] + 1
    share = np.clip(SAMPLE_CELLS // row_cells, *SAMPLE_ROWS) / rows
    shown = {columns.color} - {None} | set(range(len(columns.labels) * (rows <= MOST_NAMED_ROWS)))
    random, parts = np.random.default_rng(0), []
    labels: dict[Any, list[str]] = {j: [] for j in shown}
    for batch in fit.batches():
        is_used, values = usable(batch, fit.fills_gaps)
        picked = np.flatnonzero(random.random(values.shape[0]) < share)
        parts.append(values[picked])
        for j, texts in labels.items():
            texts += [batch.label(j, place) for place in np.flatnonzero(is_used)[picked].tolist()]
    return Sample(fit.complete(stacked(parts)), labels)


def _svg(draw: Callable[[Axes], object], height: float) -> bytes:
    with matplotlib.style.context(["default", SVG]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure, file = Figure((WIDTH, height), layout="constrained"), io.BytesIO()
        draw(unboxed(figure.add_subplot()))
        figure.savefig(file, format="svg", dpi=170, metadata=dict.fromkeys(("Date", "Creator")))
    return file.getvalue()


def _colouring(fit: Fit, texts: list[str]) -> Any:
    """Numbers with many values are a scale, and not groups."""
    numbers = fit.dataset.spelling.all_values(texts) if len(set(texts)) > MOST_GROUPS else None
    return np.array(texts, object) if numbers is None else np.array(numbers)


def _draw_rows(fit: Fit, model: Any, sample: Sample, ax: Axes) -> None:
    columns = fit.dataset.columns
    groups = None if columns.color is None else _colouring(fit, sample.labels[columns.color])
    distinct = [
        texts for _, texts in sorted(sample.labels.items()) if len(set(texts)) == len(texts)
    ]
    labels = distinct[0] if distinct and len(distinct[0]) <= MOST_NAMED_ROWS else None
    if model.n_components_ > 1:
        names = columns.named(columns.variables)
        plot.biplot(model, sample.values, groups, labels=labels, names=names, ax=ax)
    else:
        plot.scores(model, sample.values, groups, labels=labels, ax=ax)
    if columns.color is not None:
        title = one_line(columns.names[columns.labels[columns.color]])
        if legend := ax.get_legend():
            legend.set_title(title)
        else:
            ax.figure.axes[-1].set_ylabel(title, **VERBATIM)


def figures(fit: Fit, sample: Sample) -> dict[str, bytes]:
    count, columns = fit.model.n_components_, fit.dataset.columns
    longer, names = fit.longer(max(2 * count, LEAST_SHOWN)), columns.named(columns.variables)
    plane, weighed = (fit.model if count >= least else longer for least in (2, 1))
    chosen = None if count else range(min(longer.n_components_, 2))
    height = 1.5 + 0.26 * min(fit.features, 20)
    return {
        "scree": _svg(lambda ax: plot.scree(longer, keep=count, ax=ax), 3.6),
        "biplot": _svg(lambda ax: _draw_rows(fit, plane, sample, ax), 6.4),
        "loadings": _svg(lambda ax: plot.loadings(weighed, chosen, names=names, ax=ax), height),
    }
