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
