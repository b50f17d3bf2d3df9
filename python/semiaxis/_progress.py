"""The progress bar of ``verbose=True``. Passes and iterations report to that of their thread."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any


class Bar:
    """One line for a whole call: the present pass over the data, and the last iteration."""

    def __init__(self, title: str, stays: bool) -> None:
        try:
            from tqdm.auto import tqdm
        except ImportError as error:
            raise ImportError("verbose=True needs tqdm: install semiaxis[progress]") from error
        self._line: Any = tqdm(desc=title, unit_scale=True, leave=stays)
        self._title, self._passes = title, 0

    def begin_pass(self, total: int | None, unit: str) -> None:
        self._passes += 1
        self._line.unit, self._line.unit_scale = f" {unit}", unit in ("rows", "B")
        self._line.set_description(f"{self._title}, pass {self._passes}", refresh=False)
        self._line.reset(total)

    def advance(self, count: int) -> None:
        self._line.update(count)

    def show_iteration(self, steps: int, shortfall: float) -> None:
        text = f"iteration {steps}, residual / tolerance {shortfall:.1g}"
        self._line.set_postfix_str(text, refresh=False)
        self._line.update(0)  # Draws only if it has not just done so.

    def close(self) -> None:
        self._line.close()


class _Current(threading.local):
    bar: Bar | None = None


current = _Current()


@contextlib.contextmanager
def shown(title: str | None, stays: bool = True) -> Iterator[None]:
    """With no title, it hides what happens inside from an outer bar."""
    outer, bar = current.bar, None if title is None else Bar(title, stays)
    current.bar = bar
    try:
        yield
    finally:
        current.bar = outer
        if bar is not None:
            bar.close()
