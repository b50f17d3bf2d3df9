"""How many threads the environment grants: its variables, the CPU affinity and any CPU quota."""

import functools
import math
import os

from . import cgroups

MOST_THREADS = 1024


def count_in(variable: str) -> int:
    """The thread count in an environment variable, or 0 if it holds none."""
    # OpenMP allows a list, with a count for each level of nesting.
    text = os.environ.get(variable, "").split(",")[0].strip()
    return min(int(text), MOST_THREADS) if text.isdecimal() else 0


@functools.cache
def _requested() -> int:
    own = os.environ.get("SEMIAXIS_NUM_THREADS", "").strip()
    if own and not (own.isdecimal() and int(own)):
        raise ValueError(f"SEMIAXIS_NUM_THREADS must be a positive integer; got {own!r}")
    return count_in("SEMIAXIS_NUM_THREADS") or count_in("OMP_NUM_THREADS")


@functools.cache
def quota(root: str = "") -> int:
    """The CPUs' worth of time that a Linux container may use, rounded up."""
    shares = cgroups.limits(root, "cpu", "max", ["cfs_quota_us", "cfs_period_us"])
    return min([MOST_THREADS, *(math.ceil(time / period) for time, period in shares)])


def usable_cpus() -> int:
    """The affinity is read each time, since a worker process often sets it late."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cpus or 1, quota())


def granted_threads() -> int:
    return _requested() or usable_cpus()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_requested.cache_clear)
    os.register_at_fork(after_in_child=quota.cache_clear)
