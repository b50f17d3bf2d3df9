"""Rows that are no data: summaries, second headers and comments, wherever they stand."""

import numpy as np
import pandas as pd
import pytest

from commands import VALUES, assert_fits, fitted, lines, refusal, saved

FRAME = pd.DataFrame(VALUES, [f"town {i}" for i in range(len(VALUES))], ["a", "b", "c"])
YEARS = FRAME.set_axis([2019, 2020, 2021], axis=1).rename_axis(index="town", columns="year")
WRITERS = {"csv": "to_csv", "xlsx": "to_excel", "parquet": "to_parquet"}


def written(folder, frame, kind="csv"):
    getattr(frame, WRITERS[kind])(path := folder / f"table.{kind}")
    return path


def with_footer(frame, **statistics):
    return pd.concat([frame, frame.agg([*statistics.values()]).set_axis([*statistics])])


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize(
    "footer",
    [
        {"Total": "sum"},
        {"SD": "std", "Mean": "mean"},
        {"Mean": "mean", "Standard deviation": "std", "S.E.": "sem"},
    ],
)
def test_a_footer_is_skipped_even_if_there_are_gaps(tmp_path, footer, kind):
    frame = FRAME.copy()
    frame.iloc[3] = np.nan
    result = fitted(written(tmp_path, with_footer(frame, **footer), kind))
    assert_fits(result, np.delete(VALUES, 3, axis=0))


@pytest.mark.parametrize("copies", [1, 400])
def test_the_rows_of_describe_are_skipped(tmp_path, copies):
    frame = pd.concat([FRAME] * copies)
    assert_fits(fitted(written(tmp_path, pd.concat([frame, frame.describe()]))), frame)


@pytest.mark.parametrize("copies", [1, 400])
@pytest.mark.parametrize("footer", [{"Total": "sum"}, {"Mean": "mean"}])
def test_a_last_sample_named_max_stays(tmp_path, footer, copies):
    frame = pd.concat([FRAME] * copies + [FRAME[:1].set_axis(["Max"])])
    assert_fits(fitted(written(tmp_path, with_footer(frame, **footer))), frame)


def test_a_footer_may_span_two_blocks(tmp_path, monkeypatch):
    frame = pd.concat([FRAME] * 3)
    path = written(tmp_path, with_footer(frame, Total="sum", Mean="mean", SD="std"))
    monkeypatch.setattr("semiaxis.cli.reading._text_file.FIRST_BLOCK_LINES", len(frame))
    monkeypatch.setattr("semiaxis.cli.reading._text_file.FIRST_BLOCK_BYTES", 1)
    assert_fits(fitted(path), frame)


def test_subtotals_are_asked_about(tmp_path):
    parts = [with_footer(part, Subtotal="sum") for part in (FRAME[:10], FRAME[10:])]
    path = written(tmp_path, pd.concat([*parts, with_footer(FRAME, Total="sum")[-1:]]))
    assert "include subtotals" in refusal("pca", path)
    assert_fits(fitted(path, "--skip-rows", "12,27"), VALUES)


def test_rows_and_values_of_a_parquet_file_can_be_left_out(tmp_path):
    path = written(tmp_path, pd.concat([FRAME[:2], FRAME[:1].assign(b=-999), FRAME]), "parquet")
    assert_fits(fitted(path, "--skip-rows", "1-2", "--na=-999"), VALUES)


def test_the_years_of_a_pivot_table_are_its_header(tmp_path):
    result = fitted(written(tmp_path, pd.concat({"value": YEARS}, axis=1)))
    assert_fits(result, VALUES)
    assert result["columns"] == ["2019", "2020", "2021"]


@pytest.mark.parametrize("copies", [1, 400])
@pytest.mark.parametrize("has_labels", [True, False])
def test_a_header_of_years_that_comes_again_is_asked_about(tmp_path, has_labels, copies):
    frame = pd.concat([YEARS] * copies)
    path, row = saved(tmp_path, frame.to_csv(index=has_labels) * 2), len(frame) + 2
    assert f"row {row} repeats the header" in refusal("pca", path)
    assert_fits(fitted(path, "--skip-rows", row), pd.concat([frame] * 2))


@pytest.mark.parametrize("copies", [1, 400])
@pytest.mark.parametrize(
    ("row", "options"), [("#3", ()), (" # old", ()), ("# 3.3", ("--columns", "a,b,c"))]
)
def test_a_row_that_may_be_commented_out_is_asked_about(tmp_path, row, options, copies):
    frame = pd.concat([FRAME] * copies, ignore_index=True).rename_axis("id")
    path = saved(tmp_path, f"{frame.to_csv()}{row},900,900,900\n")
    assert "could be data or commented out" in refusal("pca", path, *options)
    assert_fits(fitted(path, *options, "--skip-rows", len(frame) + 2), frame)


def test_a_footnote_mark_for_a_gap_is_no_negative_number(tmp_path):
    result = fitted(saved(tmp_path, [*lines(), "x,(1),2,3", "y,-1,2,3"]), "--na", "(1)")
    assert_fits(result, [*VALUES, [-1, 2, 3]])
