"""Batches kept in a temporary file, which is quicker to read than their text is to parse again."""

import contextlib
import pickle
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO

from .. import _tuning
from .reading import Batch


class Spool(contextlib.ExitStack):
    """It only saves time, so it gives up if there is too little room. Its file has no name."""

    def __init__(self) -> None:
        super().__init__()
        self._file: IO[bytes] | None = None
        self._count, self._room = 0, 0.0
        self.is_whole = True

    def add(self, batches: Iterable[Batch]) -> None:
        try:
            self.is_whole = self.is_whole and all(map(self._write, batches))
        except OSError:
            self.is_whole = False
        if not self.is_whole:
            with contextlib.suppress(OSError):  # Closing tries to write what is left.
                self.close()

    def _write(self, batch: Batch) -> bool:
        """Whether there is room for more."""
        if self._file is None:
            self._room = _tuning.SPOOL_SHARE * shutil.disk_usage(tempfile.gettempdir()).free
            self._file = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        pickle.dump(batch, self._file, pickle.HIGHEST_PROTOCOL)
        self._file.flush()
        self._count += 1
        return self._file.tell() < self._room

    def batches(self) -> Iterator[Batch]:
        """One reading at a time."""
        assert self._file is not None
        self._file.seek(0)
        for _ in range(self._count):
            yield pickle.load(self._file)
