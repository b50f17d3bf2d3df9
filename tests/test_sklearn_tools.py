"""The estimators inside scikit-learn's meta-estimators, and beside its own classes."""

import copy
import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition, exceptions
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_html_repr

import semiaxis as sx
from matrices import correlated, gaussian
from processes import output_of

each_kind = pytest.mark.parametrize("name", ["PCA", "IncrementalPCA", "TruncatedSVD"])
FRAME, LABELS = load_iris(return_X_y=True, as_frame=True)


def public(estimator):
    return {name for name in dir(estimator) if not name.startswith("_")}


@each_kind
def test_has_every_parameter_method_and_attribute(name):
    ours, theirs = (getattr(module, name) for module in (sx, decomposition))
    own, expected = (list(inspect.signature(kind).parameters.values()) for kind in (ours, theirs))
    shapes = [[(p.name, p.kind, p.default) for p in side] for side in (own, expected)]
    assert shapes[0][: len(expected)] == shapes[1]
    assert public(ours(2).fit(FRAME)) >= public(theirs(2).fit(FRAME))


@each_kind
@pytest.mark.parametrize("shape", [(200, 12), (12, 200)])
def test_attributes_agree(backend, name, shape):
    X, exact = correlated(*shape), {"algorithm": "arpack"} if name == "TruncatedSVD" else {}
    options = {"batch_size": len(X)} if name == "IncrementalPCA" else exact
    ours, theirs = (getattr(m, name)(5, **options).fit(X) for m in (sx, decomposition))
    fitted = {x for x in public(theirs) if x.endswith("_")}
    for attribute in fitted - ({"noise_variance_"} if shape[0] < shape[1] else set()):
        assert_allclose(getattr(ours, attribute), getattr(theirs, attribute), atol=1e-11)
    scores = theirs.transform(X)
    assert_allclose(ours.transform(X), scores, atol=1e-11)
    assert_allclose(ours.inverse_transform(scores), theirs.inverse_transform(scores), atol=1e-11)


def pipeline_of(module, name):
    options = {"batch_size": 1000} if name == "IncrementalPCA" else {}
    reduced = ColumnTransformer(
        [("reduced", getattr(module, name)(2, **options), FRAME.columns[:3])],
        remainder="passthrough",
    )
    return make_pipeline(StandardScaler(), reduced, LogisticRegression()).set_output(
        transform="pandas"
    )


@each_kind
def test_grid_search_over_a_pipeline_in_processes(name):
    grid = {"columntransformer__reduced__n_components": [1, 2, 3]}
    ours = GridSearchCV(pipeline_of(sx, name), grid, n_jobs=2, error_score="raise").fit(
        FRAME, LABELS
    )
    theirs = GridSearchCV(pipeline_of(decomposition, name), grid).fit(FRAME, LABELS)
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    restored = pickle.loads(pickle.dumps(ours.best_estimator_))
    pd.testing.assert_frame_equal(
        restored[:-1].transform(FRAME[::-3]), theirs.best_estimator_[:-1].transform(FRAME[::-3])
    )
    assert name in estimator_html_repr(restored)


def test_grid_search_by_likelihood_finds_the_rank():
    X = gaussian(300, 3) @ gaussian(3, 10, seed=1) + 0.3 * gaussian(300, 10, seed=2)
    search = GridSearchCV(sx.PCA(whiten=True), {"n_components": range(9)}).fit(X)
    assert search.best_params_ == {"n_components": 3}


@each_kind
def test_routing_of_sample_weight(name):
    weights, kind = np.arange(150) % 4, getattr(sx, name)
    with pytest.raises(RuntimeError, match="enable_metadata_routing"):
        kind().set_fit_request(sample_weight=True)
    with sklearn.config_context(enable_metadata_routing=True):
        last = LogisticRegression(max_iter=1000).set_fit_request(sample_weight=False)
        with pytest.raises(exceptions.UnsetMetadataPassedError):
            make_pipeline(kind(2), last).fit(FRAME, LABELS, sample_weight=weights)
        with pytest.raises(ValueError, match="alias"):
            kind().set_fit_request(sample_weight="not a name")
        asking = pickle.loads(pickle.dumps(kind(2).set_fit_request(sample_weight="counts")))
        routed = clone(make_pipeline(asking.set_fit_request(), last)).fit(
            FRAME, LABELS, counts=weights
        )
    assert_array_equal(routed[0].components_, kind(2).fit(FRAME, None, weights).components_)


def test_routing_to_score_and_partial_fit():
    with sklearn.config_context(enable_metadata_routing=True):
        model = sx.IncrementalPCA().set_partial_fit_request(sample_weight=True)
        routing = model.set_score_request(sample_weight="w").get_metadata_routing()
    assert routing.consumes("partial_fit", ["sample_weight", "w"]) == {"sample_weight"}
    assert routing.consumes("score", ["sample_weight", "w"]) == {"w"}


@each_kind
def test_a_clone_keeps_the_settings_and_drops_the_fit(name):
    model = getattr(sx, name)(2).set_output(transform="pandas").fit(FRAME)
    fresh = clone(model)
    assert fresh.get_params() == model.get_params()
    assert not hasattr(fresh, "components_")
    pd.testing.assert_frame_equal(fresh.fit_transform(FRAME), copy.deepcopy(model).transform(FRAME))
    fresh.set_output(transform="default")
    assert isinstance(model.transform(FRAME), pd.DataFrame)


class Shrunk(sx.PCA):
    def __init__(self, n_components=2, *, first=None):
        super().__init__(n_components, whiten=True)
        self.first = first

    def fit(self, X, y=None):
        self.note_ = "seen"
        return super().fit(X)


def test_a_subclass_with_parameters_of_its_own():
    model = clone(Shrunk(first=StandardScaler())).set_params(first__with_mean=False, n_components=1)
    assert model.get_params()["first__with_mean"] is False
    restored = pickle.loads(pickle.dumps(model.fit(FRAME)))
    assert repr(restored) == "Shrunk(first=StandardScaler(with_mean=False), n_components=1)"
    assert (restored.note_, list(restored.get_feature_names_out())) == ("seen", ["shrunk0"])
    assert_array_equal(restored.transform(FRAME), model.transform(FRAME))


@each_kind
def test_their_not_fitted_error_catches_ours(name):
    with pytest.raises(exceptions.NotFittedError, match=f"this {name} is not fitted") as caught:
        getattr(sx, name)().transform(FRAME)
    for error in caught.value, pickle.loads(pickle.dumps(caught.value)):
        assert isinstance(error, sx.NotFittedError)
        assert isinstance(error, exceptions.NotFittedError)


def test_scikit_learn_may_be_loaded_later_or_never():
    code = """
        import sys, semiaxis as sx
        try:
            sx.PCA().transform([[1]])
        except sx.NotFittedError:
            print("sklearn" in sys.modules)
        from sklearn.exceptions import NotFittedError
        try:
            sx.PCA().transform([[1]])
        except NotFittedError:
            print("caught")
    """
    assert output_of(code).split() == ["False", "caught"]
