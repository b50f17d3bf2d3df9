"""A table gives the same result however it was saved, or a message that names the cause."""

import gzip
import io
import json
import shutil
import tempfile
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import io as scipy_io
from scipy import sparse

from commands import NAMES, TOWNS, VALUES, assert_fits, fitted, lines, refusal, run, saved
from semiaxis.cli.reading._delimited import Delimited

CLEAN = lines()
TEXT = "\n".join(CLEAN) + "\n"
FRAME = pd.DataFrame(VALUES, columns=NAMES).assign(town=TOWNS)[["town", *NAMES]]


def german(value):
    return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))


def with_comma(value):
    return repr(value).replace(".", ",")


def as_bytes(write):
    write(file := io.BytesIO())
    return file.getvalue()


def workbook(**sheets):
    def write(file):
        with pd.ExcelWriter(file, engine="openpyxl") as book:
            for name, frame in sheets.items():
                frame.to_excel(book, sheet_name=name, index=False, startrow=2, startcol=1)

    return as_bytes(write)


FORMS = {
    "clean": CLEAN,
    "tabs": lines("\t"),
    "decimal commas": lines(";", with_comma),
    "decimal commas between tabs": lines("\t", with_comma),
    "quoted decimal commas": lines(",", lambda x: f'"{with_comma(x)}"'),
    "semicolons and points": lines(";"),
    "thousands points": lines(";", german),
    "thousands commas": lines(",", lambda x: f'"{x:,.2f}"'),
    "thousands spaces": lines(";", lambda x: german(x).replace(".", "\u202f")),
    "minus signs": lines(",", lambda x: repr(x).replace("-", "\u2212")),
    "accounts": lines(",", lambda x: f"$({-x})" if x < 0 else f"${x}"),
    "percentages": lines(",", lambda x: f"{100 * x:.0f}%"),
    "units": lines(",", lambda x: f"{x} kg"),
    "exponents": lines(",", lambda x: f"{x:.8E}"),
    "spaces after commas": lines(", "),
    "byte-order mark": "\ufeff" + TEXT,
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "CRCRLF": TEXT.replace("\n", "\r\r\n"),
    "no last line end": TEXT.strip(),
    "Windows-1252": TEXT.encode("cp1252"),
    "UTF-16": TEXT.encode("utf-16"),
    "decomposed accents": TEXT.replace("é", "e\u0301"),
    "gzip": gzip.compress(TEXT.encode()),
    "title": ["Survey of towns, 2024", "", *CLEAN],
    "padded title": ["Survey,,,", "Samples,24,,", ",,,", *CLEAN],
    "sep line": ["sep=;", *lines(";", with_comma)],
    "row of units": [CLEAN[0], ",m,kg,l/s", *CLEAN[1:]],
    "groups above the names": [",Body,,Flow", *CLEAN],
    "blank rows": ["", *CLEAN[:5], "", ",,,", "  ", *CLEAN[5:], "", ""],
    "comments": ["# made by hand", *CLEAN[:5], "# checked", *CLEAN[5:], "Source: a survey"],
    "quoted commas": TEXT.replace("Évry A", '"Évry, ""A""\nNord"'),
    "inch sign": TEXT.replace("Évry A", 'Évry 5" A'),
    "trailing delimiters": [line + "," for line in CLEAN],
    "trailing delimiters on the data": [CLEAN[0], *(line + "," for line in CLEAN[1:])],
    "R's unnamed row names": [",".join(NAMES), *CLEAN[1:]],
    "pandas's index": FRAME.to_csv(),
    "a shuffled index": FRAME.sample(frac=1, random_state=0).to_csv(),
    "a counter": FRAME.set_axis(range(1, 25)).to_csv(index_label="position"),
    "an identifier at the end": FRAME.assign(plot_id=np.arange(24) * 7 % 24).to_csv(index=False),
    "a total": [*CLEAN, "Total," + ",".join(f"{x:.2f}" for x in VALUES.sum(axis=0))],
    "a rounded mean and more": [
        *CLEAN,
        "Mean," + ",".join(f"{x:.1f}" for x in VALUES.mean(axis=0)),
        "SD,3,900,1",
    ],
    "numbers inside labels": TEXT.replace("Évry", "Plot 100200300 400500600 of"),
    "an address of two lines": TEXT.replace("Évry A", '"Flat 1\nMain St, 5, 6, London"'),
    "Fortran's exponents": lines(",", lambda x: f"{x:.8E}".replace("E", "D")),
    "everything": ("\ufeffTitel;;;\r\n\r\n" + "\r\n".join(lines(";", german)) + "\r\n;;;\r\n"),
    "xlsx": workbook(data=FRAME),
    "xlsx with a cover": workbook(cover=pd.DataFrame({"Survey": ["of towns"]}), data=FRAME),
    "xlsx with numbers as text": workbook(data=FRAME.astype(str)),
    "Parquet": FRAME.to_parquet(),
    "Parquet with an index": FRAME.set_axis(np.arange(24) * 7 % 24).to_parquet(),
    "Parquet with numbers as text": FRAME.astype(str).to_parquet(),
    "Parquet with times": FRAME.assign(wait=pd.to_timedelta(VALUES[:, 1], "s")).to_parquet(),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_result(tmp_path, form):
    result = fitted(saved(tmp_path, FORMS[form]))
    assert result["columns"] == NAMES
    assert result["rows_left_out"] == []
    assert_fits(result, VALUES)


NAMELESS = {
    "labels": CLEAN[1:],
    "numbers alone": lines(labelled=False)[1:],
    "decimal commas": lines(";", with_comma, labelled=False)[1:],
    "a title": ["Survey", *CLEAN[1:]],
    "savetxt": as_bytes(lambda file: np.savetxt(file, VALUES)),
    "aligned": as_bytes(lambda file: np.savetxt(file, VALUES, "%10.2f")),
    "npy": as_bytes(lambda file: np.save(file, VALUES)),
    "npy in gzip": gzip.compress(as_bytes(lambda file: np.save(file, np.asfortranarray(VALUES)))),
    "dense Matrix Market": as_bytes(lambda file: scipy_io.mmwrite(file, VALUES)),
    "sparse Matrix Market": as_bytes(lambda file: scipy_io.mmwrite(file, sparse.coo_array(VALUES))),
}


@pytest.mark.parametrize("form", NAMELESS)
def test_the_first_row_is_data_if_there_is_no_header(tmp_path, form):
    result = fitted(saved(tmp_path, NAMELESS[form]))
    assert all(name.startswith("V") for name in result["columns"])
    assert_fits(result, VALUES)


@pytest.mark.parametrize(
    "header",
    ["town,2001,2002,2003", "town,0,1,2", ",7,3,9", "town,400,410,420", "town,1990,2015,2020"],
)
def test_numbers_can_be_names(tmp_path, header):
    result = fitted(saved(tmp_path, [header, *CLEAN[1:]]))
    assert result["columns"] == header.split(",")[1:]
    assert_fits(result, VALUES)


def test_a_class_that_is_named_like_a_total_is_data(tmp_path):
    values = np.random.default_rng(0).integers(2, 5, (30, 9))
    values[-1] = 3
    frame = pd.DataFrame(values, ["Good", "ALL", "Average"] * 10).add_prefix("q")
    assert_fits(fitted(saved(tmp_path, frame.to_csv())), values)


def test_matrix_market_needs_no_last_line_end(tmp_path):
    text = "%%MatrixMarket matrix coordinate real general\n3 2 3\n1 1 1.5\n2 2 2\n3 1 4.5 "
    assert_fits(fitted(saved(tmp_path, text)), [[1.5, 0], [0, 2], [4.5, 0]])


def test_small_whole_numbers_in_order_are_data(tmp_path):
    assert_fits(
        fitted(saved(tmp_path, "1,2,3\n4,5,6\n7,8,10\n2,2,1\n")),
        [[1, 2, 3], [4, 5, 6], [7, 8, 10], [2, 2, 1]],
    )
    pairs = [[x, x * x] for x in range(1, 9)]
    assert_fits(fitted(saved(tmp_path, ["x,y", *(f"{x},{y}" for x, y in pairs)])), pairs)


@pytest.mark.parametrize("spelling", ["", "NA", "n/a", "NaN", "#N/A", "null", ".", "-", " ? "])
def test_rows_with_an_empty_cell_are_left_out_and_named(tmp_path, spelling):
    path = saved(tmp_path, [*CLEAN[:3], f"Oslo,1,{spelling},2", *CLEAN[3:]])
    assert_fits(fitted(path), VALUES)
    assert "1 row with empty cells: file row 4 (town Oslo)" in run("pca", path).out


AMBIGUOUS = {
    "decimal mark": ("a;b\n1.234;5\n2.345;7\n9.111;1\n", "--decimal", "."),
    "header": ("1,x,3\n" + "4,5,6\n7,8,10\n2,2,1\n", "--header", "1"),
    "total": (
        [*lines(labelled=False), ",".join(map(str, VALUES.sum(axis=0)))],
        "--skip-rows",
        "26",
    ),
    "two headers": (["a,b,c", "d,e,f", "1,2,3.5", "4,5,6", "7,8,10"], "--header", "2"),
    "scale of five": ("1,2,3,4,5\n2,2,5,1,1\n4,4,1,2,3\n", "--header", "none"),
    "blank first label": (",1.2,3.4,1\na,1,2,2\nb,4,1,5\n", "--header", "none"),
    "wavelengths": ("s,254,280,230\na,2.1,2,1\nb,1.5,2.2,3\nc,1.1,2,2.4\n", "--header", "1"),
    "lone separator": ("a;b\n1,512;2,5\n1.234;3,1\n2,221;4\n", "--decimal", ","),
    "first row not detected": ("a,b,c\nND,ND,ND\n4,5,6\n7,8,10\n2,2,1\n", "--skip-rows", "2"),
    "total on top": ("t,a,b\nTotal,7,9\nx,1,2\ny,2,6\nz,4,1\n", "--skip-rows", "2"),
    "commented row": ("t,a,b\nx,1,2\n#w,9,9\ny,2,6\nz,4,1\n", "--skip-rows", "3"),
    "one column of decimal commas": ("a\n1,5\n-2,25\n7\n", "--delimiter", ";"),
    "stray": (TEXT.replace(str(VALUES[4, 1]), "<LOD"), "--na", "<LOD"),
}


@pytest.mark.parametrize("case", AMBIGUOUS)
def test_an_ambiguous_file_names_the_option_that_settles_it(tmp_path, case):
    content, option, value = AMBIGUOUS[case]
    path = saved(tmp_path, content)
    assert option in refusal("pca", path)
    assert fitted(path, option, value)["n_samples"] == {"total": 24, "stray": 23}.get(case, 3)


@pytest.mark.parametrize("labels", [("#1", "b", "c"), ("#N/A", "#REF!", "c"), ("#a", "#b", "c")])
def test_a_hash_that_is_no_comment_starts_a_label(tmp_path, labels):
    rows = [f"{label},{i * i},{i % 2}.5" for i, label in enumerate([*labels, *labels[::2]])]
    assert fitted(saved(tmp_path, ["t,a,b", *rows]))["n_samples"] == 5


def test_a_commented_row_is_noticed_far_down(tmp_path):
    rows = CLEAN[1:] * 400
    rows[9000] = "#" + rows[9000]
    assert "--skip-rows 9002" in refusal("pca", saved(tmp_path, [CLEAN[0], *rows]))


@pytest.mark.parametrize(
    "stray", ["12a", "1.2.3", "5%", "<0.1", "1_000", "10²", "#DIV/0!", "inf", "1e999"]
)
@pytest.mark.parametrize("row", [2, 25])
def test_a_stray_value_is_named(tmp_path, stray, row):
    message = refusal("pca", saved(tmp_path, TEXT.replace(str(VALUES[row - 2, 1]), stray)))
    assert f"row {row}, column 'poids'" in message
    assert stray.replace("1e999", "inf") in message


BROKEN = {
    "is empty": ["", "\n\n", gzip.compress(b"")],
    "is not text": [np.random.default_rng(0).bytes(5000), bytes(300)],
    "no column of numbers": [CLEAN[:1], "Dear all,\nthe data follows.\n"],
    "at least 2 rows": [CLEAN[:2], "a,b\n1,\n,2\n3,\n"],
    "cut short": [
        TEXT[:-15],
        *(FORMS[x][:-40] for x in ("gzip", "xlsx", "Parquet")),
        *(NAMELESS[x][:-90] for x in ("npy", "npy in gzip", "sparse Matrix Market")),
    ],
    "row 3 has 5 cells": [TEXT.replace("Évry B", "Évry, B")],
    "row 3 opens a quote": [TEXT.replace("Évry B", '"Évry B')],
    "line 4 has ','": [b"%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1\n2 2 4,5\n"],
    "row 3 has 1 cell": [TEXT.replace(CLEAN[2], CLEAN[2].replace(",", ";"))],
    "its shape is": [as_bytes(lambda file: np.save(file, np.ones(5)))],
    "complex": [as_bytes(lambda file: np.save(file, np.ones((5, 2), complex)))],
}


@pytest.mark.parametrize(
    ("cause", "index"), [(x, i) for x in BROKEN for i in range(len(BROKEN[x]))]
)
def test_a_broken_file_gets_its_cause(tmp_path, cause, index):
    message = refusal("pca", saved(tmp_path, BROKEN[cause][index]))
    assert cause in message
    assert "table.csv" in message


@given(st.data())
def test_damage_never_gives_a_traceback(tmp_path, data):
    source = data.draw(
        st.sampled_from([TEXT.encode(), FORMS["xlsx"], FORMS["Parquet"], NAMELESS["npy"]])
    )
    start = data.draw(st.integers(0, len(source)))
    damaged = (
        source[:start]
        + data.draw(st.binary(max_size=3))
        + source[start + data.draw(st.integers(0, 9)) :]
    )
    outcome = run("pca", saved(tmp_path, damaged))
    assert (outcome.status, outcome.err[:15]) in ((0, ""), (1, "semiaxis: error"))


@given(
    st.integers(0, 2**32 - 1),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ","), ("|", ".")]),
    st.tuples(st.integers(3, 40), st.integers(2, 9)),
    st.booleans(),
    st.booleans(),
)
def test_random_tables_come_back_exactly(tmp_path, seed, dialect, shape, has_header, has_labels):
    rng = np.random.default_rng(seed)
    values = rng.standard_normal(shape) * 10.0 ** rng.integers(-3, 4, shape[1])
    frame = pd.DataFrame(values, [f'a, "{i}"; b' for i in range(shape[0])]).add_prefix("v")
    text = frame.to_csv(sep=dialect[0], decimal=dialect[1], header=has_header, index=has_labels)
    assert_fits(fitted(saved(tmp_path, text)), values)


