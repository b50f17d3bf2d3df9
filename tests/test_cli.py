"""The commands: their options, what they write, and how they fail."""

import csv
import gzip
import io
import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import semiaxis as sx
from commands import (
    NAMES,
    TOWNS,
    VALUES,
    assert_fits,
    fitted,
    lines,
    refusal,
    run,
    saved,
    succeeded,
)
from processes import on_linux, run_python
from semiaxis.cli import _arguments
from semiaxis.decomposition._rank import RULES

FORMULAS = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", " =A1", "a;=1", "<r>x</r>", "-5", "007"]


@pytest.fixture
def table(tmp_path):
    return saved(tmp_path, lines())


def python(*arguments, **options):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, **options)


@pytest.mark.parametrize(("text", "keep"), [("2", 2), ("0.5", 0.5), ("50%", 0.5), ("auto", "auto")])
def test_the_fit_is_that_of_the_library(table, text, keep):
    result, model = fitted(table, "-k", text, "--scale"), sx.PCA(keep, scale=True).fit(VALUES)
    assert result["n_components"] == model.n_components_
    for name in "explained_variance", "explained_variance_ratio", "components", "scale":
        assert_allclose(np.ravel(result[name]), np.ravel(getattr(model, f"{name}_")))


def test_every_rule_is_offered():
    assert _arguments.RULES == RULES


def test_the_summary_names_the_columns_and_suggests_scaling(table):
    text = succeeded("pca", table)
    assert "Columns used: Größe, poids, débit" in text
    assert "poids alone carries" in text
    assert "--scale" not in succeeded("pca", table, "--scale")


@pytest.mark.parametrize("columns", ["poids,débit", "POIDS, 4", "3-4"])
def test_columns_are_picked_by_name_or_position(table, columns):
    result = fitted(table, "--columns", columns)
    assert result["unused"] == ["Größe"]
    assert_fits(result, VALUES[:, 1:])


READERS = {
    "csv": pd.read_csv,
    "csv.gz": pd.read_csv,
    "tsv": pd.read_table,
    "parquet": pd.read_parquet,
    "xlsx": lambda path: pd.read_excel(path, engine="openpyxl"),
    "npy": lambda path: pd.DataFrame(np.load(path), columns=["PC1", "PC2"]),
}


@pytest.mark.parametrize("suffix", READERS)
def test_scores_stay_aligned_with_the_input(tmp_path, suffix):
    rows, out = lines(), tmp_path / f"scores.{suffix}"
    succeeded("pca", saved(tmp_path, [*rows[:4], "Oslo,1,,2", *rows[4:]]), "-k", 2, "--scores", out)
    scores = READERS[suffix](out)
    expected = np.insert(sx.PCA(2).fit_transform(VALUES), 3, np.nan, axis=0)
    assert_allclose(scores[["PC1", "PC2"]], expected, rtol=1e-12)
    assert suffix == "npy" or scores["town"].tolist() == [*TOWNS[:3], "Oslo", *TOWNS[3:]]


def test_a_lone_column_of_scores_keeps_its_empty_rows(tmp_path):
    text = succeeded("pca", saved(tmp_path, "a,b\n1,2\n,\n3,5\n0,9\n"), "-k", 1, "--scores", "-")
    assert pd.read_csv(io.StringIO(text))["PC1"].isna().tolist() == [False, True, False, False]


def test_em_scores_rows_with_gaps(tmp_path):
    values = np.where(np.eye(24, 3) == 1, np.nan, VALUES)
    path = saved(tmp_path, lines(values=values))
    text = succeeded("pca", path, "--missing", "em", "-k", 1, "--scale", "--scores", "-")
    expected = sx.PCA(1, scale=True, missing="em").fit_transform(values)
    assert_allclose(pd.read_csv(io.StringIO(text))[["PC1"]], expected)


