"""Turning a value for each row into colours."""

import datetime
from collections.abc import Iterable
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
    """NumPy would turn a list's NaN into the text "nan", and may hold numbers as objects."""
    array = np.asarray(values, object if isinstance(values, list | tuple) else None)
    if array.shape != (rows,):
        raise ValueError(
            f"{name} must have an entry for each of the {rows} rows; got {array.shape}"
        )
    if array.dtype == object and all(isinstance(x, int | float | np.number) for x in array):
        return np.array(array.tolist())
    return array


def categories_of(values: Any) -> list[str] | None:
    """In their order, for a pandas categorical."""
    categories = getattr(getattr(values, "dtype", None), "categories", None)
    return [*map(_name, categories)] if isinstance(categories, Iterable) else None


def _is_missing(value: object) -> bool:
    return value is None or type(value).__name__ in ("NAType", "NaTType") or bool(value != value)


def as_continuous(values: Array) -> Array | None:
    """Numbers or dates that are too many for groups. Dates keep their local time."""
    if values.dtype == object:
        if all(isinstance(x, int | float | np.number) or _is_missing(x) for x in values):
            values = np.array([np.nan if _is_missing(x) else x for x in values], float)
        elif all(isinstance(x, datetime.date) or _is_missing(x) for x in values):
            values = np.array([None if _is_missing(x) else str(x)[:19] for x in values], "M8[s]")
    is_many = values.dtype.kind in "fiuM" and len(np.unique(values)) > MOST_GROUPS
    return values if is_many else None


def _name(value: object) -> str:
    """Empty for a missing value."""
    if _is_missing(value):
        return ""
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, "auto"))
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)


def _coded(values: Array, categories: list[str] | None) -> tuple[list[str], Array]:
    """In sorted order, so that a group keeps its colour when the rows are shuffled."""
    if values.dtype.kind in "fiubM" and categories is None:
        distinct, codes = np.unique(values, return_inverse=True)
        return [*map(_name, distinct)], codes
    items = [*values] if values.dtype.kind in "fM" else values.tolist()
    name_of = {item: _name(item) for item in set(items)}
    ranks = {name: rank for rank, name in enumerate(categories or ())}
    names = sorted(set(name_of.values()), key=lambda x: (ranks.get(x, x.isdigit() * len(x)), x))
    place = {name: code for code, name in enumerate(names)}
    code_of = {item: place[name] for item, name in name_of.items()}
    return names, np.fromiter(map(code_of.__getitem__, items), np.intp, len(items))


def grouped(
    values: Array, categories: list[str] | None, most: int, known: dict[str, Group]
) -> Groups:
    """``known`` has the groups that are on the axes already, and gains the new ones."""
    names, codes = _coded(values, categories)
    present = np.flatnonzero([bool(name) for name in names])
    shown = present[np.sort(np.argsort(-np.bincount(codes)[present], kind="stable")[:most])]
    recoded = np.full(len(names), len(shown))
    recoded[shown] = np.arange(len(shown))
    palette = COLOURS if len(known) + len(shown) <= len(COLOURS) else MORE_COLOURS
    for name in (names[code] for code in shown):
        colour, marker = palette[len(known) % len(palette)], MARKERS[len(known) % len(MARKERS)]
        known.setdefault(name, Group(one_line(name), colour, marker))
    rest = Group("(missing)" if len(shown) == len(present) else "(other)", FAINT, "o")
    return Groups(recoded[codes], [known[names[code]] for code in shown], rest)
