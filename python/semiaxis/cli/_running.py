"""What the commands that read a table share."""

import argparse
import contextlib
import os
import sys
from collections.abc import Iterator, Sequence

from .. import _progress
from .reading import Dataset, Wishes, opened

LONG_BYTES = 1 << 24  # A smaller file is done before a bar could be read.


@contextlib.contextmanager
def dataset_of(
    options: argparse.Namespace, known: Sequence[str] | None = None
) -> Iterator[Dataset]:
    """With a progress bar, if the work may be long and someone is watching."""
    wishes = Wishes(*(getattr(options, name, None) for name in Wishes._fields))
    is_long = not os.path.isfile(options.file) or os.path.getsize(options.file) > LONG_BYTES
    is_long |= getattr(options, "missing", None) == "em" or options.file.endswith(".gz")
    title = options.command if is_long and sys.stderr.isatty() else None
    with _progress.shown(title, False), opened(options.file, wishes._replace(known=known)) as data:
        yield data
