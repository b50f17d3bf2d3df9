"""The scripts in examples/ run, and show what they claim."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

EXAMPLES = Path(__file__).parent.parent / "examples"


def run(name, as_main=True):
    return runpy.run_path(EXAMPLES / f"{name}.py", run_name="__main__" if as_main else None)


def test_embeddings():
    assert run("embeddings")["recall"] > 0.95


def test_images():
    errors = run("images")["errors"]
    assert errors["shrink"] < errors["threshold"] < errors["noisy"] / 2


def test_eigenimages():
    assert run("eigenimages")["accuracy"] > 0.97


def test_eigenimages_recognize_faces(data_dir):
    with np.load(data_dir / "orl_faces.npz") as file:
        images, subjects = file["images"], file["subject"]
    recognize = run("eigenimages", as_main=False)["recognize"]
    found = recognize(images[::2], subjects[::2], images[1::2], 40)
    assert np.mean(found == subjects[1::2]) > 0.9


def test_process_monitoring():
    results = run("process_monitoring")
    assert results["false_alarms"] == pytest.approx(0.02, abs=0.01)
    assert results["alarms"] > 0.9
    assert results["culprit"] == 7


def test_weather():
    results = run("weather")
    assert_allclose(results["climate"], np.array([6, 4, 3]) / 13)
    assert_allclose(results["forecast"][-1], results["climate"], atol=0.005)


def test_step_by_step():
    results = run("step_by_step")
    for name in "by_power", "by_svd":
        assert_allclose(results[name], results["pca"].components_, atol=1e-9)
