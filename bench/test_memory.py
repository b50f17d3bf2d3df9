"""Peak memory beyond the input, measured in a fresh process. Run with -s to see the figures."""

import subprocess
import sys

import pytest

import semiaxis as sx

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

PROGRAM = """
import numpy as np, semiaxis as sx

def megabytes(field):
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith(field)) / 1024

rng = np.random.default_rng(0)
{setup}
with open("/proc/self/clear_refs", "w") as peak:
    peak.write("5")
before = megabytes("VmRSS")
with sx.config(backend="{backend}", threads=2):
    {call}
print(megabytes("VmHWM") - before)
"""


def extra_megabytes(setup, call, backend):
    program = PROGRAM.format(setup=setup, call=call, backend=backend)
    return float(subprocess.check_output([sys.executable, "-c", program], text=True))


@pytest.mark.parametrize("backend", sorted({sx.backend(), "numpy"}))
@pytest.mark.parametrize(("d", "dtype"), [(100, "float64"), (100, "float32"), (784, "uint8")])
def test_a_tall_fit_needs_no_more_memory_for_more_rows(rows, backend, d, dtype):
    block = f"(rng.random((1000, {d})) * 200).astype('{dtype}')"
    sizes = [rows(n * 100 // d) // 1000 + 1 for n in (400_000, 4_000_000)]
    small, large = (
        extra_megabytes(f"X = np.tile({block}, ({size}, 1))", "sx.PCA(10).fit(X)", backend)
        for size in sizes
    )
    print(f"\n{backend}, d={d} {dtype}: {small:.1f} and {large:.1f} MB at {sizes} thousand rows")
    assert large <= small + 8
    assert large <= 12 * d * d * 8 / 2**20 + 16
