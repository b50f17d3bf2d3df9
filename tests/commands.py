"""Running the command in this process, and the table that its tests share."""

import contextlib
import io
import json
from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_allclose

from semiaxis.cli import main

for module in "pyarrow", "bs4", "python_calamine", "xlsxwriter", "matplotlib":
    pytest.importorskip(module)

NAMES = ["Größe", "poids", "débit"]
VALUES = (np.random.default_rng(0).standard_normal((24, 3)) * [3, 900, 1] + [5, 4000, 0]).round(2)
TOWNS = [f"Évry {chr(65 + i)}" for i in range(len(VALUES))]
WRITERS = {"csv": "to_csv", "xlsx": "to_excel", "parquet": "to_parquet"}


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def run(*arguments):
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main([*map(str, arguments)])
        except SystemExit as stop:
            status = stop.code
    out.flush()
    return Outcome(status, out.buffer.getvalue().decode(), err.getvalue())


def succeeded(*arguments):
    outcome = run(*arguments)
    assert outcome.status == 0, outcome.err
    return outcome.out


def fitted(*arguments):
    return json.loads(succeeded("pca", *arguments, "--json"))


def refusal(*arguments, status=1):
    outcome = run(*arguments)
    assert outcome.status == status
    assert "error: " in outcome.err
    return outcome.err


def assert_fits(result, values):
    values = np.asarray(values, float)
    assert result["n_samples"] == len(values)
    assert_allclose(result["mean"], values.mean(axis=0), rtol=1e-11, atol=1e-12)
    truth = np.linalg.svd(values - values.mean(axis=0), compute_uv=False)
    assert_allclose(result["singular_values"], truth, rtol=1e-9, atol=1e-12 * truth[0])


def lines(delimiter=",", spell=repr, values=VALUES, labelled=True):
    rows = [
        ["town", *NAMES],
        *([t, *map(spell, x)] for t, x in zip(TOWNS, values.tolist(), strict=True)),
    ]
    return [delimiter.join(row[not labelled :]) for row in rows]


def saved(folder, content, name="table.csv"):
    content = "\n".join([*content, ""]) if isinstance(content, list) else content
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def written(folder, frame, kind="csv", **options):
    getattr(frame, WRITERS[kind])(path := folder / f"table.{kind}", **options)
    return path
