"""Checks an installed semiaxis, given its expected backend or "native" for any compiled one."""

import sys
import warnings
from pathlib import Path

import numpy as np

expected = sys.argv[1]
gil_was_on = getattr(sys, "_is_gil_enabled", lambda: True)()
X = np.random.default_rng(0).standard_normal((5003, 19)) * np.arange(1, 20) + 1e4
truth = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)[:3]

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    import semiaxis as sx

    for dtype, rtol in (("float64", 1e-10), ("float32", 1e-5)):
        for solver in ("auto", "arpack"):
            scores = sx.PCA(3, svd_solver=solver).fit_transform(X.astype(dtype))
            np.testing.assert_allclose(np.linalg.norm(scores.astype(float), axis=0), truth, rtol)

sx.show_config()
categories = [warning.category for warning in caught]
if expected == "numpy":
    assert sx.backend() == "numpy"
    assert categories == [sx.FallbackWarning], categories
    with np.testing.assert_raises_regex(FileNotFoundError, "without its C"):
        sx.cmake_dir()
else:
    assert sx.backend() != "numpy"
    assert expected in ("native", sx.backend())
    assert categories == [], categories
    assert Path(sx.cmake_dir(), "semiaxisTargets.cmake").is_file()
assert gil_was_on or not sys._is_gil_enabled()
