"""The problems that ``semiaxis bench`` times. The truth is known, or is a float64 SVD's."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from .._precision import Array
from ..decomposition import PCA
from ..linalg import eigh

QUICK_SHRINK = 8


class Race(NamedTuple):
    """Both calls give the values that ``truth`` holds."""

    name: str
    ours: Callable[[], Array]
    lapack: Callable[[], Array]
    truth: Array


def _orthonormal(random: np.random.Generator, *shape: int) -> Array:
    return np.linalg.qr(random.standard_normal(shape))[0]


def _by_lapack(X: Array, count: int) -> Array:
    """The quickest way that is accurate here: the Gram matrix of the shorter side."""
    centred = X - X.mean(axis=0, dtype=np.float64).astype(X.dtype)
    is_tall = len(X) >= X.shape[1]
    squares, vectors = np.linalg.eigh(centred.T @ centred if is_tall else centred @ centred.T)
    if not is_tall:
        vectors = centred.T @ vectors[:, -count:]
    return np.asarray(np.sqrt(squares[::-1][:count]))


def _fit(random: np.random.Generator, rows: int, features: int, count: int, dtype: str) -> Race:
    rank = min(rows, features)
    X = random.standard_normal((rows, rank)) / np.sqrt(np.arange(1, rank + 1))
    X = (X @ _orthonormal(random, features, rank).T + random.uniform(-1, 1, features)).astype(dtype)
    centred = X - X.mean(axis=0, dtype=np.float64)
    truth = np.linalg.svd(centred if rows >= features else centred.T, compute_uv=False)[:count]
    name = f"PCA({count}), {rows:,} x {features:,} {dtype}"
    return Race(
        name, lambda: PCA(count).fit(X).singular_values_, lambda: _by_lapack(X, count), truth
    )


def _eigh(random: np.random.Generator, *shape: int) -> Race:
    basis, truth = _orthonormal(random, *shape), np.linspace(1, 2, shape[-1])
    A = (basis * truth) @ basis.swapaxes(-1, -2)
    name = f"eigh, {' x '.join(f'{side:,}' for side in shape)} float64"
    return Race(name, lambda: eigh(A)[0], lambda: np.linalg.eigh(A)[0], truth)


def races(is_quick: bool) -> Iterator[Race]:
    """Each is made when its turn comes, so that only one is in memory."""
    random, shrink = np.random.default_rng(0), QUICK_SHRINK if is_quick else 1
    fits: list[tuple[int, int, int, Any]] = [
        (2000, 60, 10, "float64"),
        (500_000, 16, 4, "float64"),
        (100_000, 100, 10, "float64"),
        (100_000, 100, 10, "float32"),
        (20_000, 512 // shrink, 50, "float32"),
        (400, 8000 // shrink, 40, "float64"),
    ]
    for rows, features, count, dtype in fits:
        yield _fit(random, max(rows // shrink, 100), features, count, dtype)
    yield _eigh(random, 100_000 // shrink, 3, 3)
    yield _eigh(random, 100, 100)
    yield _eigh(random, 1000 // shrink, 1000 // shrink)