def test_labels_stay_text_in_a_spreadsheet(tmp_path):
    frame = pd.DataFrame(VALUES[: len(FORMULAS)], pd.Index(FORMULAS, name="=NAME()"), NAMES)
    path = saved(tmp_path, frame.to_csv())
    cells = [row[0] for row in csv.reader(io.StringIO(succeeded("pca", path, "--scores", "-")))]
    assert cells == [
        "'=NAME()",
        "'=1+1",
        "'+cmd|x",
        "'-2+3",
        "'@SUM(A1)",
        "'=A1",
        "a;'=1",
        *FORMULAS[6:],
    ]
    succeeded("pca", path, "--scores", tmp_path / "scores.xlsx")
    column = pytest.importorskip("openpyxl").load_workbook(tmp_path / "scores.xlsx").active["A"]
    assert [(x.value, x.data_type) for x in column[1:]] == [(x.strip(), "s") for x in FORMULAS]


def test_names_cannot_act_on_a_terminal(tmp_path):
    text = succeeded("pca", saved(tmp_path, ["t,\x1b[2Ja,b,c", *lines()[1:]]))
    assert "\x1b" not in text
    assert "\\x1b[2Ja" in text


class TestTransform:
    @pytest.fixture
    def model(self, table, tmp_path):
        succeeded("pca", table, "-k", 2, "--scale", "--save", tmp_path / "model")
        return tmp_path / "model"

    def test_columns_are_matched_by_name(self, model, tmp_path):
        frame = pd.DataFrame(VALUES[:1], columns=NAMES).assign(extra=7.5).iloc[:, ::-1]
        text = succeeded("transform", model, saved(tmp_path, frame.to_csv(index=False), "new.csv"))
        expected = sx.PCA(2, scale=True).fit_transform(VALUES)[:1]
        assert_allclose(pd.read_csv(io.StringIO(text)), expected)
        assert sx.load(model).feature_names_in_.tolist() == NAMES

    @pytest.mark.parametrize(
        "model", [sx.TruncatedSVD(2), sx.PCA(2, whiten="zca"), sx.IncrementalPCA(1)]
    )
    def test_any_saved_model_will_do(self, table, tmp_path, model):
        model.fit(VALUES).save(tmp_path / "m")
        scores = pd.read_csv(
            io.StringIO(succeeded("transform", tmp_path / "m", table)), index_col=0
        )
        assert_allclose(scores, model.transform(VALUES))

    def test_a_model_must_match_the_file(self, model, table, tmp_path):
        other = saved(tmp_path, ["town,a,poids,débit", *lines()[1:]], "other.csv")
        assert "lacks 1 column of the model: Größe" in refusal("transform", model, other)
        assert succeeded("transform", model, other, "--columns", "2-4") == succeeded(
            "transform", model, table
        )
        narrow = saved(tmp_path, "1.5,2\n3,1\n", "narrow.csv")
        assert "2 variables (V1, V2), but the model has 3" in refusal("transform", model, narrow)
        assert "is not a semiaxis model" in refusal("transform", table, table)
        assert "would overwrite the model" in refusal("transform", model, table, "--scores", model)


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--columns", "poid"], 1, "Did you mean 'poids'?"),
        (["--color", "nope"], 1, "--color names 'nope'"),
        (["--columns", "town,poids"], 1, "row 2, column 'town'"),
        (["-k", "4"], 1, "at most 3 components"),
        (["--sheet", "2"], 1, "--sheet does not apply"),
        (["--scores", "no/such/folder.csv"], 1, "no/such/folder.csv: No such file"),
        (["--scores", "out.xls"], 1, ".xlsx"),
        (["-k", "1.5"], 2, "a fraction such as"),
        (["--encoding", "klingon"], 2, "not a known text encoding"),
        (["--json", "--scores", "-"], 2, "standard output"),
    ],
)
def test_a_mistake_gets_its_cause(table, options, status, cause):
    assert cause in refusal("pca", table, *options, status=status)


def test_a_missing_file_is_named(tmp_path):
    assert "absent.csv: No such file" in refusal("pca", tmp_path / "absent.csv")


@pytest.mark.parametrize("option", ["--scores", "--save", "--report"])
def test_the_input_is_never_overwritten(table, tmp_path, option):
    before = table.read_bytes()
    os.link(table, tmp_path / "alias.csv")
    for path in table, tmp_path / "alias.csv":
        assert "would overwrite the input" in refusal("pca", table, option, path)
    assert table.read_bytes() == before


