"""Refusing work that cannot fit. Left to try, the process might run for hours and be killed."""

import functools
import math
import os

from . import cgroups

# Anything smaller is not worth asking about.
LEAST_CHECKED = 1 << 26


@functools.cache
def usable_bytes(root: str = "") -> float:
    """The machine's memory, or the container's. Windows refuses an allocation by itself."""
    if not hasattr(os, "sysconf"):
        return math.inf
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    granted = (limit for (limit,) in cgroups.limits(root, "memory", "max", ["limit_in_bytes"]))
    return min([physical, *granted])


def require_memory(needed: float, what: str, remedy: str) -> None:
    if needed > LEAST_CHECKED and needed > usable_bytes():
        raise MemoryError(
            f"{what} needs {needed / 1e9:,.1f} GB of memory, but there are only "
            f"{usable_bytes() / 1e9:,.1f} GB; {remedy}"
        )


def require_result_memory(rows: int, columns: int, itemsize: int) -> None:
    if (needed := rows * columns * itemsize) > LEAST_CHECKED:
        remedy = "take fewer rows at a time, or give transform a file or a store as out"
        require_memory(needed, f"a result of {rows} x {columns}", remedy)
