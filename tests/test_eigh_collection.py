"""The tridiagonal matrices that LAPACK's authors collected as hard (Marques et al., 2008)."""

import numpy as np
import pytest
import scipy.linalg

import semiaxis as sx
from contract import assert_eigenvalues, assert_eigh_contract
from matrices import rotated, tridiagonal
from suite import BACKENDS, THOROUGH

PUBLISHED_ACCURACY = 2.5e-14
LARGEST_ON_EVERY_BACKEND = 500
LARGEST_ALWAYS_RUN = 1000  # Beyond this, NumPy takes seconds to check each, so a sample runs.
LARGEST_SAMPLED = 2100


def collection(data_dir):
    with np.load(data_dir / "stcollection.npz") as arrays:
        for name in (key[:-2] for key in arrays if key.endswith("/d") and not key.startswith("B_")):
            diagonal = arrays[f"{name}/d"]
            yield name, diagonal, arrays[f"{name}/e"], arrays.get(f"{name}/eig")


@pytest.mark.parametrize("dense", [False, True], ids=["as-stored", "rotated"])
def test_in_full_and_as_subsets(data_dir, dense, subtests):
    for number, (name, diagonal, beside, published) in enumerate(collection(data_dir)):
        n, A = len(diagonal), tridiagonal(diagonal, beside)
        is_sampled = n <= LARGEST_SAMPLED and number % 16 == dense
        if n > LARGEST_ALWAYS_RUN and not is_sampled and not THOROUGH:
            continue
        A = rotated(A) if dense else A
        unit = np.abs(A).max()
        truth = (
            scipy.linalg.eigvalsh_tridiagonal(diagonal / unit, beside / unit, lapack_driver="sterf")
            * unit
        )
        for backend in BACKENDS if THOROUGH or n <= LARGEST_ON_EVERY_BACKEND else BACKENDS[:1]:
            with subtests.test(name, backend=backend), sx.config(backend=backend):
                result = sx.eigh(A)
                assert_eigh_contract(A, result, truth=truth)
                if published is not None:
                    allowed = (PUBLISHED_ACCURACY + 10 * n * 2.0**-52) * np.abs(truth).max()
                    assert np.abs(result.eigenvalues - published).max() <= allowed
                if backend == "numpy":
                    continue  # Its subsets are slices of the same result.
                assert_eigenvalues(A, sx.eigvalsh(A), truth=truth)
                for subset in [(n // 3, n // 3 + n // 10), (n - 1 - n // 30, n - 1)]:
                    assert_eigh_contract(A, sx.eigh(A, subset_by_index=subset), subset[0], truth)