class TestLongTables:
    """Small blocks take a short file through Arrow and the stream."""

    values = np.random.default_rng(1).normal(50, [9, 3, 1], (600, 3)).round(3)

    @pytest.fixture(autouse=True)
    def small_blocks(self, monkeypatch):
        monkeypatch.setattr("semiaxis.cli.reading._text_file.FIRST_BLOCK_BYTES", 500)
        monkeypatch.setattr("semiaxis._tuning.TEXT_BLOCK_BYTES", 500)
        monkeypatch.setattr("semiaxis._tuning.HELD_BYTES", 3000)

    @pytest.fixture
    def rows(self):
        return ["name,a,b,c", *(f'"x, {i}",{a},{b},{c}' for i, (a, b, c) in enumerate(self.values))]

    @pytest.mark.parametrize("encode", [str.encode, lambda x: gzip.compress(x.encode("utf-16"))])
    def test_gaps_and_blank_rows_keep_the_scores_in_step(self, tmp_path, rows, encode):
        rows[300:300] = ["hole,1,NA,2"]
        rows[200:200] = [",,,"]
        rows[450] = rows[450].replace("x, ", "x\n")
        path = saved(tmp_path, encode("\r\n".join([*rows[:100], "", *rows[100:]])))
        result = fitted(path, "--scores", tmp_path / "scores.csv")
        assert_fits(result, self.values)
        assert result["rows_left_out"] == [303]
        scores = pd.read_csv(tmp_path / "scores.csv", index_col="name")
        assert scores.iloc[299].isna().all()
        expected = (self.values - result["mean"]) @ np.transpose(result["components"])
        assert_allclose(scores.drop("hole"), expected, atol=1e-10)

    @pytest.mark.parametrize("ending", ["\n", "\r\n"])
    def test_an_empty_line_is_no_sample_but_has_a_number(self, tmp_path, ending):
        rows = ["a,b,c", *(f"{a},{b},{c}" for a, b, c in self.values)]
        text = ending.join([*rows[:200], "", *rows[200:400], ",,", *rows[400:], "", ""])
        result = fitted(saved(tmp_path, text))
        assert_fits(result, self.values)
        assert result["rows_left_out"] == [402]

    @pytest.mark.parametrize(("room", "readings"), [("ample", 1), ("little", 2), ("none", 2)])
    def test_the_text_is_parsed_again_only_for_lack_of_room(
        self, tmp_path, monkeypatch, rows, room, readings
    ):
        read, calls = Delimited._read, []
        monkeypatch.setattr(Delimited, "_read", lambda self: calls.append(1) or read(self))
        if room == "little":
            monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=40_000))
        if room == "none":
            monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
        result = fitted(saved(tmp_path, "\n".join(rows)), "--scores", tmp_path / "scores.csv")
        scores = pd.read_csv(tmp_path / "scores.csv", index_col="name")
        assert list(scores.index) == [f"x, {i}" for i in range(len(self.values))]
        expected = (self.values - result["mean"]) @ np.transpose(result["components"])
        assert_allclose(scores, expected, atol=1e-10)
        assert len(calls) == readings

    @pytest.mark.parametrize(
        ("row", "cause"),
        [
            ("y,1,oops,3", "row 501, column 'b': 'oops'"),
            ("y,1,inf,3", "row 501, column 'b': inf"),
            ("y,1", "row 501 has 2 cells"),
        ],
    )
    def test_a_late_fault_is_named(self, tmp_path, rows, row, cause):
        assert cause in refusal("pca", saved(tmp_path, [*rows[:500], row, *rows[500:]]))

    @pytest.mark.parametrize(
        ("top", "cause"), [("", "numbers further down"), ("x", "row 2, column 'd'")]
    )
    def test_a_column_that_starts_late_is_not_dropped(self, tmp_path, rows, top, cause):
        cells = ["d", *[top] * 150, *map(str, range(450))]
        path = saved(tmp_path, [*map(",".join, zip(rows, cells, strict=True))])
        assert cause in refusal("pca", path)
        assert_fits(fitted(path, "--labels", "d"), self.values)

    def test_options_reach_late_rows(self, tmp_path, rows):
        path = saved(
            tmp_path, [*rows[:400], "y,1,-999.0,3", *rows[400:500], "z,7,7,7", *rows[500:]]
        )
        assert_fits(fitted(path, "--na=-999", "--skip-rows", "502"), self.values)


