"""Rows that are no data: summaries, second headers and comments, wherever they stand."""

import itertools

import numpy as np
import pandas as pd
import pytest

from commands import (
    VALUES,
    WRITERS,
    assert_fits,
    fitted,
    lines,
    refusal,
    run,
    saved,
    succeeded,
    written,
)

FRAME = pd.DataFrame(VALUES, [f"town {i}" for i in range(len(VALUES))], ["a", "b", "c"])
YEARS = FRAME.set_axis([2019, 2020, 2021], axis=1).rename_axis(index="town", columns="year")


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


def assert_asks(path, row, *options):
    assert f"row {row} " in (message := refusal("pca", path, *options))
    assert "--skip-rows" in message


@pytest.mark.parametrize("copies", [1, 400])
@pytest.mark.parametrize(
    ("name", "last"),
    [
        ("Subtotal", "Total"),
        ("Total", "Total"),
        ("Total", None),
        ("Nord Ergebnis", "Gesamtergebnis"),
        ("North Result", "Total Result"),
    ],
)
def test_subtotals_are_asked_about(tmp_path, name, last, copies):
    groups = [FRAME[:10], FRAME[10:]]
    parts = [with_footer(part, **{name: "sum"}) for part in groups]
    frame = pd.concat([FRAME, *[FRAME[::-1] + 1] * (copies - 1)])
    footer = [with_footer(frame, **{last: "sum"})[-1:]] if last else []
    path = written(tmp_path, pd.concat([*parts, frame[len(FRAME) :], *footer]))
    assert_asks(path, 12)
    assert_fits(fitted(path, "--skip-rows", "12", "--skip-rows", "27"), frame)


@pytest.mark.parametrize("is_above", [True, False])
def test_a_subtotal_needs_no_name(tmp_path, is_above):
    parts = [FRAME[:10], FRAME[:10].sum().to_frame("North").T][:: -1 if is_above else 1]
    assert_asks(written(tmp_path, pd.concat([*parts, FRAME[10:]])), 2 if is_above else 12)


@pytest.mark.parametrize("footer", [{"A Average": "mean"}, {"Mean": "mean", "SD": "std"}])
def test_the_means_of_groups_are_asked_about(tmp_path, footer):
    parts = [with_footer(part, **footer) for part in (FRAME[:10], FRAME[10:])]
    assert_asks(written(tmp_path, pd.concat(parts)), 12)


def test_statistics_with_no_proof_are_asked_about(tmp_path):
    assert_asks(written(tmp_path, with_footer(FRAME, Median="median", SD="std")), 26)
    assert_asks(written(tmp_path, with_footer(FRAME, Min="min", Max="max")), 26)
    assert_asks(written(tmp_path, with_footer(FRAME, SD="std", Mean="mean")[::-1]), 2)


@pytest.mark.parametrize("footer", [{"Total": "sum"}, {"SD": "std", "Mean": "mean", "N": "count"}])
def test_a_footer_that_is_out_of_date_is_asked_about(tmp_path, footer):
    table = with_footer(pd.concat([FRAME[:1].set_axis(["slip"]) * 9, FRAME]), **footer)
    row = 26 + ("Mean" in footer)
    assert_asks(written(tmp_path, table), row + 1, "--skip-rows", "2")
    assert_asks(path := written(tmp_path, table[1:]), row)
    assert_fits(fitted(path, "--skip-rows", "2", "--keep-rows"), table[2:])


@pytest.mark.parametrize(
    "names", [["Min", "Q1", "Mean (n=24)"], ["SD", "CV%", "Means"], ["STDEV.S", "Range", "All"]]
)
def test_a_footer_may_have_other_names(tmp_path, names):
    footer = dict(zip(names, ["min", "std", "mean"], strict=True))
    assert_fits(fitted(written(tmp_path, with_footer(FRAME, **footer))), VALUES)


@pytest.mark.parametrize(
    "names", [["Mean", "Skew", "Max"], ["Max", "Skew", "Mean"], ["Keskiarvo", "Vinous", "Suurin"]]
)
def test_an_unknown_row_in_a_footer_is_asked_about(tmp_path, names):
    kinds = ["max", "skew", "mean"] if names[0] == "Max" else ["mean", "skew", "max"]
    path = written(tmp_path, with_footer(FRAME, **dict(zip(names, kinds, strict=True))))
    assert_asks(path, 26)
    assert_fits(fitted(path, "--skip-rows", "26-28"), VALUES)