@pytest.mark.parametrize(
    ("error", "status"), [(OSError(28, "No space"), 1), (KeyboardInterrupt, 130)]
)
def test_a_failure_leaves_the_outputs_as_they_were(table, tmp_path, monkeypatch, error, status):
    def fail(*_):
        raise error

    scores = saved(tmp_path, "old", "scores.csv")
    monkeypatch.setattr(sx.PCA, "save", fail)
    assert run("pca", table, "--scores", scores, "--save", tmp_path / "model").status == status
    assert scores.read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == ["scores.csv", "table.csv"]


def test_gzip_on_standard_input_in_an_ascii_locale(table):
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = python(
        "-m", "semiaxis", "pca", "-", input=gzip.compress(table.read_bytes()), env=environment
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"all 24" in done.stdout


def test_a_closed_pipe_ends_it_quietly(table):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "semiaxis", "pca", table, "--scores", "-"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_help_imports_nothing_heavy():
    done = python("-X", "importtime", "-m", "semiaxis", "--help", text=True)
    assert "transform" in done.stdout
    assert not {"pyarrow", "matplotlib", "semiaxis.linalg"} & set(done.stderr.split())


@pytest.mark.parametrize("module", ["pyarrow", "bs4", "matplotlib"])
def test_a_missing_extra_is_named(table, tmp_path, module):
    program = (
        f"import sys; sys.modules[{module!r}] = None; import semiaxis.cli as c; sys.exit(c.main())"
    )
    done = python("-c", program, "pca", table, "--report", tmp_path / "r.html", text=True)
    assert done.returncode == 1
    assert "pip install 'semiaxis[cli]'" in done.stderr


def test_a_terminal_shows_progress(table, monkeypatch, capsys):
    monkeypatch.setattr("semiaxis.cli._running.LONG_BYTES", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert sx.cli.main(["pca", str(table)]) == 0
    assert "pca, pass 1" in capsys.readouterr().err


def test_info():
    assert sx.backend() in succeeded("info")


def test_bench(tmp_path):
    found = json.loads(succeeded("bench", "--quick", "--json", "--plot", tmp_path / "bench.png"))
    assert len(found["results"]) == 9
    for result in found["results"]:
        for entry in filter(None, (result["native"], result["fallback"])):
            assert entry["error"] < (1e-5 if "float32" in result["name"] else 1e-10)
    assert (tmp_path / "bench.png").read_bytes().startswith(b"\x89PNG")


def test_an_unknown_backend_gives_no_traceback():
    process = run_python("from semiaxis.cli import main; main(['info'])", SEMIAXIS_BACKEND="gpu")
    assert process.stderr.startswith("semiaxis: error: SEMIAXIS_BACKEND must be one of")


@on_linux
@pytest.mark.parametrize(("name", "copies"), [("s.csv", 5), ("s.xlsx", 1), ("s.xlsx", 100)])
def test_a_write_that_fails_changes_no_output(tmp_path, name, copies):
    table = saved(tmp_path, [lines()[0], *lines()[1:] * copies])
    scores, model = (saved(tmp_path, "old", x) for x in (name, "model.npz"))
    arguments = [*map(str, ["pca", table, "-k", 2, "--scores", scores, "--save", model])]
    process = run_python(f"""
        import resource, sys
        from semiaxis.cli import main
        sys.dont_write_bytecode = True
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
        sys.exit(main({arguments}))
    """)
    assert (process.returncode, process.stderr) == (1, "semiaxis: error: File too large\n")
    assert scores.read_text() == model.read_text() == "old"
    assert len([*tmp_path.iterdir()]) == 3


@on_linux
@pytest.mark.parametrize(
    ("name", "handler", "status"),
    [("SIGTERM", "SIG_DFL", 143), ("SIGHUP", "SIG_DFL", 129), ("SIGHUP", "SIG_IGN", 0)],
)
def test_a_signal_leaves_no_draft(tmp_path, name, handler, status):
    arguments = ["pca", str(saved(tmp_path, lines())), "--scores", str(tmp_path / "scores.csv")]
    process = run_python(f"""
        import signal, sys
        from semiaxis.cli import _pca, main
        signal.signal(signal.{name}, signal.{handler})
        _pca.as_text = lambda fit: str(signal.raise_signal(signal.{name}))
        sys.exit(main({arguments}))
    """)
    assert process.returncode == status
    assert {x.name for x in tmp_path.iterdir()} == {"table.csv"} | (
        {"scores.csv"} if not status else set()
    )
