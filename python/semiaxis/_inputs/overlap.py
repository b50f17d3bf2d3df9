"""Computing on one block while the next is read."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Result = TypeVar("Result")


def overlapped(tasks: Iterable[Callable[[], Result]]) -> Iterator[Result]:
    """The results of the tasks, in order. At most two tasks exist at a time.

    They run on another thread while this one makes the next and uses the last result. So the user's
    reader and writer stay on the user's thread, as a database cursor must.
    """
    from concurrent.futures import ThreadPoolExecutor  # Slow to import.

    pool, running = ThreadPoolExecutor(1, "semiaxis"), None
    try:
        for following in map(pool.submit, tasks):
            if running is not None:
                yield running.result()
            running = following
        if running is not None:
            yield running.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for a long task.