@pytest.mark.parametrize("delimiter", [",", ";"])
@pytest.mark.parametrize("name", ["USArrests", "iris_scaled", "iris_unscaled", "wine", "penguins"])
@pytest.mark.lengthy
def test_published_results(data_dir, tmp_path, name, delimiter):
    known = json.loads((data_dir / "tables/published.json").read_text())[name]
    path = data_dir / "tables" / known["file"]
    if delimiter == ";":
        text = pd.read_csv(path).to_csv(sep=";", decimal=",", index=False, na_rep="NA")
        path = saved(tmp_path, f"\ufeffA title\n\n{text}\n".replace("\n", "\r\n"))
    labels = {"wine": ["--labels", "class"], "penguins": ["--labels", "year"]}.get(name, [])
    result = fitted(path, *labels, *["--scale"] * known["scale"])
    assert result["columns"] == known["columns"]
    digits = {"penguins": 6e-4, "iris_unscaled": 6e-5}.get(name, 1e-6)
    if "sdev" in known:
        assert_allclose(np.sqrt(result["explained_variance"]), known["sdev"], atol=digits)
    if "variance" in known:
        assert_allclose(result["explained_variance"], known["variance"], atol=digits)
    for ours, theirs in zip(result["components"], known.get("components", []), strict=False):
        assert_allclose(np.sign(np.dot(ours, theirs)) * np.array(ours), theirs, atol=digits)
    assert result["rows_left_out"] == (
        [x + 2 * (delimiter == ";") for x in (5, 273)] if name == "penguins" else []
    )


