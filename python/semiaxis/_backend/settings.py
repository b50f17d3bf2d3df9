"""The backend and the thread count in force: process defaults, and per-thread overrides."""

import contextlib
import functools
import numbers
import os
import threading
from collections.abc import Iterator

from . import loader
from .protocol import Backend

MOST_THREADS = 1024


class _Overrides(threading.local):
    backend: str | None = None
    threads: int | None = None


_overrides = _Overrides()


def _default_backend() -> str:
    name = os.environ.get("SEMIAXIS_BACKEND", "").strip().lower()
    return loader.require(name, "SEMIAXIS_BACKEND") if name else loader.fastest()


DEFAULT_BACKEND = _default_backend()


def _thread_count(text: str) -> int:
    """The number in ``text``, or 0 if it holds none."""
    return min(int(text), MOST_THREADS) if text.strip().isdecimal() else 0


@functools.cache
def default_threads() -> int:
    if own := os.environ.get("SEMIAXIS_NUM_THREADS", "").strip():
        if not _thread_count(own):
            raise ValueError(f"SEMIAXIS_NUM_THREADS must be a positive integer; got {own!r}")
        return _thread_count(own)
    # OpenMP allows a list, with a count for each level of nesting.
    if shared := _thread_count(os.environ.get("OMP_NUM_THREADS", "").split(",")[0]):
        return shared
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=default_threads.cache_clear)


def backend() -> str:
    """The backend of the calling thread: "avx512", "avx2", "neon", "baseline" or "numpy"."""
    return _overrides.backend or DEFAULT_BACKEND


def active() -> tuple[Backend, int]:
    """The kernels that the calling thread should use, and on how many threads."""
    return loader.load(backend()), _overrides.threads or default_threads()


@contextlib.contextmanager
def config(*, backend: str | None = None, threads: int | None = None) -> Iterator[None]:
    """Set the backend or the thread count inside a ``with`` block, for the calling thread only.

    Examples
    --------
    >>> with config(backend="numpy"):
    ...     backend()
    'numpy'
    """
    if backend is not None:
        loader.require(backend, "backend")
    if threads is not None:
        if isinstance(threads, bool) or not isinstance(threads, numbers.Integral):
            raise TypeError(f"threads must be an integer; got {threads!r}")
        if threads < 1:
            raise ValueError(f"threads must be at least 1; got {threads}")
        threads = min(int(threads), MOST_THREADS)
    previous = _overrides.backend, _overrides.threads
    _overrides.backend, _overrides.threads = backend or previous[0], threads or previous[1]
    try:
        yield
    finally:
        _overrides.backend, _overrides.threads = previous