@pytest.mark.parametrize("kind", ["binary", "counts", "ratings", "signs", "kelvins", "skewed"])
def test_ordinary_rows_are_neither_dropped_nor_doubted(tmp_path, kind):
    names = ["Bank", "Energy", "Max", "Health", "SD", "Mining", "N", "Media", "Retail", "SE"]
    for seed in range(25):
        rng = np.random.default_rng(seed)
        shape = (int(rng.choice([10, 60])), int(rng.integers(3, 9)))
        values = {
            "binary": rng.integers(0, 2, shape),
            "counts": rng.poisson(0.3, shape),
            "ratings": rng.integers(1, 6, shape),
            "signs": rng.choice([-1, 1], shape),
            "kelvins": rng.normal(293, 0.3, shape).round(2),
            "skewed": np.sort(rng.lognormal(3, 2, shape).round(), axis=0)[::-1] + 1,
        }[kind]
        labels = [f"firm {i}" for i in range(shape[0] - len(names))] + names
        frame = pd.DataFrame(values, labels).add_prefix("q", axis=1)
        assert_fits(fitted(written(tmp_path, frame)), values)


@pytest.mark.parametrize("name", ["Social media", "Media", "All Saints", "Total Recall", "Max"])
def test_a_last_sample_stays_whatever_its_name(tmp_path, name):
    values = [[4, 5, 1], [2, 3, 4], [5, 1, 2], [1, 3, 5]] * 500 + [[3, 3, 4]]
    frame = pd.DataFrame(values, [*(f"r{i}" for i in range(2000)), name], [*"abc"])
    assert_fits(fitted(written(tmp_path, frame[-5:])), values[-5:])
    assert_fits(fitted(written(tmp_path, with_footer(frame, Mean="mean").round(1))), values)


@pytest.mark.parametrize("name", ["SE", "Q3", "N"])
def test_a_last_sample_with_the_name_of_a_statistic_is_never_dropped(tmp_path, name):
    for seed in range(8):
        values = np.random.default_rng(seed).normal(50, 10, (2000, 3)).round(1)
        frame = pd.DataFrame(values, [*(f"r{i}" for i in range(1999)), name], [*"abc"])
        outcome = run("pca", written(tmp_path, with_footer(frame, Mean="mean").round(1)))
        assert "all 2,000" in outcome.out or "row 2001 may be a sample" in outcome.err


def test_the_centre_points_of_a_design_are_data(tmp_path):
    runs = [*itertools.product([50, 70], [10, 20], [5.5, 7.5]), *[(60, 15, 6.5)] * 3]
    assert_fits(fitted(saved(tmp_path, pd.DataFrame(runs, None, [*"abc"]).to_csv())), runs)


def test_a_lone_rating_is_data(tmp_path):
    frame = FRAME.set_axis([*["Good", "Poor"] * 10, "Average", "Good", "Poor", "Good"])
    assert_fits(fitted(written(tmp_path, frame)), VALUES)


def test_a_summary_row_gets_its_scores_from_transform(tmp_path):
    fitted(written(tmp_path, FRAME), "--save", model := tmp_path / "model.npz")
    path = written(tmp_path, with_footer(FRAME[:2], Average="mean"))
    assert succeeded("transform", model, path).splitlines()[3].startswith("Average,")


def test_doubled_carriage_returns_make_no_rows(tmp_path):
    header, *rows = lines()
    result = fitted(saved(tmp_path, "\r\r\n".join([header, *rows * 400, ""])))
    assert (result["n_samples"], result["n_left_out"]) == (400 * len(rows), 0)


def test_replicates_may_share_a_name(tmp_path):
    rows = ["ACTB,5000,5200,4800,5100", "g1,12,15,30,28", "g2,40,38,22,25", "g3,7,9,8,11"]
    rows += ["g4,20,18,35,31"]
    result = fitted(saved(tmp_path, ["gene,ctl,ctl,trt,trt", *rows]))
    assert_fits(result, [row.split(",")[1:] for row in rows])


@pytest.mark.parametrize("scale", ["nm,400,450,500", "nm,230,260,280"])
def test_wavelengths_under_a_repeated_name_are_asked_about(tmp_path, scale):
    path = saved(tmp_path, ["Sample,Abs,Abs,Abs", scale, *lines()[1:]])
    assert_asks(path, 2)
    assert_fits(fitted(path, "--header", "2"), VALUES)