@pytest.mark.parametrize(
    ("cell", "delimiter", "na"),
    [
        ("-1.00E+30", ",", "-1e30"),
        ("9.9e37", ",", "9.9E+37"),
        ("-9,90", ";", '"-9,9"'),
        ("-9,999", ";", "-9.999"),
    ],
)
def test_a_number_that_stands_for_a_gap_may_be_written_another_way(tmp_path, cell, delimiter, na):
    rows = lines(delimiter, repr if delimiter == "," else with_comma)
    path = saved(tmp_path, [*rows, delimiter.join(["gap", "1", cell, "2"])])
    assert_fits(fitted(path, f"--na={na}"), VALUES)


def test_a_comma_in_such_a_number_is_asked_about(tmp_path):
    path = saved(tmp_path, [*lines(";", with_comma), "gap;1;-999,9;2", "nine;9;9;9"])
    assert "could hold a decimal comma or a list" in refusal("pca", path, "--na=-999,9")
    assert_fits(fitted(path, "--na=-999.9"), [*VALUES, [9, 9, 9]])
    assert_fits(fitted(path, "--na=-999.9", "--na=9"), VALUES)


def test_such_a_number_in_a_workbook(tmp_path):
    frame = pd.concat([FRAME, FRAME[:1].assign(poids=-1e30)])
    path = saved(tmp_path, as_bytes(lambda x: frame.to_excel(x, index=False)), "table.xlsx")
    assert_fits(fitted(path, "--na=-1e30"), VALUES)


