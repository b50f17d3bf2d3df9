"""Writing a file atomically."""

import contextlib
import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from typing import IO


def write_through(file: IO[bytes]) -> None:
    """A full disk shows here at the latest."""
    file.flush()
    if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        os.fsync(file.fileno())


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A new file that takes the place of ``path`` only once it is whole."""
    target = os.path.realpath(path)
    if os.path.exists(target) and not os.path.isfile(target):
        with open(target, "wb") as device:  # It must not be replaced by a file.
            yield device
        return
    draft = os.path.join(os.path.dirname(target), f".semiaxis-{uuid.uuid4().hex}.tmp")
    try:
        with open(draft, "xb") as file:
            with contextlib.suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            yield file
            write_through(file)
        os.replace(draft, target)
    except BaseException as error:
        with contextlib.suppress(OSError):
            os.remove(draft)
        if isinstance(error, OSError) and error.filename == draft:
            raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
        raise
