"""``semiaxis bench``."""

import argparse
import json
import math
import os
import time
from collections.abc import Callable
from typing import IO, Any

import numpy as np

from .._backend import active, config, loader
from .._precision import Array
from ._outputs import drafts
from ._races import Race, races

CONTENDERS = {"native": "Native", "fallback": "NumPy fallback", "lapack": "LAPACK"}
PICTURES = ("png", "svg", "pdf")
TIMING_SECONDS = 0.3
SETTLING_SECONDS = 0.3  # The threads of NumPy's BLAS spin for a while, and would take cores.
BUDGET_SECONDS = 40  # A slow machine skips the races that are left after this.
NAME_WIDTH = 36


def _timed(call: Callable[[], Array], truth: Array, seconds: float) -> dict[str, float]:
    best, end, calls = math.inf, time.perf_counter() + seconds, 0
    while calls < 2 or time.perf_counter() < end:
        start = time.perf_counter()
        values = call()
        best, calls = min(best, time.perf_counter() - start), calls + 1
    return {"seconds": best, "error": float(np.abs(values / truth - 1).max())}


def _run_race(race: Race, native: str, is_quick: bool) -> dict[str, Any]:
    result: dict[str, Any] = {"name": race.name, "native": None}
    seconds = TIMING_SECONDS * (not is_quick)
    if native != "numpy":
        time.sleep(SETTLING_SECONDS * (not is_quick))
        with config(backend=native):
            result["native"] = _timed(race.ours, race.truth, seconds)
    with config(backend="numpy"):
        result["fallback"] = _timed(race.ours, race.truth, seconds)
    return result | {"lapack": _timed(race.lapack, race.truth, seconds)}


def _line(result: dict[str, Any]) -> str:
    native, line = result["native"], f"{result['name']:{NAME_WIDTH}}"
    for entry in map(result.get, CONTENDERS):
        line += f"{entry['seconds'] * 1e3:10.2f}{entry['error']:8.0e}" if entry else f"{'-':>18}"
    return line + (f"{result['lapack']['seconds'] / native['seconds']:9.1f}x" if native else "")


def _draw(results: list[dict[str, Any]], title: str, kind: str, file: IO[bytes]) -> None:
    from matplotlib.figure import Figure

    from ..plot._style import COLOURS, unboxed

    figure = Figure((10, 1.6 + 0.45 * len(results)), layout="constrained")
    speeds, errors = map(unboxed, figure.subplots(1, 2, sharey=True, width_ratios=(3, 2)))
    for rank, (key, label) in enumerate(CONTENDERS.items()):
        if results[0][key]:
            places, colour = np.arange(len(results)) + 0.27 * (rank - 1), COLOURS[rank]
            ratios = [x["lapack"]["seconds"] / x[key]["seconds"] for x in results]
            bars = speeds.barh(places, ratios, 0.27, color=colour, label=label)
            speeds.bar_label(bars, fmt=" %.1f", fontsize="x-small")
            errors.semilogx([x[key]["error"] for x in results], places, "o", color=colour, ms=4)
    speeds.set_yticks(range(len(results)), [x["name"] for x in results])
    speeds.set(xlabel="Times as fast as LAPACK", ylim=(len(results) - 0.5, -0.5))
    errors.set_xlabel("Largest relative error")
    figure.suptitle(title)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(file, format=kind, dpi=130)


def run(options: argparse.Namespace) -> None:
    kind = os.path.splitext(options.plot or ".png")[1][1:].lower() or "png"
    if kind not in PICTURES:
        raise ValueError(f"--plot {options.plot}: write .png, .svg or .pdf")
    if options.plot:
        from .. import plot  # noqa: F401  If it is missing, say so before the work.
    native, threads = loader.available()[0], active()[1]
    title = f"Backend {native}, {threads} thread{'s' * (threads > 1)}, NumPy {np.__version__}"
    say = (lambda *_, **__: None) if options.json else print
    results, end = [], time.perf_counter() + BUDGET_SECONDS
    with drafts({"--plot": options.plot}, {}) as files:
        say(f"{title}. The least time in ms, and the largest relative error of a value.")
        say("For PCA, LAPACK is NumPy's eigh on the Gram matrix of the centred data.\n")
        say(" " * NAME_WIDTH + "".join(f"{x:>18}" for x in CONTENDERS.values()) + "  Speed-up")
        for race in races(options.quick):
            results.append(_run_race(race, native, options.quick))
            say(_line(results[-1]), flush=True)
            if time.perf_counter() > end:
                say("Any others were skipped, to finish within a minute.")
                break
        if options.plot:
            _draw(results, title, kind, files["--plot"])
    if options.json:
        print(json.dumps({"backend": native, "threads": threads, "results": results}))