@pytest.mark.parametrize("cell", ["0x10", "0abc", "0 kg"])
def test_text_that_starts_with_a_zero_is_no_zero(tmp_path, cell):
    assert f"{cell!r} is not a number" in refusal("pca", saved(tmp_path, [*CLEAN, f"x,1,{cell},2"]))


@pytest.mark.parametrize("footnote", ["Source: lab,,,", '"NOTE: a, b",,,', "* estimated,,,"])
@pytest.mark.parametrize("copies", [1, 400])
def test_a_footnote_is_skipped_however_long_the_table(tmp_path, footnote, copies):
    result = fitted(saved(tmp_path, [CLEAN[0], *CLEAN[1:] * copies, footnote]))
    assert_fits(result, np.tile(VALUES, (copies, 1)))
    assert result["n_left_out"] == 0


@pytest.mark.parametrize("option", [("--labels", 5), ("--columns", ",".join(NAMES))])
def test_a_parquet_column_of_lists_can_be_set_aside(tmp_path, option):
    frame = FRAME.assign(tags=[[1, 2]] * len(FRAME))
    path = saved(tmp_path, as_bytes(frame.to_parquet), "table.parquet")
    assert "holds a list" in refusal("pca", path)
    assert_fits(fitted(path, *option), VALUES)
