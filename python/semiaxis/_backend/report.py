"""The report that goes with a bug or a timing."""

import platform

import numpy as np

from .._version import __version__
from . import loader, settings


def show_config() -> None:
    """Print the versions, the backend in use, the other backends and the thread count."""
    kernels, threads = settings.active()
    lines = {
        "semiaxis": __version__,
        "backend": f"{settings.backend()} ({kernels.describe()})",
        "available": ", ".join(loader.available()),
        "threads": threads,
        "NumPy": np.__version__,
        "Python": f"{platform.python_implementation()} {platform.python_version()}",
        "platform": f"{platform.system()} {platform.machine()}",
    }
    for label, value in lines.items():
        print(f"{label:<11}{value}")
