"""The script that writes the docs, on the results of one real benchmark."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import page
import semiaxis as sx


@pytest.mark.skipif(sx.backend() == "numpy", reason="the page compares both backends")
def test_the_measured_parts_are_replaced(tmp_path, monkeypatch):
    path, overview = tmp_path / "results.json", Path(__file__).with_name("test_overview.py")
    options = ["-k", "150 and float64", "--benchmark-max-time=0.01", f"--benchmark-json={path}"]
    subprocess.run([sys.executable, "-m", "pytest", overview, "--quick", *options], check=True)
    results = json.loads(path.read_text())
    for entry in results["benchmarks"]:
        entry["extra_info"]["peak"] = 7e9  # Its program may not have been built.
    path.write_text(json.dumps(results))
    monkeypatch.setattr(page, "DOCS", shutil.copytree(page.DOCS, tmp_path / "docs"))
    (chart := page.DOCS / "figures" / "performance.png").unlink()

    page.main(path)

    text = (page.DOCS / "performance.md").read_text()
    assert "a measured peak of 7 billion" in text
    assert text.count("| 150 x 4 float64, k=2 |") >= 2
    assert "MNIST, 10,000" not in text
    assert text.count("<!-- end -->") == 3
    assert chart.stat().st_size > 0
