"""Which columns are variables, and which are labels."""

import contextlib
import difflib
import itertools
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ..._text import counted, listed
from ._dataset import Columns, Wishes
from ._numbers import Cell, Kind

_IDENTIFIER = re.compile(
    r"(?i:(.+[ _.-])?id|row[ _.]?names?|unnamed: \d+|\.\.\.1"
    r"|zip|(zip|post|postal)[ _.-]?code|plz|fips)|.+[a-z]I[dD]"
)
_COUNTER = re.compile(
    r"(?!NO$)(?i:(row|sample|obs|case|record)?[ _.]?(|idx|index|no\.?|nr\.?|number|#))"
)
_DATE = re.compile(r"(?i)([a-z]+[ _.-])?(date|datum)")
DATE_SERIALS = (20_000, 80_000)  # A spreadsheet's days, from 1954 to 2119.
LEAST_COUNT = 5  # Fewer rows may run 1, 2, 3 by chance.


def tidy(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def _distinct(names: Sequence[str]) -> list[str]:
    seen: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        name = stem = name or f"V{position}"
        copies = itertools.count(1)  # Not by position, so that another file gets the same names.
        while name in seen:
            name = f"{stem}.{next(copies)}"
        seen[name] = None
    return [*seen]


def _is_counter(name: str | None, cells: Sequence[Cell], is_leading: bool, is_spare: bool) -> bool:
    """Sorting or filtering leaves a counter out of step, but with its name.

    Unless it ``is_spare``, the fit needs it: with x = 1, 2, 3 and one y, both are meant.
    """
    is_named = name is not None and bool(_COUNTER.fullmatch(name))
    is_id, is_date = (bool(name and x.fullmatch(name)) for x in (_IDENTIFIER, _DATE))
    if not (is_leading or is_named or is_id or is_date):
        return False
    values = np.full(len(cells), np.nan)
    for i, cell in enumerate(cells):
        with contextlib.suppress(ValueError):  # Such as the "Total" under it.
            values[i] = float(cell.replace(",", ".") if isinstance(cell, str) else cell)
    values = values[np.isfinite(values)]
    if not len(values):
        return False
    if is_date and DATE_SERIALS[0] < values.min() <= values.max() < DATE_SERIALS[1]:
        return True
    if is_leading and name == "" and np.mean(values % 1 == 0) >= 0.5:
        return True  # R makes repeated row names distinct as 4, 4.1 and 4.2.
    if (values % 1).any() or not (is_leading or is_named or is_id):
        return False
    with np.errstate(over="ignore"):
        steps = np.diff(values)
    is_old_index = name == "index" and 2 * len(set(values)) > len(values)  # From reset_index().
    if is_id or (is_leading and is_named and (is_old_index or (steps > 0).all())):
        return True
    return len(values) >= LEAST_COUNT and (is_named or is_spare) and bool((steps == 1).all())


def find_counters(
    header: Sequence[str] | None, kinds: Sequence[Kind], head: Sequence[Sequence[Cell]]
) -> set[int]:
    """The numeric columns that only tell the rows apart."""
    counters: set[int] = set()
    is_leading, spare = True, kinds.count("number") - 2
    for j, kind in enumerate(kinds):
        name = tidy(header[j]) if header else None
        if kind == "number" and _is_counter(name, head[j], is_leading, spare > len(counters)):
            counters.add(j)
        is_leading &= kind == "empty" or j in counters
    return counters


class _Finder:
    def __init__(self, names: list[str]) -> None:
        self._names, self._exact = names, {name: j for j, name in enumerate(names)}
        self._folded: dict[str, list[int]] = {}
        for j, name in enumerate(names):
            self._folded.setdefault(name.casefold(), []).append(j)

    def by_name(self, name: str) -> int | None:
        alike = self._folded.get(tidy(name).casefold(), [])
        return self._exact.get(tidy(name), alike[0] if len(alike) == 1 else None)

    def _matches(self, wanted: str, option: str) -> Sequence[int]:
        if (found := self.by_name(wanted)) is not None:
            return [found]
        if span := re.fullmatch(r"([1-9][0-9]*)(?:-([0-9]+))?", wanted.strip()):
            first, last = int(span[1]), int(span[2] or span[1])
            if first <= last <= len(self._names):
                return range(first - 1, last)
        close = difflib.get_close_matches(wanted, self._names, 1)
        raise ValueError(
            f"{option} names {wanted!r}, which is not a column. "
            + (f"Did you mean {close[0]!r}? " if close else "")
            + f"It has {counted(len(self._names), 'column')}: {listed(self._names)}"
        )

    def positions(self, wanted: Sequence[str] | None, option: str) -> list[int]:
        return [*dict.fromkeys(j for each in wanted or () for j in self._matches(each, option))]

    def in_order_of(self, known: Sequence[str], picked: list[int]) -> list[int]:
        """Only if they are the model's own. Renamed ones may overlap with those by chance."""
        found = [j for name in known if (j := self.by_name(name)) is not None]
        return found if len(found) == len(known) and set(found) == set(picked) else picked

    def of_model(self, known: Sequence[str]) -> list[int]:
        found = {name: self.by_name(name) for name in known}
        if absent := [name for name in known if found[name] is None]:
            raise ValueError(
                f"it lacks {counted(len(absent), 'column')} of the model: {listed(absent)}. It has "
                f"{listed(self._names)}. If they were renamed, give them in order with --columns"
            )
        return [j for j in found.values() if j is not None]


def assign_roles(
    header: Sequence[str] | None, kinds: Sequence[Kind], counters: set[int], wishes: Wishes
) -> Columns:
    given = [*map(tidy, header or [""] * len(kinds))]
    names = _distinct(given)
    finder = _Finder(names)
    colors = finder.positions([] if wishes.color is None else [wishes.color], "--color")[:1]
    asked = {*finder.positions(wishes.labels, "--labels"), *colors}
    numeric = [j for j, kind in enumerate(kinds) if kind == "number" and j not in counters]
    if wishes.columns:
        variables = finder.positions(wishes.columns, "--columns")
        if header is not None and wishes.known is not None:
            variables = finder.in_order_of(wishes.known, variables)
    elif wishes.known is not None and header is not None:
        variables = finder.of_model(wishes.known)
    else:
        variables = [j for j in numeric if j not in asked]
    if not variables:
        raise ValueError(f"it has no column of numbers to use, among {listed(names)}")
    unused = set(numeric) - set(variables) - asked
    nameless = {j for j, kind in enumerate(kinds) if kind == "empty" and not given[j]}
    labels = sorted(set(range(len(names))) - set(variables) - unused - nameless | asked)
    color = labels.index(colors[0]) if colors else None
    return Columns(names, variables, labels, sorted(unused), asked, color, header is not None)