def test_years_under_the_names_are_asked_about(tmp_path):
    header, *rows = lines()
    path = saved(tmp_path, [header, ",2019,2020,2019", *rows])
    assert_fits(fitted(path, "--skip-rows", "2"), VALUES)
    assert "--skip-rows 2 or --header 1" in refusal("pca", path)


@pytest.mark.parametrize("corner", ["Women", "\ufefftown"])
def test_a_header_of_years_may_come_again_with_another_corner(tmp_path, corner):
    text = YEARS.to_csv()
    path = saved(tmp_path, text + corner + text.removeprefix("town"))
    assert_asks(path, 26)
    assert_fits(fitted(path, "--skip-rows", "26"), [*VALUES, *VALUES])


def test_a_column_of_times_is_not_empty(tmp_path):
    frame = FRAME.assign(when=pd.date_range("2024-01-01", periods=len(FRAME)))
    assert fitted(written(tmp_path, frame, "parquet"), "--scale")["notes"] == []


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
    assert "may be commented out" in refusal("pca", path, *options)
    assert_fits(fitted(path, *options, "--skip-rows", len(frame) + 2), frame)
    assert fitted(path, "--columns", "a,b,c", "--keep-rows")["n_samples"] == len(frame) + 1


@pytest.mark.parametrize("labels", [["2024-01-01", "#2024-01-02", "2024-01-03"], ["A", "#B", "C"]])
def test_a_date_or_a_code_may_be_commented_out(tmp_path, labels):
    assert "row 3 starts with" in refusal("pca", written(tmp_path, FRAME[:3].set_axis(labels)))


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_comment_may_be_padded_with_empty_cells(tmp_path, kind):
    comment = FRAME[:1].set_axis(["# second batch"]) * np.nan
    result = fitted(written(tmp_path, pd.concat([FRAME[:9], comment, FRAME[9:]]), kind))
    assert_fits(result, VALUES)
    assert result["n_left_out"] == 0


def test_a_footnote_mark_for_a_gap_is_no_negative_number(tmp_path):
    result = fitted(saved(tmp_path, [*lines(), "x,(1),2,3", "y,-1,2,3"]), "--na", "(1)")
    assert_fits(result, [*VALUES, [-1, 2, 3]])


@pytest.mark.parametrize("copies", [1, 400])
@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_footer_may_be_named_in_an_unused_column(tmp_path, kind, copies):
    frame = pd.concat([FRAME] * copies)
    doses = frame.set_axis([str(0.5 + i % 7) for i in range(len(frame))])
    table = with_footer(doses, Mean="mean", SD="std").reset_index(names="dose")
    getattr(table, WRITERS[kind])(path := tmp_path / f"table.{kind}", index=False)
    result = fitted(path, "--columns", "a,b,c")
    assert_fits(result, frame)
    assert result["unused"] == ["dose"]
    assert result["labels"] == []


@pytest.mark.parametrize("copies", [1, 400])
def test_a_row_of_spaces_is_blank(tmp_path, copies):
    header, *rows = lines()
    result = fitted(saved(tmp_path, [header, *rows * copies, "\xa0,,,", *rows]))
    assert result["n_left_out"] == 0


GROUPS = pd.Series([*"AB"]).repeat([10, 14]).to_numpy()


@pytest.mark.parametrize("groups", [GROUPS, np.resize([*"ABC"], 24)], ids=["sorted", "mixed"])
@pytest.mark.parametrize(
    ("name", "kind"),
    [("{} Total", "sum"), ("Subtotal {}", "sum"), ("Mean {}", "mean"), ("{}", "sum")],
)
@pytest.mark.parametrize("copies", [1, 400])
def test_group_summaries_under_the_table_are_asked_about(tmp_path, groups, name, kind, copies):
    frame = pd.concat([FRAME + i % 5 for i in range(copies)])
    footer = frame.groupby(np.tile(groups, copies)).agg(kind).rename(name.format)
    assert_asks(path := written(tmp_path, pd.concat([frame, footer])), len(frame) + 2)
    assert_fits(fitted(path, "--skip-rows", f"{len(frame) + 2}-99999"), frame)


