"""Tables with several levels of names, for their columns or their rows."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from commands import VALUES, assert_fits, fitted, refusal, succeeded, written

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
    assert_fits(fitted(path, "--header", 2), table)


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
