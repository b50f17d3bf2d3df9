"""Tables with several levels of names, for their columns or their rows."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from commands import VALUES, assert_fits, fitted, refusal, saved, succeeded, written

xlsxwriter = pytest.importorskip("xlsxwriter")

FRAME = pd.DataFrame(VALUES, [f"town {i}" for i in range(len(VALUES))], ["a", "b", "c"])
kinds = pytest.mark.parametrize("kind", ["csv", "xlsx"])


def pivoted(days, values=("a", "b"), subjects=tuple("ABCDEFGHIJKL")):
    rng = np.random.default_rng(0)
    long = pd.MultiIndex.from_product([subjects, days], names=["subject", "day"]).to_frame(False)
    long = long.assign(a=rng.normal(10, 3, len(long)), b=rng.poisson(20, len(long)))
    return long.pivot_table([*values], "subject", "day")


@kinds
@pytest.mark.parametrize("days", [(10, 20, 30), (1, 3, 7, 14), (0, 24), (0.5, 1.5, 2.5)])
@pytest.mark.parametrize("subjects", [tuple("ABCDEFGHIJKL"), range(101, 113)])
def test_the_numbers_under_a_pivot_tables_groups_are_names(tmp_path, kind, days, subjects):
    table = pivoted(days, subjects=subjects)
    result = fitted(written(tmp_path, table, kind))
    assert_fits(result, table)
    assert result["columns"] == [f"{name} {day}" for name, day in table.columns]
    assert (result["labels"], result["n_left_out"]) == (["subject"], 0)


@kinds
def test_a_pivot_table_may_have_one_group_or_no_names(tmp_path, kind):
    unnamed = pivoted((1, 7, 8)).rename_axis(index=None, columns=[None, None])
    for table in pivoted((1, 7, 8), "b"), unnamed:
        assert_fits(fitted(written(tmp_path, table, kind)), table)


def test_numbers_that_repeat_under_groups_with_no_labels_are_asked_about(tmp_path):
    path = written(tmp_path, table := pivoted((10, 20, 30)), index=False)
    assert "--header 2" in refusal("pca", path)
    result = fitted(path, "--header", 2)
    assert_fits(result, table)
    assert result["columns"][:2] == ["a 10", "a 20"]


def test_the_categories_of_a_crosstab_are_asked_about(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.crosstab(rng.choice([*"abcdefgh"], 100), rng.choice([4, 6, 8], 100))
    path = written(tmp_path, table)
    assert "--header 1" in refusal("pca", path)
    assert_fits(fitted(path, "--header", 1), table)


@kinds
@pytest.mark.parametrize("groups", ["xy", "wxyz"])
def test_columns_are_matched_by_both_levels(tmp_path, kind, groups):
    table = pd.concat({x: FRAME ** (i + 1) / 900**i for i, x in enumerate(groups)}, axis=1)
    model, before, after = (tmp_path / x for x in ("model.npz", "before.npy", "after.npy"))
    result = fitted(written(tmp_path, table, kind), "--save", model, "--scores", before)
    assert result["columns"] == [*map(" ".join, table.columns)]
    succeeded("transform", model, written(tmp_path, table[[*groups[::-1]]]), "--scores", after)
    assert_allclose(np.load(after), np.load(before), atol=1e-9)


def test_three_levels_are_joined(tmp_path):
    inner = pd.concat({"x": FRAME, "y": FRAME**2}, axis=1)
    table = pd.concat({"old": inner, "new": inner[::-1].set_axis(inner.index)}, axis=1)
    assert fitted(written(tmp_path, table))["columns"] == [*map(" ".join, table.columns)]


def test_a_repeated_name_does_not_depend_on_the_labels_before_it(tmp_path):
    table = FRAME.set_axis([*"aba"], axis=1)
    for index in True, False:
        assert fitted(written(tmp_path, table, index=index))["columns"] == ["a", "b", "a.1"]


def test_a_cell_that_spans_rows_belongs_to_each(tmp_path):
    index = pd.MultiIndex.from_product([["North", "South"], [2020, 2021, 2022], [*"abcd"]])
    table, scores = FRAME.set_axis(index.set_names(["side", "year", "site"])), tmp_path / "out.csv"
    result = fitted(written(tmp_path, table, "xlsx"), "--scores", scores)
    assert_fits(result, table.reset_index()[["year", "a", "b", "c"]])
    assert pd.read_csv(scores)["side"].tolist() == index.get_level_values(0).tolist()


@pytest.mark.parametrize(
    ("name", "column", "kind"),
    [
        ("index", np.arange(24) * 7 % 24, "csv"),
        ("", np.arange(24) // 2 + np.arange(24) % 2 / 10, "csv"),
        ("ZIP code", [f"{2139 + 7 * (i % 5):05}" for i in range(24)], "xlsx"),
        ("cluster", pd.Categorical(np.arange(24) % 3), "parquet"),
    ],
)
def test_numbers_that_only_identify_are_labels(tmp_path, name, column, kind):
    table = FRAME.copy()
    table.insert(0, name, column)
    assert_fits(fitted(written(tmp_path, table, kind, index=False)), VALUES)


@pytest.mark.parametrize(
    ("top", "names", "rows"),
    [
        ("gene,ctl,ctl,trt,trt\nal,1.5,2.5,3.5,4.7\nbo,,,,", "ctl ctl.1 trt trt.1", 2),
        ("name,pre,post,pre,post\n,3,3,4,4", "pre post pre.1 post.1", 1),
        ("Exported,2024-01-05,,,\nname,a,b,c,d\nal,,,,", "a b c d", 1),
        ("name,a,,c,d\n,1,2,2,1", "a V3 c d", 1),
        ("name,a,b,c,d\nal,1,5,20,70\nbo,,,,", "a b c d", 2),
        ("Table 1,,,,\nRegion,2019,2020,2021,2022\nNorth,,,,", "2019 2020 2021 2022", 1),
        ("site,level_1,level_2,level_3,depth", "level_1 level_2 level_3 depth", 0),
    ],
)
def test_rows_and_columns_that_only_look_like_levels_are_kept(tmp_path, top, names, rows):
    body = (FRAME.assign(d=FRAME["a"] ** 2) * 100).round().to_csv(header=False)
    result = fitted(saved(tmp_path, f"{top}\n{body}"))
    assert result["columns"] == names.split()
    assert result["n_samples"] + result["n_left_out"] == len(FRAME) + rows


@kinds
def test_both_levels_and_the_index_may_be_numbers(tmp_path, kind):
    table = pivoted((1, 7, 30), subjects=[9, 4, 70, 33, 12, 5]).rename(columns={"a": 1, "b": 2})
    result = fitted(written(tmp_path, table, kind))
    assert_fits(result, table)
    assert result["labels"] == ["subject"]


def test_a_name_may_stand_in_the_upper_row_alone(tmp_path):
    body = "".join(f"{7 * i % 24},{a},{b},{c},{a * c}\n" for i, (a, b, c) in enumerate(VALUES))
    result = fitted(saved(tmp_path, f"Respondent ID,Left,,Right,\n,x,y,x,y\n{body}"))
    assert result["columns"] == ["Left x", "Left y", "Right x", "Right y"]
    assert result["labels"] == ["Respondent ID"]


@pytest.mark.parametrize("remark", ["", "checked"])
def test_a_header_or_a_sample_that_is_two_rows_high_counts_once(tmp_path, remark):
    with xlsxwriter.Workbook(path := tmp_path / "tall.xlsx") as book:
        sheet = book.add_worksheet()
        for i, row in enumerate([["name", *FRAME], *FRAME.itertuples()]):
            for j, cell in enumerate(row):
                sheet.merge_range(2 * i, j, 2 * i + 1, j, cell)
            sheet.write_column(2 * i, 4, [remark, remark * (i > 0)])
    assert_fits(fitted(path), VALUES)
