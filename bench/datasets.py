"""Seeded data that is quick to make at benchmark sizes."""

import numpy as np
import scipy.sparse

# Each gives the standard deviations of so many independent directions.
DECAYS = {
    "steep": lambda size: 1 / np.arange(1, size + 1),
    "typical": lambda size: np.arange(1, size + 1) ** -0.5,
    "gentle": lambda size: np.arange(1, size + 1) ** -0.2,
    "spiked": lambda size: np.append(np.linspace(30, 8, 12), np.ones(size - 12)),
    "flat": np.ones,
}


def with_decay(rows, cols, decay, dtype):
    """The directions are the axes of the shorter side, which no solver here can exploit."""
    X = np.random.default_rng(0).standard_normal((rows, cols), dtype="float32")
    spreads = DECAYS[decay](min(rows, cols)).astype("float32")
    X *= spreads if rows >= cols else spreads[:, None]
    return (X + X[:100].std()).astype(dtype, copy=False)


def mixed(rows, cols, dtype, decay="typical"):
    """Every column has a share of every direction, as in measured data. The spread is about 1."""
    rng, side = np.random.default_rng(0), min(rows, cols)
    mixing = DECAYS[decay](side)[:, None] * np.linalg.qr(rng.standard_normal((side, side)))[0]
    mixing = (mixing * side**0.5 / np.linalg.norm(mixing)).astype("float32")
    X = rng.standard_normal((max(rows, cols), side), dtype="float32") @ mixing
    X = (X if rows >= cols else X.T) + rng.uniform(-1, 1, cols).astype("float32")
    return np.asarray(np.clip(X * 35 + 128, 0, 255) if dtype == "uint8" else X, dtype, order="C")


def documents(rows, cols, words, dtype="float64", topics=150):
    """Exactly ``words`` entries a row. A document's topic shifts a power-law vocabulary."""
    rng = np.random.default_rng(0)
    indices, values = np.empty((rows, words), np.int32), np.empty((rows, words), dtype)
    for first in range(0, rows, 10_000):
        count = min(10_000, rows - first)
        ranks = ((cols - words) * np.sort(rng.random((count, words))) ** 3).astype(np.int32)
        shifts = (topics * rng.random((count, 1)) ** 2).astype(np.int32) * (cols // topics)
        indices[first : first + count] = np.sort((ranks + np.arange(words) + shifts) % cols)
        values[first : first + count] = 0.5 + rng.random((count, words))
    starts = np.arange(0, rows * words + 1, words, dtype=np.int32)
    return scipy.sparse.csr_array((values.ravel(), indices.ravel(), starts), shape=(rows, cols))
