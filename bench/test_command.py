"""The command on a CSV file of 1 GB, beside pandas and scikit-learn, each in a fresh process."""

import json
import os
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from datasets import with_decay

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
pytest.importorskip("bs4")

PEAK = """
import atexit, re, sys
status = lambda: open("/proc/self/status").read()
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", status())[1], file=sys.stderr))
"""
OURS = "from semiaxis.cli import main; sys.exit(main())"
PEER = """
import json, pandas, sklearn.decomposition
table = pandas.read_csv(sys.argv[1])
numbers, model = table.select_dtypes("number"), sklearn.decomposition.PCA(5)
if sys.argv[2:]:
    scores = pandas.DataFrame(model.fit_transform(numbers))
    table.select_dtypes(exclude="number").join(scores).to_csv(sys.argv[2], index=False)
else:
    model.fit(numbers)
print(json.dumps({"explained_variance": model.explained_variance_.tolist()}))
"""
TABLES = {
    "50 columns of 17 digits": (50, None, False),
    "a label and 20 columns of 4 decimals": (20, "%.4f", True),
}


def timed(program, *arguments):
    command, start = (
        [sys.executable, "-c", PEAK + program, *map(str, arguments)],
        time.perf_counter(),
    )
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return time.perf_counter() - start, int(done.stderr.split()[-1]) / 1000, done.stdout


@pytest.fixture(scope="module", params=TABLES)
def table(request, pytestconfig, tmp_path_factory):
    features, digits, has_labels = TABLES[request.param]
    frame = pd.DataFrame(with_decay(5000, features, "typical", "float64")).add_prefix("v")
    frame.index = [f"sample {i}" for i in frame.index]
    header, rows = frame.to_csv(index=has_labels, float_format=digits).encode().split(b"\n", 1)
    path = tmp_path_factory.mktemp("command") / "table.csv"
    with open(path, "wb") as file:
        file.write(header + b"\n")
        file.writelines(
            [rows] * (1 if pytestconfig.getoption("--quick") else 10**9 // len(rows) + 1)
        )
    yield request.param, path
    os.remove(path)


@pytest.mark.parametrize("writes_scores", [False, True])
def test_from_file_to_result(pytestconfig, report, table, writes_scores):
    name, path = table
    if pytestconfig.getoption("--quick") and writes_scores != TABLES[name][2]:
        pytest.skip("the other table runs the same code")
    out = [path.with_name("scores.csv")] * writes_scores
    options = ["pca", path, "-k", 5, "--json", *(x for each in out for x in ("--scores", each))]
    rounds = 1 if writes_scores or pytestconfig.getoption("--quick") else 3
    pairs = [(timed(OURS, *options), timed(PEER, path, *out)) for _ in range(rounds)]
    ours, theirs = map(min, zip(*pairs, strict=True))
    for each in out:
        each.unlink()
    report(
        "semiaxis pca -k 5, beside pandas and scikit-learn",
        f"{name:38}{'with scores' if out else 'fit alone':12}{ours[0]:6.1f} s {ours[1]:5.0f} MB  "
        f"peer {theirs[0]:6.1f} s {theirs[1]:5.0f} MB  {theirs[0] / ours[0]:.1f}x",
    )
    assert_allclose(*(json.loads(x[2])["explained_variance"] for x in (ours, theirs)), rtol=1e-8)
    assert ours[1] < 500


def test_help(report):
    seconds, _, text = min(timed(OURS, "--help") for _ in range(3))
    report("semiaxis --help", f"{seconds:.3f} s")
    assert "transform" in text


def test_a_million_scores(rows, report):
    from matplotlib.figure import Figure

    from semiaxis import PCA, plot

    X = with_decay(rows(1_000_000), 10, "typical", "float64")
    model, groups = PCA(2).fit(X), np.array([*"abcde"], object)[np.arange(len(X)) % 5]
    start, ax = time.perf_counter(), Figure().add_subplot()
    plot.scores(model, X, groups, ax=ax).figure.savefig(os.devnull, format="png")
    report(
        "plot.scores in 5 groups, to PNG", f"{len(X):,} rows {time.perf_counter() - start:.2f} s"
    )
    assert len(ax.patches) == 5
