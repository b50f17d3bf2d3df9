"""Turning a value for each row into colours."""

from typing import Any, NamedTuple

import numpy as np

from .._precision import Array
from .._text import one_line
from ._style import COLOURS, FAINT, MORE_COLOURS

MARKERS = "os^Dv<>PXph"  # As many as share no factor with the palettes.
MOST_GROUPS = 20


class Group(NamedTuple):
    name: str
    colour: str
    marker: str


class Groups(NamedTuple):
    """A row's code is its place in ``named``. Rows with the code after the last are the rest."""

    codes: Array
    named: list[Group]
    rest: Group


def as_row_values(values: Any, name: str, rows: int) -> Array:
    array = np.asarray(values)
    if array.shape != (rows,):
        raise ValueError(
            f"{name} must have an entry for each of the {rows} rows; got {array.shape}"
        )
    return array


def is_continuous(values: Array) -> bool:
    return values.dtype.kind in "fiu" and len(np.unique(values)) > MOST_GROUPS


def _name(value: object) -> str:
    """Empty for a missing value."""
    if value is None or type(value).__name__ in ("NAType", "NaTType") or value != value:
        return ""
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def grouped(values: Array) -> Groups:
    """In sorted order, so that a group keeps its colour when the rows are shuffled."""
    if values.dtype.kind in "fiub":
        distinct, codes = np.unique(values, return_inverse=True)
        names = [_name(value) for value in distinct.tolist()]
    else:
        items = values.astype(str).tolist() if values.dtype.kind == "M" else values.tolist()
        name_of = {item: _name(item) for item in set(items)}
        names = sorted(set(name_of.values()), key=lambda name: (name.isdigit() * len(name), name))
        place = {name: code for code, name in enumerate(names)}
        code_of = {item: place[name] for item, name in name_of.items()}
        codes = np.fromiter(map(code_of.__getitem__, items), np.intp, len(items))
    present = np.flatnonzero([bool(name) for name in names])
    largest = np.argsort(-np.bincount(codes)[present], kind="stable")[:MOST_GROUPS]
    shown = present[np.sort(largest)]
    recoded = np.full(len(names), len(shown))
    recoded[shown] = np.arange(len(shown))
    palette = COLOURS if len(shown) <= len(COLOURS) else MORE_COLOURS
    named = [
        Group(one_line(names[code]), palette[i % len(palette)], MARKERS[i % len(MARKERS)])
        for i, code in enumerate(shown)
    ]
    rest = Group("(missing)" if len(shown) == len(present) else "(other)", FAINT, "o")
    return Groups(recoded[codes], named, rest)
