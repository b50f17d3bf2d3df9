"""Parameters that tune scikit-learn's approximations. They have no effect, but are checked."""

import numpy as np

from .._inputs import as_choice, as_integer

NORMALIZERS = ("auto", "QR", "LU", "none")


def check_sketch(oversamples: object, normalizer: str, random_state: object) -> None:
    as_integer(oversamples, "n_oversamples", 1)
    as_choice(normalizer, "power_iteration_normalizer", NORMALIZERS)
    check_seed(random_state)


def check_seed(random_state: object) -> None:
    if random_state is None or (type(random_state) is int and random_state >= 0):
        return
    if not isinstance(random_state, np.random.RandomState | np.random.Generator):
        as_integer(random_state, "random_state", 0)
