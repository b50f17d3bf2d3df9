"""Which columns are variables, and which are labels."""

import difflib
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ..._precision import Array
from ..._text import counted, listed
from ._dataset import Columns, Wishes
from ._numbers import Kind

_COUNTER_NAME = re.compile(
    r"(row|sample|obs|case|record)?[ _.]?(|names?|id|idx|index|no\.?|nr\.?|num|number|#)"
    r"|unnamed: \d+|\.\.\.1|__index_level_\d+__",
    re.IGNORECASE,
)
LEAST_COUNT = 5  # Fewer rows may run 1, 2, 3 by chance.


def tidy(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def _distinct(names: Sequence[str]) -> list[str]:
    seen: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        name = name or f"V{position}"
        while name in seen:
            name = f"{name}.{position}"
        seen[name] = None
    return [*seen]


def is_counter(name: str | None, values: Array) -> bool:
    """Sorting or filtering a table leaves its counter out of step, but with its name."""
    values = values[np.isfinite(values)]
    if not len(values) or (values % 1).any():
        return False
    if name is not None and _COUNTER_NAME.fullmatch(tidy(name)):
        return 2 * len(np.unique(values)) > len(values)
    return len(values) >= LEAST_COUNT and bool((np.diff(values) == 1).all())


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

    def of_model(self, known: Sequence[str]) -> list[int]:
        found = {name: self.by_name(name) for name in known}
        if absent := [name for name in known if found[name] is None]:
            raise ValueError(
                f"it lacks {counted(len(absent), 'column')} of the model: {listed(absent)}. It has "
                f"{listed(self._names)}. If they were renamed, give them in order with --columns"
            )
        return [j for j in found.values() if j is not None]


def assign_roles(
    header: Sequence[str] | None, kinds: Sequence[Kind], counters: int, wishes: Wishes
) -> Columns:
    """So many of the leading numeric columns are ``counters``."""
    given = [*map(tidy, header or [""] * len(kinds))]
    names = _distinct(given)
    finder = _Finder(names)
    colors = finder.positions([] if wishes.color is None else [wishes.color], "--color")[:1]
    asked = {*finder.positions(wishes.labels, "--labels"), *colors}
    numeric = [j for j, kind in enumerate(kinds) if kind == "number"]
    if len(numeric) - counters < 2 and counters:  # With x = 1, 2, 3 and one y, both are meant.
        counters -= not _COUNTER_NAME.fullmatch(given[numeric[counters - 1]] if header else "x")
    if wishes.columns:
        variables = finder.positions(wishes.columns, "--columns")
    elif wishes.known is not None and header is not None:
        variables = finder.of_model(wishes.known)
    else:
        variables = [j for j in numeric[counters:] if j not in asked]
    if not variables:
        raise ValueError(f"it has no column of numbers to use, among {listed(names)}")
    unused = set(numeric[counters:]) - set(variables) - asked
    nameless = {j for j, kind in enumerate(kinds) if kind == "empty" and not given[j]}
    labels = sorted(set(range(len(names))) - set(variables) - unused - nameless | asked)
    color = labels.index(colors[0]) if colors else None
    return Columns(names, variables, labels, sorted(unused), asked, color, header is not None)
