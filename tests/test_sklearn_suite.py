"""scikit-learn's own checks and tests, run on our estimators."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from sklearn.utils import estimator_checks

import semiaxis as sx
from suite import BACKENDS

pytestmark = pytest.mark.two_backends
ESTIMATORS = [
    sx.PCA(),
    sx.PCA(2, whiten=True, svd_solver="arpack"),
    sx.PCA(whiten="zca", scale=True),
    sx.PCA(1, missing="em"),
    sx.IncrementalPCA(),
    sx.IncrementalPCA(1, whiten=True, center=False),
    sx.TruncatedSVD(),
]
LEFT_OUT = [
    "check_dataframe_column_names_consistency",
    "check_estimators_partial_fit_n_features",
    "check_get_feature_names_out_error",
    "check_global_output_transform_pandas",
    "check_global_set_output_transform_polars",
    "check_set_output_transform",
    "check_set_output_transform_pandas",
    "check_set_output_transform_polars",
    "check_transformer_get_feature_names_out",
    "check_transformer_get_feature_names_out_pandas",
]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit from")
@pytest.mark.filterwarnings("ignore:Can't check dok sparse matrix")
def test_check_estimator(backend, estimator):
    results = estimator_checks.check_estimator(estimator, on_skip=None)
    not_passed = {result["check_name"] for result in results if result["status"] != "passed"}
    assert len(results) > 40
    assert not_passed <= {"check_array_api_input"}


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.parametrize("check", LEFT_OUT)
@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
def test_the_checks_that_it_leaves_out(estimator, check):
    getattr(estimator_checks, check)(type(estimator).__name__, estimator)


@pytest.mark.parametrize("name", sorted({BACKENDS[0], BACKENDS[-1]}))
@pytest.mark.lengthy
def test_their_tests_with_our_classes_swapped_in(name, tmp_path):
    modules = [
        f"sklearn.decomposition.tests.test_{x}" for x in ("pca", "incremental_pca", "truncated_svd")
    ]
    variables = {
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), *sys.path]),
        "SEMIAXIS_BACKEND": name,
        "SKLEARN_RUN_FLOAT32_TESTS": "1",
        "LOKY_MAX_CPU_COUNT": "1",  # Their set-up gives BLAS so many threads.
    }
    run = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "-p",
            "sklearn_swap",
            "-p",
            "no:cacheprovider",
            "--pyargs",
            *modules,
        ],
        cwd=tmp_path,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stdout[-5000:] + run.stderr[-2000:]
    assert int(re.search(r"(\d+) passed", run.stdout)[1]) > 400
