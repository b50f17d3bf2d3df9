"""The backend and the thread count in force: process defaults, and per-thread overrides."""

import contextlib
import functools
import math
import numbers
import os
import threading
from collections.abc import Iterator
from typing import Any

from .. import _tuning
from . import limits, loader
from .cpus import MOST_THREADS
from .protocol import Backend


class _Overrides(threading.local):
    backend: str | None = None
    threads: int | None = None


_overrides = _Overrides()


@functools.cache
def _default_backend() -> str:
    name = os.environ.get("SEMIAXIS_BACKEND", "").strip().lower()
    return loader.require(name, "SEMIAXIS_BACKEND") if name else loader.fastest()


# A bad name is an error at the first use, where the command can report it.
with contextlib.suppress(ValueError):
    _default_backend()

if limits.is_loaded():
    limits.register()


def backend() -> str:
    """The backend of the calling thread: "avx512", "avx2", "neon", "baseline" or "numpy"."""
    return _overrides.backend or _default_backend()


def kernels() -> Backend:
    """Those that the calling thread should use."""
    return loader.load(_overrides.backend or _default_backend())


def active(work: float = math.inf) -> tuple[Backend, int]:
    """The kernels, and the most threads for so many multiply-adds."""
    is_serial = work < _tuning.SERIAL_WORK
    return kernels(), 1 if is_serial else _overrides.threads or limits.allowed_threads()


def overrides() -> dict[str, Any]:
    """The arguments for `config` that carry this thread's settings to another."""
    return {"backend": _overrides.backend, "threads": _overrides.threads}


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
