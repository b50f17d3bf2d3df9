"""What a command says of its work: as text, or as JSON."""

import json
import shutil
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .._table import Table
from .._text import listed, one_line, percent
from ._fitting import Fit

DOMINANT_SHARE = 0.9
SHOWN_COMPONENTS, SHOWN_DIRECTIONS, SHOWN_FEATURES = 15, 6, 30
WIDEST = 110


def remarks(fit: Fit) -> list[str]:
    """What the reader assumed, and what the user should know of the result."""
    columns, model = fit.dataset.columns, fit.model
    names, sizes = columns.named(columns.variables), model._exact.deviations
    notes = [*fit.dataset.notes.values()]
    if constant := [names[j] for j in np.flatnonzero(sizes == 0)]:
        notes.append(f"Constant, and so of no effect: {listed(constant)}.")
    if model.n_components_ == 0:
        notes.append("No component stands out from the noise.")
    if not fit.scale and np.count_nonzero(sizes) > 1:
        share = 1 / float(np.square(sizes / sizes.max()).sum())
        if share >= DOMINANT_SHARE:
            notes.append(
                f"{one_line(names[sizes.argmax()])} alone carries {percent(share)} of the "
                "variance. If the columns are in different units, use --scale."
            )
    return notes


def facts(fit: Fit) -> dict[str, str]:
    model = fit.model
    share = float(model.explained_variance_ratio_.sum())
    return fit.account.lines() | {
        "Method": "centred, and scaled to unit variance" if fit.scale else "centred, not scaled",
        "Components": f"{model.n_components_:,}, with {percent(share)} of the variance",
    }


def leading(table: Table, rows: int, columns: int) -> Table:
    """The top left of a table, which says what it leaves out."""
    is_cut = len(table.index) > rows or len(table.columns) > columns
    values = table.values[:rows, :columns]
    cut = (
        f" (the first {' x '.join(map(str, values.shape))} of {' x '.join(map(str, table.shape))})"
    )
    return Table(values, table.index[:rows], table.columns[:columns], table.title + cut * is_cut)


def named_loadings(fit: Fit, kind: Any) -> Table:
    columns, table = fit.dataset.columns, fit.model.loadings(kind)
    return Table(table.values, columns.named(columns.variables), table.columns, table.title)


def paragraphs(lines: Mapping[str, str], notes: Iterable[str]) -> str:
    """A name is not broken, so that it can be copied."""
    entries = [*lines.items(), *(("Note", note) for note in notes)]
    indent = max(len(heading) for heading, _ in entries) + 2
    width = min(shutil.get_terminal_size((WIDEST, 0)).columns, WIDEST)
    wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    wrapper.subsequent_indent = " " * indent
    return "\n".join(wrapper.fill(f"{x + ':':<{indent}}{text}") for x, text in entries)


def as_text(fit: Fit) -> str:
    parts: list[object] = [paragraphs(facts(fit), remarks(fit))]
    if fit.model.n_components_:
        parts.append(leading(fit.model.summary(), SHOWN_COMPONENTS, SHOWN_DIRECTIONS))
        parts.append(leading(named_loadings(fit, "direction"), SHOWN_FEATURES, SHOWN_DIRECTIONS))
    return "\n\n".join(map(str, parts))


def _plain(values: Any) -> Any:
    """JSON has no infinity, so a variance that is out of range is null."""
    if values is None:
        return None
    return (values if np.isfinite(values).all() else np.ma.masked_invalid(values)).tolist()


def as_json(fit: Fit) -> str:
    model, columns, account = fit.model, fit.dataset.columns, fit.account
    result = {
        "columns": columns.named(columns.variables),
        "labels": columns.named(columns.labels),
        "unused": columns.named(columns.unused),
        "n_samples": account.used,
        "n_left_out": account.rows - account.used,
        "rows_left_out": [*account.left_out],
        "n_components": model.n_components_,
        "explained_variance": _plain(model.explained_variance_),
        "explained_variance_ratio": _plain(model.explained_variance_ratio_),
        "singular_values": _plain(model.singular_values_),
        "mean": _plain(model.mean_),
        "scale": _plain(model.scale_),
        "components": _plain(model.components_),
        "notes": remarks(fit),
    }
    return json.dumps(result, allow_nan=False)