@pytest.mark.parametrize("footer", [{"Total": "sum"}, {"Average": "mean"}])
@pytest.mark.parametrize("is_above", [True, False])
def test_a_later_group_is_asked_about_once_the_first_is_skipped(tmp_path, footer, is_above):
    parts = [with_footer(x, **footer)[:: -1 if is_above else 1] for x in (FRAME[:5], FRAME[5:11])]
    path = written(tmp_path, pd.concat([*parts, FRAME[11:]]))
    first, second = (2, 8) if is_above else (7, 14)
    assert_asks(path, second, "--skip-rows", first)
    assert_fits(fitted(path, "--skip-rows", f"{first},{second}"), VALUES)


@pytest.mark.parametrize("copies", [1, 400])
@pytest.mark.parametrize(
    "footer",
    [
        *({name: "std"} for name in ("SD", "STDEV.S", "CV%", "%RSD")),
        *({name: "sem"} for name in ("SE", "SEM", "Standard error")),
        *({name: name.lower()[:3]} for name in ("Variance", "Var", "Minimum", "Min", "Max")),
        *({name: "count"} for name in ("Count", "N")),
    ],
    ids=str,
)
def test_a_lone_statistic_is_asked_about(tmp_path, footer, copies):
    frame = pd.concat([FRAME] * copies)
    assert_asks(written(tmp_path, with_footer(frame, **footer).round(4)), len(frame) + 2)


def test_summaries_above_the_data_are_asked_about(tmp_path):
    assert_asks(written(tmp_path, with_footer(FRAME, Average="mean")[::-1].round(1)), 2)
    assert_asks(written(tmp_path, pd.concat([FRAME.describe(), FRAME])), 3)
    pivot = [with_footer(part, North="mean")[::-1] for part in (FRAME[:10], FRAME[10:])]
    assert_asks(written(tmp_path, pd.concat(pivot)), 2)


@pytest.mark.parametrize("step", [1, -1])
def test_a_total_with_no_name_may_hold_a_rate(tmp_path, step):
    world = FRAME.agg({"a": "sum", "b": "sum", "c": "mean"}).to_frame("World").T
    assert_asks(written(tmp_path, pd.concat([FRAME, world])[::step]), 26 if step == 1 else 2)


@pytest.mark.parametrize("doses", [range(0, 51, 10), range(0, 101, 10), 2 ** np.arange(11)])
def test_a_calibration_is_data(tmp_path, doses):
    values = np.outer(doses, [27.9, 30.8, 5.8, 16.5]).round(1)
    frame = pd.DataFrame(values, [f"c{x}" for x in doses], [*"abcd"])
    assert_fits(fitted(written(tmp_path, frame)), values)


@pytest.mark.parametrize("kind", WRITERS)
def test_a_skipped_row_must_exist(tmp_path, kind):
    message = refusal("pca", written(tmp_path, FRAME, kind), "--skip-rows", "80")
    assert f"row 80, but the last is row {24 + (kind != 'parquet')}" in message


@pytest.mark.parametrize(("last", "columns"), [("b", "2-4"), ("b", "c,b,a"), ("new", "a,new,c")])
def test_transform_matches_picked_columns_by_name(tmp_path, last, columns):
    fitted(path := written(tmp_path, FRAME), "--save", model := tmp_path / "model.npz")
    expected = succeeded("transform", model, path)
    written(tmp_path, FRAME[["c", "a", "b"]].rename(columns={"b": last}))
    assert succeeded("transform", model, path, "--columns", columns) == expected


def test_renamed_columns_keep_the_order_given(tmp_path):
    fitted(path := written(tmp_path, FRAME), "--save", model := tmp_path / "model.npz")
    expected = succeeded("transform", model, path)
    written(tmp_path, FRAME.set_axis(["z", "a", "b"], axis=1))
    assert succeeded("transform", model, path, "--columns", "z,a,b") == expected


@pytest.mark.parametrize("classes", [["Poor", "Average", "Good"], ["Partial", "Total"]])
def test_a_class_may_have_the_name_of_a_summary(tmp_path, classes):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        values, labels = (
            rng.integers(1, 6, (150, 3)),
            [*rng.choice(classes, 148), *classes[1:2] * 2],
        )
        assert_fits(fitted(written(tmp_path, pd.DataFrame(values, labels, [*"abc"]))), values)


def test_a_place_may_have_the_name_of_a_total(tmp_path):
    assert_fits(fitted(written(tmp_path, FRAME.rename({"town 5": "Somme"}))), VALUES)
