"""Runs clang-tidy once on each C++ file, with the flags of its last build."""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

GCC_ONLY = re.compile(r"-Winvalid-pch|-include \S+cmake_pch\.hxx|-Wno-maybe-uninitialized")


def main() -> int:
    commands = json.loads(Path(sys.argv[1], "compile_commands.json").read_text())
    # A file is listed once for each instruction set, the widest last.
    by_file = {
        command["file"]: command for command in commands if "cmake_pch" not in command["file"]
    }
    for command in by_file.values():
        command["command"] = GCC_ONLY.sub("", command["command"])
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(folder, "compile_commands.json").write_text(json.dumps(list(by_file.values())))

        def check(file: str) -> int:
            command = ["clang-tidy", "--quiet", "-p", folder, file]
            return subprocess.run(command, check=False).returncode

        return int(any(list(pool.map(check, by_file))))


if __name__ == "__main__":
    sys.exit(main())
