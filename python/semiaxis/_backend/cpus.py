"""How many threads the environment grants: its variables, the CPU affinity and any CPU quota."""

import functools
import math
import os
from collections.abc import Iterator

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


def _text_of(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="surrogateescape") as file:
            return file.read()
    except OSError:
        return ""


def _quota_texts(root: str) -> Iterator[str]:
    """A quota and a period for each control group that the process is in, outer ones included."""
    for line in _text_of(f"{root}/proc/self/cgroup").splitlines():
        controllers, _, group = line.partition(":")[2].partition(":")
        parts = group.rstrip("/").split("/")
        for depth in range(len(parts)):
            folder = f"{root}/sys/fs/cgroup/{controllers}/{'/'.join(parts[: depth + 1])}"
            if not controllers:  # Version 2.
                yield _text_of(f"{folder}/cpu.max")
            elif "cpu" in controllers.split(","):
                yield " ".join(_text_of(f"{folder}/cpu.cfs_{x}_us") for x in ("quota", "period"))


@functools.cache
def quota(root: str = "") -> int:
    """The CPUs' worth of time that a Linux container may use, rounded up."""
    cpus = MOST_THREADS
    for fields in map(str.split, _quota_texts(root)):
        if len(fields) == 2 and all(field.isdecimal() and int(field) for field in fields):
            cpus = min(cpus, math.ceil(int(fields[0]) / int(fields[1])))
    return cpus


def usable_cpus() -> int:
    """The affinity is read each time, since a worker process often sets it late."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cpus or 1, quota())


def granted_threads() -> int:
    return _requested() or usable_cpus()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_requested.cache_clear)
    os.register_at_fork(after_in_child=quota.cache_clear)
