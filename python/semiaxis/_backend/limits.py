"""Following threadpoolctl, without being the one to import it: that sets an environment variable.

Once it is loaded, the thread pool is registered with it. A limit on BLAS counts as well. It would
have limited scikit-learn's PCA, and it shows a limit that was set before the registration.
"""

import functools
import os
import sys
from typing import Any

from .._version import __version__
from .cpus import MOST_THREADS, count_in, granted_threads, usable_cpus

BLAS_VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS", "OMP_NUM_THREADS")

_limit = 0  # Zero while there is none.


def is_loaded() -> bool:
    return sys.modules.get("threadpoolctl") is not None


@functools.cache
def register() -> None:
    import threadpoolctl

    # threadpoolctl finds a pool by its shared library.
    library: str = getattr(sys.modules.get(f"{__package__}._cpu"), "__file__", "")
    if not library or not hasattr(threadpoolctl, "register"):
        return

    class Controller(threadpoolctl.LibController):  # type: ignore[misc]
        user_api = internal_api = "semiaxis"
        filename_prefixes = (os.path.basename(library).lower(),)
        check_symbols = ("PyInit__cpu",)

        def get_num_threads(self) -> int:
            return _limit or granted_threads()

        def set_num_threads(self, threads: int) -> None:
            global _limit
            # Leaving a `with` block sets the count that it found.
            _limit = 0 if threads == granted_threads() else min(max(int(threads), 0), MOST_THREADS)

        def get_version(self) -> str:
            return __version__

    threadpoolctl.register(Controller)


@functools.cache
def _blas() -> tuple[list[Any], int]:
    """The loaded libraries, and the thread count that they started with."""
    import threadpoolctl

    register()
    if not hasattr(threadpoolctl, "ThreadpoolController"):
        return [], 0
    libraries = threadpoolctl.ThreadpoolController().select(user_api="blas").lib_controllers
    started = min(count_in(name) or usable_cpus() for name in BLAS_VARIABLES)
    # A library that was built without threads always reports one.
    threaded = [x for x in libraries if getattr(x, "threading_layer", None) != "disabled"]
    return threaded, min(started, usable_cpus())


def allowed_threads() -> int:
    threads = _limit or granted_threads()
    if not is_loaded():
        return threads
    libraries, started = _blas()
    blas: int = max((library.num_threads or 0 for library in libraries), default=0)
    return min(threads, blas) if 0 < blas < started else threads
