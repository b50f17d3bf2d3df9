"""The ``semiaxis`` command. Each subcommand is imported only when it runs."""

import contextlib
import importlib
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence

from .._text import one_line
from ._arguments import parsed

FAILED, INTERRUPTED, PIPE_CLOSED = 1, 130, 141
SIGNALLED = 128  # A shell adds the number of the signal to this.
EXTRA_MODULES = (
    *("pyarrow", "bs4", "python_calamine", "xlsxwriter"),
    *("matplotlib", "scipy", "tqdm"),
)
LONGEST_MESSAGE = 1000


def _cause(error: Exception) -> str:
    if isinstance(error, ImportError):
        missing = getattr(error.__cause__ or error, "name", None) or ""
        if missing.partition(".")[0] not in EXTRA_MODULES:
            raise error
        return f"this needs {missing}, which comes with: pip install 'semiaxis[cli]'"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or "there is not enough memory"


@contextlib.contextmanager
def _tidy_termination() -> Iterator[None]:
    """So that half-written files are removed."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    with contextlib.ExitStack() as stack:
        for number in (x for x in signal.Signals if x.name in ("SIGTERM", "SIGHUP")):
            if signal.getsignal(number) == signal.SIG_DFL:  # nohup has the second ignored.
                signal.signal(number, lambda number, _: sys.exit(SIGNALLED + number))
                stack.callback(signal.signal, number, signal.SIG_DFL)
        yield


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    options = parsed(arguments)
    try:
        with _tidy_termination():
            importlib.import_module(f"{__name__}._{options.command}").run(options)
            sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit.
        return PIPE_CLOSED
    except (ValueError, OSError, MemoryError, ImportError) as error:
        print(f"semiaxis: error: {one_line(_cause(error), LONGEST_MESSAGE)}", file=sys.stderr)
        return FAILED
    return 0
