"""The closed classes of a chain: sets of states that all reach each other, and nothing else."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._precision import Array
from .._text import FEW, first_few


def _reached(links: Array, start: Array) -> tuple[Array, int]:
    """With one of the states that took the most steps."""
    seen, frontier = start.copy(), np.flatnonzero(start)
    while len(frontier):
        farthest = int(frontier[0])
        frontier = np.flatnonzero(links[frontier].any(axis=0) & ~seen)
        seen[frontier] = True
    return seen, farthest


def _dense_classes(flows: Array) -> Iterator[Array]:
    links, states = flows > 0, np.arange(len(flows))
    sources = np.ascontiguousarray(links.T)
    unexplained = np.ones(len(flows), bool)
    while unexplained.any():
        state = int(unexplained.argmax())
        while True:
            ahead, farthest = _reached(links, states == state)
            behind = _reached(sources, states == state)[0]
            if not (beyond := ahead & ~behind).any():
                break
            state = farthest if beyond[farthest] else int(beyond.argmax())
        yield np.flatnonzero(ahead)
        unexplained &= ~behind


def _sparse_classes(flows: Any) -> Iterator[Array]:
    from scipy.sparse.csgraph import connected_components

    count, labels = connected_components(flows, connection="strong")
    rows, cols = (labels[indices] for indices in flows.nonzero())
    is_closed = np.ones(count, bool)
    is_closed[rows[rows != cols]] = False
    left = is_closed[labels]
    while left.any():
        members = labels == labels[left.argmax()]
        yield np.flatnonzero(members)
        left &= ~members


def _listed(items: list[str]) -> str:
    return ", ".join(first_few(items))


def closed_class(flows: Any) -> Array:
    """The states of the only one. A sparse matrix must store no zeros."""
    found = _dense_classes(flows) if isinstance(flows, np.ndarray) else _sparse_classes(flows)
    classes = sorted(itertools.islice(found, FEW + 1), key=lambda members: members[0])
    if len(classes) == 1:
        return classes[0]
    names = [f"[{_listed([*map(str, members[: FEW + 1])])}]" for members in classes]
    count = f"more than {FEW}" if len(classes) > FEW else len(classes)
    raise ValueError(
        f"the chain has {count} closed classes of states, each with a stationary distribution of "
        f"its own: {_listed(names)}. Solve one class, or evolve a start"
    )
