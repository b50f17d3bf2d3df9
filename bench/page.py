"""Writes the measured parts of the docs: page.py RESULTS.json."""

import json
import re
import statistics
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from semiaxis.plot._style import COLOURS, unboxed

DOCS = Path(__file__).parents[1] / "docs"
NAMES = {
    "native": "native",
    "fallback": "NumPy backend",
    "lapack": "LAPACK",
    "peer": "scikit-learn",
}
PEERS = ("lapack", "peer")
SECTIONS = {
    "fit": "Fits and scores",
    "inputs": "Inputs and settings",
    "estimators": "Estimators",
    "iterative": "A few components of large or sparse data",
    "power": "Power iteration",
    "eigen": "eigh",
    "analysis": "Analysis",
    "command": "The command line",
    "files": "Files",
    "cluster": "Dask",
    "memory": "Memory",
    "scaling": "Threads",
    "planner": "The planner",
}
# Timings differ by about this between runs, so a ratio above it is no sure loss.
LOSS = 0.9


def rounded(value, digits=3):
    return np.format_float_positional(value, digits, fractional=False, trim="-")


def table(header, rows):
    aligned = ["--:" if re.match(r"[\d-]", cell) else "---" for cell in rows[0][1:]]
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], f"|{'|'.join(['---', *aligned])}|", *lines[1:]])


def races_by_file(results):
    """For each file, each call's contenders, with their time in ms and what else was found."""
    files = {}
    for entry in results["benchmarks"]:
        if contender := entry["extra_info"].get("contender"):
            name = re.search(r"test_(\w+)\.py", entry["fullname"])[1]
            race = files.setdefault(name, {}).setdefault(entry["group"], {})
            race[contender] = entry["extra_info"] | {"ms": 1e3 * entry["stats"]["min"]}
    return files


def cells(race, contenders, field, digits=3):
    found = (race.get(name, {}).get(field) for name in contenders)
    return ["-" if value is None else rounded(value, digits) for value in found]


def faster_peer(race):
    return min((name for name in PEERS if name in race), key=lambda name: race[name]["ms"])


def speed_up(race, contender="native"):
    return race[faster_peer(race)]["ms"] / race[contender]["ms"]


def draw(races):
    figure = Figure((10, 1.2 + 0.5 * len(races)), layout="constrained")
    axes = [*map(unboxed, figure.subplots(1, 3, sharey=True, width_ratios=(5, 3, 3)))]
    for rank, (name, label) in enumerate(NAMES.items()):
        places = [i + 0.21 * (rank - 1.5) for i, race in enumerate(races.values()) if name in race]
        own = [race for race in races.values() if name in race]
        style = {"color": COLOURS[rank], "ms": 4}
        ratios = [speed_up(race, name) for race in own]
        bars = axes[0].barh(places, ratios, 0.21, color=COLOURS[rank], label=label)
        axes[0].bar_label(bars, fmt=" %.1f", fontsize=6.5)
        axes[1].semilogx([max(race[name]["error"], 1e-6) for race in own], places, "o", **style)
        axes[2].semilogx([max(race[name]["megabytes"], 1) for race in own], places, "o", **style)
    axes[0].set_yticks(range(len(races)), races, fontsize="small")
    axes[0].set(xlabel="Speed, over the faster peer's", ylim=(len(races) - 0.5, -0.5))
    axes[1].set_xlabel("Error, over the contract's")
    axes[2].set_xlabel("Peak memory in MB")
    for ax in axes[:2]:
        ax.axvline(1, color="grey", linewidth=0.6)
    figure.legend(loc="outside upper center", ncols=len(NAMES), frameon=False)
    figure.savefig(DOCS / "figures" / "performance.png", dpi=100, metadata={"Software": None})


def overview(races, peak):
    def times(race):
        work = race["native"].get("work")
        share = f"{work / race['native']['ms'] * 1e3 / peak:.0%}" if work else "-"
        return [*cells(race, NAMES, "ms"), rounded(speed_up(race), 2), share]

    def costs(race):
        errors = (f"{race[name]['error']:.1g}" if name in race else "-" for name in NAMES)
        sizes = (f"{race[name]['megabytes']:.0f}" if name in race else "-" for name in NAMES)
        return [f"{error} / {size}" for error, size in zip(errors, sizes, strict=True)]

    mean = statistics.geometric_mean(map(speed_up, races.values()))
    parts = (
        f"The geometric mean of the ratios is {mean:.1f}.",
        table(
            ["time in ms", *NAMES.values(), "ratio", "share of peak"],
            [[call, *times(race)] for call, race in races.items()],
        ),
        table(
            ["error / memory in MB", *NAMES.values()],
            [[call, *costs(race)] for call, race in races.items()],
        ),
    )
    return "\n\n".join(parts)


def race_table(races):
    def row(call, race):
        peer = faster_peer(race)
        times = cells(race, ("native", "fallback", peer), "ms")
        return [call, race[peer]["peer"] or NAMES[peer], *times, rounded(speed_up(race), 2)]

    header = ["call", "peer", "native", "NumPy backend", "peer's time", "ratio"]
    return table(header, [row(*item) for item in races.items()])


def losses(files):
    races = {call: race for each in files.values() for call, race in each.items() if "peer" in race}
    lost = sorted((x for x in races if speed_up(races[x]) < LOSS), key=lambda x: speed_up(races[x]))
    count = f"Of the {len(races)} calls that have a peer, {len(lost)} have a ratio below {LOSS}."
    return f"{count}\n\n{race_table({call: races[call] for call in lost})}" if lost else count


def details(files, reports):
    parts = []
    for name, title in SECTIONS.items():
        parts += [f"## {title}", *([race_table(files[name])] if name in files else [])]
        for heading, lines in reports.get(f"test_{name}", {}).items():
            parts += [f"{heading}:", "\n".join(["```text", *map(str.rstrip, lines), "```"])]
    return "\n\n".join(parts)


def machine(results, peak):
    cpu = results["machine_info"]["cpu"]
    libraries = ", ".join(f"{x} {version(x)}" for x in ("NumPy", "SciPy", "scikit-learn"))
    return (
        f"The machine has {results['threads']} cores of {cpu['brand_raw']} (family "
        f"{cpu.get('family')}), with a measured peak of {peak * 1e-9:.0f} billion float64 "
        f"multiply-adds a second.\nThe backend is `{results['backend']}`, built with "
        f"{results['build']}, beside {libraries}."
    )


def fill(page, **parts):
    text = (DOCS / page).read_text()
    for name, part in parts.items():
        before, rest = text.split(opening := f"<!-- measured: {name} -->\n")
        text = f"{before}{opening}{part}\n{rest[rest.index('<!-- end -->') :]}"
    (DOCS / page).write_text(text)


def main(path):
    results = json.loads(Path(path).read_text())
    files = races_by_file(results)
    peak = max(race["native"].get("peak", 0) for race in files["overview"].values())
    draw(files["overview"])
    fill(
        "performance.md",
        machine=machine(results, peak),
        overview=overview(files["overview"], peak),
        losses=losses(files),
    )
    fill("benchmarks.md", details=details(files, results["reports"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
