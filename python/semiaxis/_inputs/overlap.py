"""Computing on one block while the next is read."""

import collections
from collections.abc import Callable, Iterable, Iterator


def overlapped[Result](tasks: Iterable[Callable[[], Result]], workers: int = 1) -> Iterator[Result]:
    """The results of the tasks, in order. At most twice as many exist as there are ``workers``.

    They run on other threads while this one makes the next and uses the last result. So the user's
    reader and writer stay on the user's thread, as a database cursor must.
    """
    from concurrent.futures import Future, ThreadPoolExecutor  # Slow to import.

    pool, pending = ThreadPoolExecutor(workers, "semiaxis"), iter(tasks)
    running: collections.deque[Future[Result]] = collections.deque()
    failure = None
    try:
        while True:
            try:
                running.append(pool.submit(next(pending)))
            except StopIteration:
                break
            except Exception as error:  # What came before it comes first.
                failure = error
                break
            if len(running) == 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
        if failure is not None:
            raise failure
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for a long task.
