"""Where a build system finds the C++ core."""

import sys
from pathlib import Path


def cmake_dir() -> str:
    """The folder of ``semiaxisConfig.cmake``, to give to CMake as ``semiaxis_DIR``.

    Raises
    ------
    FileNotFoundError
        If semiaxis was installed without its compiled core.
    """
    # An editable install has two folders: the sources, and what was built from them.
    for package in sys.modules["semiaxis"].__path__:
        folder = Path(package, "lib", "cmake", "semiaxis")
        if (folder / "semiaxisConfig.cmake").is_file():
            return str(folder)
    raise FileNotFoundError(
        "semiaxis was installed without its C++ core, so it has no CMake package. Reinstall it "
        "with a C++20 compiler, and with SEMIAXIS_REQUIRE_NATIVE=1 to see why a build fails."
    )
