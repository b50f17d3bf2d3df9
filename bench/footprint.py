"""The peak memory of a call beyond its input, measured in a fresh process on Linux."""

import subprocess
import sys
from pathlib import Path

PROGRAM = """
import sys, time, numpy as np, semiaxis as sx
sys.path.append({folder!r})

def megabytes(field):
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith(field)) / 1024

rng, _ = np.random.default_rng(0), sx.PCA
{setup}
with open("/proc/self/clear_refs", "w") as peak:
    peak.write("5")
before, start = megabytes("VmRSS"), time.perf_counter()
with sx.config(backend="{backend}", threads=2):
    {call}
print(megabytes("VmHWM") - before, time.perf_counter() - start)
"""


def megabytes_and_seconds(setup, call, backend):
    folder = str(Path(__file__).parent)
    program = PROGRAM.format(setup=setup, call=call, backend=backend, folder=folder)
    return map(float, subprocess.check_output([sys.executable, "-c", program], text=True).split())


def extra_megabytes(setup, call, backend):
    return next(megabytes_and_seconds(setup, call, backend))
