"""The HTML report."""

import base64
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from commands import VALUES, lines, saved, succeeded

bs4 = pytest.importorskip("bs4")
MARKUP = "<script>alert(1)</script>"


def report(folder, frame, *options):
    succeeded(
        "pca", saved(folder, frame.to_csv(index=False)), "--report", folder / "r.html", *options
    )
    return bs4.BeautifulSoup((folder / "r.html").read_text("utf-8"), "html.parser")


def figure_texts(image):
    svg = ElementTree.fromstring(base64.b64decode(image["src"].partition(",")[2]))
    return {element.text for element in svg.iter() if element.tag.endswith("text")}


def test_names_and_labels_stay_text(tmp_path):
    frame = pd.DataFrame(VALUES, columns=[MARKUP, "$x^$ & $y$", "長さ"])
    page = report(tmp_path, frame.assign(kind=["_a", "<b>&"] * 12), "--scale", "--color", "kind")
    assert not page.select("script, b, link, iframe")
    assert MARKUP in page.select_one("#summary").text
    assert "<b>&" in page.select_one("#outliers").text
    assert {*frame.columns, "_a", "<b>&"} <= figure_texts(page.select_one("#biplot img"))
    assert {*frame.columns} <= figure_texts(page.select_one("#loadings img"))


@pytest.mark.parametrize("held", [1 << 25, 0])
def test_the_outlier_comes_first_with_its_cause(tmp_path, monkeypatch, held):
    monkeypatch.setattr("semiaxis._tuning.HELD_BYTES", held)
    rng = np.random.default_rng(0)
    values = rng.standard_normal((300, 1)) + rng.normal(0, 0.1, (300, 5))
    values[40, 3] += 2
    page = report(tmp_path, pd.DataFrame(values).add_prefix("v"), "-k", 1)
    cells = [cell.text for cell in page.select("#outliers tbody tr")[0]]
    assert (cells[0], cells[-1]) == ("42", "v3")
    assert "1 kept" in " ".join(filter(None, figure_texts(page.select_one("#scree img"))))


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (VALUES[:2], []),
        (VALUES[:, :1], []),
        (VALUES.T, []),
        (np.ones((9, 3)), ["--scale"]),
        (VALUES, ["--scale", "-k", "auto"]),
        (np.where(np.eye(24, 3) == 1, np.nan, VALUES), ["--scale", "--missing", "em", "-k", 1]),
    ],
)
def test_degenerate_tables_get_every_section(tmp_path, values, options):
    page = report(tmp_path, pd.DataFrame(values).add_prefix("v"), *options)
    assert [x.text for x in page.select("h2")] == [
        "Summary",
        "Scree",
        "Biplot",
        "Loadings",
        "Outliers",
    ]
    assert all(figure_texts(image) for image in page.select("img"))


def test_a_browser_draws_it_with_no_complaint(tmp_path):
    browser = shutil.which("chromium")
    if browser is None:
        pytest.skip("Chromium is not installed")
    from PIL import Image

    frame = pd.DataFrame(VALUES, columns=[MARKUP, "b", "c"]).assign(kind=["x", "y"] * 12)
    report(tmp_path, frame, "--scale", "--color", "kind")
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    flags += [f"--user-data-dir={tmp_path / 'profile'}", "--enable-logging=stderr", "--dump-dom"]
    flags += ["--window-size=900,2600", f"--screenshot={tmp_path / 'page.png'}"]
    command = [browser, *flags, (tmp_path / "r.html").as_uri()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    assert "CONSOLE" not in done.stderr
    assert re.findall(r'(?:src|href)="(\w+)', done.stdout) == ["data"] * 3
    with Image.open(tmp_path / "page.png") as image:
        pixels = np.asarray(image.convert("RGB"))
    assert (pixels == (0x00, 0x72, 0xB2)).all(axis=2).sum() > 20_000  # The bars of the scree.


@pytest.mark.parametrize(("spell", "digits"), [("{:,}", 2), ("${}", 2), ("{},0", None)])
def test_colours_are_the_numbers_that_the_file_means(tmp_path, monkeypatch, spell, digits):
    from semiaxis import plot

    drawn, biplot = [], plot.biplot
    monkeypatch.setattr(plot, "biplot", lambda *x, **y: drawn.append(x[2]) or biplot(*x, **y))
    prices = [999 + 700 * i for i in range(len(VALUES) - 1)]
    cells = ["price", *map(spell.format, prices), "N/A"]
    rows = lines(spell=lambda value: str(round(value, digits)))
    path = saved(tmp_path, [f'{row},"{cell}"' for row, cell in zip(rows, cells, strict=True)])
    succeeded("pca", path, "--color", "price", "--report", tmp_path / "report.html")
    np.testing.assert_array_equal(drawn[0], [*prices, np.nan])
