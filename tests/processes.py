"""Running code in a fresh interpreter."""

import os
import subprocess
import sys
import textwrap

import pytest

from semiaxis._backend import loader

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's process interfaces")
with_native = pytest.mark.skipif(loader.available() == ["numpy"], reason="needs a compiled module")


def run_python(code, **variables):
    ours = ("SEMIAXIS_BACKEND", "SEMIAXIS_NUM_THREADS", "OMP_NUM_THREADS")
    environment = {name: value for name, value in os.environ.items() if name not in ours}
    return subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)],
        env=environment | variables,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


def output_of(code, **variables):
    process = run_python(code, **variables)
    assert process.returncode == 0, process.stderr
    return process.stdout.strip()
