"""The files that a command writes. All of them appear whole at its end, or none does."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator, Mapping
from typing import IO

from .._replacing import replacing, write_through


def _identity(path: str) -> object:
    """The same for every name of a file, through links too."""
    try:
        status = os.fstat(sys.stdin.fileno()) if path == "-" else os.stat(path)
    except OSError, AttributeError:
        return os.path.normcase(os.path.realpath(path))
    return status.st_dev, status.st_ino


@contextlib.contextmanager
def drafts(
    outputs: Mapping[str, str | None], inputs: Mapping[str, str]
) -> Iterator[dict[str, IO[bytes]]]:
    """An open file for each option that has a path. A bad path is refused before any work."""
    taken = {_identity(path): role for role, path in inputs.items()}
    with contextlib.ExitStack() as stack:
        files: dict[str, IO[bytes]] = {}
        for option, path in outputs.items():
            if path == "-" and option == "--scores":
                files[option] = sys.stdout.buffer
            elif path in ("-", ""):
                raise ValueError(f"{option} needs the name of a file")
            elif path is not None:
                if os.path.isdir(path) or path.endswith(("/", os.sep)):
                    raise IsADirectoryError(errno.EISDIR, "Is a directory, not a file", path)
                role = taken.setdefault(_identity(path), option)
                if role != option and path != os.devnull:
                    raise ValueError(f"{option} {path} would overwrite {role}; choose another name")
                files[option] = stack.enter_context(replacing(path))
        yield files
        for option, file in files.items():
            if outputs[option] != "-":
                write_through(file)  # Before any takes its place.
