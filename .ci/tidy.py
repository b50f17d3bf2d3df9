"""Runs clang-tidy once on each C++ file, with the flags of its last build.

Parsing Eigen takes longer than checking most files, so those of a folder are checked as one unit.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

GCC_ONLY = re.compile(r"-Winvalid-pch|-include \S+cmake_pch\.hxx|-Wno-maybe-uninitialized")
CONFIG = Path(__file__).resolve().parent.parent / ".clang-tidy"


def files_by_command(build: Path) -> dict[tuple[str, Path], list[str]]:
    commands = json.loads((build / "compile_commands.json").read_text())
    # A file is listed once for each instruction set, the widest last.
    by_file = {x["file"]: x["command"] for x in commands if "cmake_pch" not in x["file"]}
    groups = defaultdict(list)
    for file, command in by_file.items():
        flags = GCC_ONLY.sub("", command).partition(" -o ")[0]
        groups[flags, Path(file).parent].append(file)
    return groups


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        units = []
        for number, ((flags, _), files) in enumerate(files_by_command(Path(sys.argv[1])).items()):
            unit = Path(folder, f"{number}.cpp")
            unit.write_text("".join(f'#include "{file}"  // NOLINT\n' for file in files))
            # One file's names are not in scope in the next when they are compiled.
            command = f"{flags} -Wno-shadow -c {unit}"
            units.append({"directory": folder, "file": str(unit), "command": command})
        Path(folder, "compile_commands.json").write_text(json.dumps(units))

        def check(unit: dict[str, str]) -> int:
            options = ["--quiet", f"--config-file={CONFIG}", "-p", folder]
            return subprocess.run(["clang-tidy", *options, unit["file"]], check=False).returncode

        return int(any(list(pool.map(check, units))))


if __name__ == "__main__":
    sys.exit(main())
