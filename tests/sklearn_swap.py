"""A pytest plugin that runs scikit-learn's own tests on our estimators.

A listed case must fail, so the list cannot go stale. test_sklearn_suite.py starts the run.
"""

import re

import pytest
import sklearn.decomposition

import semiaxis

for name in ("PCA", "IncrementalPCA", "TruncatedSVD"):
    setattr(sklearn.decomposition, name, getattr(semiaxis, name))

DIFFERENCES = {
    # Restrictions that we lift.
    "test_sparse_pca_solver_error": "every solver takes sparse input",
    r"test_pca_validation\[(arpack|randomized)-.*": "every solver takes 0 to min(n, d) components",
    r"test_n_components_none\[.*arpack.*": "None keeps min(n, d) components with every solver",
    "test_n_components_mle_error": "every solver takes 'mle'",
    r"test_too_many_components\[arpack-55\]": "every algorithm takes n_features components",
    "test_incremental_pca_sparse": "partial_fit takes sparse batches",
    "test_incremental_pca_validation": "the first batch may have fewer rows than components",
    "test_incremental_pca_set_params": "n_components may change between batches",
    # Wording and private choices.
    r"test_pca_validation\[auto-.*": "the message names the solver that scikit-learn chose",
    "test_pca_svd_solver_auto": "reads the private _fit_svd_solver",
    "test_pca_score": "expects whitening to lower the likelihood, as it does in scikit-learn "
    "only because the covariance there gets each variance twice",
}


def pytest_collection_modifyitems(config, items):
    array_api = [item for item in items if "array_api" in item.name]
    config.hook.pytest_deselected(items=array_api)
    items[:] = [item for item in items if item not in array_api]
    for pattern, reason in DIFFERENCES.items():
        matching = [item for item in items if re.fullmatch(pattern + r"(\[.*\])?", item.name)]
        assert matching, f"scikit-learn has no test {pattern}"
        for item in matching:
            item.add_marker(pytest.mark.xfail(reason=reason, strict=True))


def pytest_runtest_setup(item):
    assert item.module.PCA is semiaxis.PCA
