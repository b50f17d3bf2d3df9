"""Markov chains with known properties."""

import numpy as np
import scipy.sparse


def normalized(flows):
    totals = flows.sum(axis=1)[:, None]
    return (flows / totals).tocsr() if scipy.sparse.issparse(flows) else flows / totals


def random_chain(n, links=None, seed=0):
    """Dense, or sparse with about so many links from each state. One of them closes a ring."""
    rng = np.random.default_rng(seed)
    if links is None:
        return normalized(rng.random((n, n)) ** 4)
    targets = rng.integers(n, size=(n, links), dtype=np.int32)
    targets[:, 0] = np.roll(np.arange(n), -1)
    places = np.repeat(np.arange(n, dtype=np.int32), links), targets.ravel()
    return normalized(scipy.sparse.csr_array((rng.random(n * links) + 0.1, places), shape=(n, n)))


def birth_and_death(up, down):
    """The sparse chain, and its stationary distribution by detailed balance."""
    stay = 1 - np.append(up, 0) - np.append(0, down)
    logs = np.append(0, np.cumsum(np.log(np.longdouble(up)) - np.log(np.longdouble(down))))
    masses = np.exp(np.maximum(logs - logs.max(), -2000))
    chain = scipy.sparse.diags_array([down, stay, up], offsets=[-1, 0, 1]).tocsr()
    return chain, (masses / masses.sum()).astype(float)
