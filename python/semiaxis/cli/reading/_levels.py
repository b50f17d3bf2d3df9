"""Headers of several rows, as pivot tables have: groups of columns, and names within each."""

import itertools
from collections.abc import Collection, Iterable, Sequence


def _repeats(names: Sequence[str], numeric: Collection[int]) -> bool:
    given = [names[j] for j in numeric if names[j]]
    return len(set(given)) < len(given)


def _spread(names: Sequence[str]) -> list[str]:
    """A merged cell has its text in the first of its columns."""
    last = ""
    return [last := name or last for name in names]


def _runs(names: Sequence[str], numeric: Collection[int]) -> list[int]:
    """How many columns each name spans. A title, in the corner, spans none."""
    spread = _spread(names) if any(names[1:]) else []
    over_numbers = (name for j, name in enumerate(spread) if name and j in numeric)
    return [len([*run]) for _, run in itertools.groupby(over_numbers)]


def are_groups(names: Sequence[str], numeric: Collection[int]) -> bool:
    return max(_runs(names, numeric), default=0) > 1


def are_wide_groups(names: Sequence[str], numeric: Collection[int]) -> bool:
    """Of two columns on average, which one blank or repeated name does not give."""
    runs = _runs(names, numeric)
    return 0 < 2 * len(runs) <= sum(runs)


def joined(names: list[str], above: Iterable[Sequence[str]], numeric: Collection[int]) -> list[str]:
    """Names that repeat get those of their groups before them, if that tells them all apart."""
    longer = names
    for groups in above:
        if not (_repeats(longer, numeric) and are_groups(groups, numeric)):
            break
        longer = [
            f"{group} {name}".strip() if name and j in numeric else name or own
            for j, (own, group, name) in enumerate(
                zip(groups, _spread(groups), longer, strict=False)
            )
        ]
    return names if _repeats(longer, numeric) else longer


def names_only_labels(cells: Sequence[str]) -> bool:
    """Under such a header, pandas gives the names of its index a row of their own."""
    count = sum(map(bool, cells))
    return 0 < 2 * count <= len(cells) and all(cells[:count])
