"""Files read from a cold disk, each in a fresh process. The largest is 10.4 GB."""

import json
import os
import subprocess
import sys
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose

import semiaxis as sx
from datasets import with_decay

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
h5py, zarr = pytest.importorskip("h5py"), pytest.importorskip("zarr")

PROGRAM = """
import json, threading, time, numpy as np, semiaxis as sx
path, peak = {path!r}, 0

def watch():
    global peak
    while True:
        with open("/proc/self/status") as status:
            private = next(int(x.split()[1]) for x in status if x.startswith("RssAnon"))
        peak = max(peak, private * 1024)
        time.sleep(0.005)

threading.Thread(target=watch, daemon=True).start()
{setup}
start = time.perf_counter()
values = {call}
print(json.dumps([time.perf_counter() - start, peak / 1e6, np.ravel(values).tolist()]))
"""
OPENERS = {
    "npy": "X = np.load(path, mmap_mode='r')",
    "h5": "import h5py; X = h5py.File(path)['X']",
    "zarr": "import zarr; X = zarr.open_array(path)",
}
STEP = 100_000
READERS = {
    "npy": "sum(iter(lambda f=open(path, 'rb', 0), b=bytearray(1 << 25): f.readinto(b), 0))",
    "h5": f"sum(len(X[i : i + {STEP}]) for i in range(0, X.shape[0], {STEP}))",
}
READERS["zarr"] = READERS["h5"]


def write(path, kind, block, repeats):
    shape = (repeats * len(block), block.shape[1])
    if kind == "npy":
        store = np.lib.format.open_memmap(path, "w+", block.dtype, shape)
    elif kind == "h5":
        store = h5py.File(path, "w").create_dataset("X", shape, block.dtype)
    else:
        chunks = (min(len(block), STEP // 5), shape[1])
        store = zarr.create_array(path, shape=shape, dtype=block.dtype, chunks=chunks)
    for first in range(0, shape[0], len(block)):
        store[first : first + len(block)] = block
    if kind == "h5":
        store.file.close()


def timed(path, kind, call):
    program = PROGRAM.format(path=str(path), setup=OPENERS[kind], call=call)
    return json.loads(subprocess.check_output([sys.executable, "-c", program]))


def from_cold(path, kind, call):
    for file in (x for x in (path, *path.rglob("*")) if x.is_file()):
        with open(file, "rb") as stream:
            os.fsync(stream.fileno())
            os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return timed(path, kind, call)


@pytest.mark.parametrize(
    ("kind", "d", "gigabytes"),
    [
        *((kind, 100, size) for kind in ("npy", "h5") for size in (1.04, 10.4)),
        ("npy", 800, 1.04),
        ("zarr", 100, 1.04),
    ],
)
def test_a_fit_from_the_disk(pytestconfig, tmp_path, report, kind, d, gigabytes):
    quick, path = pytestconfig.getoption("--quick"), tmp_path / f"data.{kind}"
    if quick and gigabytes > 2:
        pytest.skip("the smaller file runs the same code")
    block = with_decay(1000 if quick else 26_000_000 // d, d, "typical", "float32")
    repeats = round(gigabytes / 0.104)
    write(path, kind, block, repeats)
    try:
        reading = min(from_cold(path, kind, READERS[kind])[0] for _ in range(1 if quick else 3))
        call = "sx.PCA(10).fit(X).singular_values_"
        fits = [from_cold(path, kind, call) for _ in range(1 if quick else 3)]
        cached = min(timed(path, kind, call)[0] for _ in range(1 if quick else 2))
    finally:
        subprocess.run(["rm", "-r", path], check=True)
    seconds, megabytes = min(fit[0] for fit in fits), max(fit[1] for fit in fits)
    report(
        "PCA(10).fit on a float32 file",
        f"{kind:5}{repeats * len(block):>11,} x {d}  fit {seconds:6.2f} s  "
        f"reading alone {reading:6.2f} s  cached {cached:6.2f} s  private {megabytes:4.0f} MB",
    )
    assert_allclose(fits[0][2], sx.PCA(10).fit(block).singular_values_ * repeats**0.5, rtol=2e-5)
    assert megabytes < 300


@pytest.mark.parametrize("speed", [0.5, 1, 2])
def test_waiting_for_a_slow_store_overlaps_the_work(rows, report, speed):
    """``speed`` is that of reading, over that of the kernel."""
    block, blocks = with_decay(84_000, 100, "typical", "float32"), 30 * rows(10**4) // 10**4

    class Slow:
        shape, dtype, delay = (blocks * len(block), 100), block.dtype, 0

        def __getitem__(self, rows):
            time.sleep(self.delay * (rows.stop - rows.start) / self.shape[0])
            shift = rows.start // 80_000 % 2  # The same place twice would be copied.
            return block[shift : shift + rows.stop - rows.start]

    def seconds():
        start = time.perf_counter()
        assert sx.PCA(10).fit(Slow()).n_samples_ == Slow.shape[0]
        return time.perf_counter() - start

    computing = min(seconds() for _ in range(3))
    Slow.delay = computing / speed
    both = min(seconds() for _ in range(3))
    report(
        "A store that waits", f"work {computing:.2f} s  wait {Slow.delay:.2f} s  fit {both:.2f} s"
    )
