"""Work that cannot fit in memory is refused before it starts, and sizes do not wrap around."""

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose

import semiaxis as sx
from semiaxis._backend import memory


class Unreadable:
    dtype = np.dtype("float32")

    def __init__(self, *shape):
        self.shape = shape

    def __getitem__(self, rows):
        raise AssertionError("it was read")


def zeros(*shape):
    return np.broadcast_to(0.0, shape)


@pytest.fixture
def eight_gigabytes(monkeypatch):
    monkeypatch.setattr(memory, "usable_bytes", lambda: 8e9)


@pytest.mark.parametrize(
    ("call", "size"),
    [
        (lambda: sx.covariance(zeros(9, 100_000)), "80.0"),
        (lambda: sx.covariance(Unreadable(10**6, 100_000)), "400.0"),
        (lambda: sx.PCA().fit(zeros(10**6, 100_000)), "240.0"),
        (lambda: sx.PCA().fit(zeros(100, 10**8)), "160.0"),
        (lambda: sx.PCA().fit(Unreadable(10**6, 100_000)), "480.0"),
        (lambda: sx.PCA().fit(Unreadable(50_000, 100_000)), "20.0"),
        (lambda: sx.PCA(100).fit(Unreadable(10**6, 10**7)), r"\d+.\d"),
        (lambda: sx.PCA().fit(scipy.sparse.eye_array(100_000, format="csr")), "240.0"),
        (lambda: sx.truncated_svd(Unreadable(10**10, 9), 2), "320.0"),
        (lambda: sx.IncrementalPCA(max_rank=1000).fit(Unreadable(10**6, 10**7)), "640.0"),
        (lambda: sx.IncrementalPCA(2).fit(Unreadable(10**6, 16_000)), "8.2"),
        (lambda: sx.PCA(2).fit(np.eye(3)).transform(zeros(10**10, 3)), "160.0"),
        (lambda: sx.PCA(2).fit(np.eye(3)).transform(Unreadable(10**10, 3)), "160.0"),
    ],
)
def test_too_large_for_memory(eight_gigabytes, call, size):
    with pytest.raises(MemoryError, match=f"needs {size} GB of memory, but there are only 8.0 GB"):
        call()


@pytest.mark.parametrize(
    "X", [scipy.sparse.eye_array(100_000, format="csr"), Unreadable(10**6, 100_000)]
)
def test_a_running_state_too_large_says_how_to_go_on(X):
    with pytest.raises(ValueError, match=r"needs 80.0 GB.*Set max_rank.*use PCA"):
        sx.IncrementalPCA(2).fit(X)


@pytest.mark.parametrize(
    ("groups", "file"),
    [("0::/box", "box/memory.max"), ("4:memory:/", "memory/memory.limit_in_bytes")],
)
def test_a_containers_memory_counts(tmp_path, groups, file):
    for name, text in ("proc/self/cgroup", groups), (f"sys/fs/cgroup/{file}", "123456789\n"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    assert memory.usable_bytes(str(tmp_path)) == 123456789


@pytest.mark.skipif(sx.backend() == "numpy", reason="takes long without a compiled module")
def test_more_than_two_to_the_31_elements_in_a_store():
    pattern = np.tile(np.array([[0, 255], [2, 255], [0, 1], [2, 1]], np.uint8), (1 << 18, 16))

    class Repeating:
        shape, dtype = ((1 << 26) + len(pattern), 32), pattern.dtype

        def __getitem__(self, rows):
            return pattern[: rows.stop - rows.start]

    model = sx.PCA(1).fit(Repeating())
    rows = Repeating.shape[0]
    assert model.n_samples_ == rows
    assert_allclose(model.singular_values_**2, rows * 16 * 127**2, rtol=1e-10)
