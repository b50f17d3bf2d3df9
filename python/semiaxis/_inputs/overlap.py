"""Computing on one block while the next is read."""

from collections.abc import Callable, Iterable, Iterator


def overlapped[Result](tasks: Iterable[Callable[[], Result]]) -> Iterator[Result]:
    """The results of the tasks, in order. At most two tasks exist at a time.

    They run on another thread while this one makes the next and uses the last result. So the user's
    reader and writer stay on the user's thread, as a database cursor must.
    """
    from concurrent.futures import ThreadPoolExecutor  # Slow to import.

    pool, pending = ThreadPoolExecutor(1, "semiaxis"), iter(tasks)
    running = None
    try:
        while True:
            try:
                task = next(pending, None)
            except Exception:
                if running is not None:  # What came before the failure comes first.
                    yield running.result()
                raise
            previous, running = running, task and pool.submit(task)
            if previous is not None:
                yield previous.result()
            if running is None:
                return
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for a long task.
