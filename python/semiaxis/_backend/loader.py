"""Finds the backends that this machine can run."""

import functools
import importlib
import warnings
from typing import cast

from .._errors import FallbackWarning
from .protocol import Backend

NAMES = ("avx512", "avx2", "neon", "baseline", "numpy")  # Fastest first.


def _import(module: str) -> object:
    return importlib.import_module(f"{__package__}.{module}")


@functools.cache
def load(name: str) -> Backend:
    """The named backend; ImportError says why it is not available."""
    if name == "numpy":
        return cast(Backend, _import("fallback"))
    # Merely loading a module may run its instructions, so the processor is asked first.
    if name in ("avx2", "avx512") and not getattr(_import("_cpu"), name):
        raise ImportError(f"this processor lacks the {name} instructions")
    return cast(Backend, _import(f"_{name}"))


def is_available(name: str) -> bool:
    try:
        load(name)
    except ImportError:
        return False
    return True


def available() -> list[str]:
    return [name for name in NAMES if is_available(name)]


def require(name: object, source: str) -> str:
    """Check a backend that the user asked for through ``source``."""
    if not isinstance(name, str) or name not in NAMES:
        raise ValueError(f"{source} must be one of {', '.join(NAMES)}; got {name!r}")
    try:
        load(name)
    except ImportError as error:
        raise ValueError(
            f"{source} is {name!r}, which is not available here ({error}); "
            f"the choices are {', '.join(available())}"
        ) from error
    return name


def fastest() -> str:
    failures = []
    for name in NAMES[:-1]:
        try:
            load(name)
        except ImportError as error:
            if not isinstance(error, ModuleNotFoundError):
                failures.append(f"{name}: {error}")
        else:
            return name
    cause = "; ".join(failures) or "no compiled module is installed"
    warnings.warn(
        f"semiaxis is using its slower NumPy backend ({cause}). "
        "Reinstall it with a C++20 compiler, or set SEMIAXIS_BACKEND=numpy to accept this.",
        FallbackWarning,
        stacklevel=2,
    )
    return "numpy"
