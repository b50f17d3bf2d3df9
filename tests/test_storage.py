"""Saved files and pickles."""

import io
import json
import os
import pickle
import pickletools
import stat
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from matrices import correlated
from processes import on_linux

pytestmark = pytest.mark.two_backends
STORED = Path(__file__).parent / "stored"
NAMES = ["größe", "a,b", '=1+"1"\n', "nul\0", ""]
FRAME = pd.DataFrame(correlated(50, 5) + 1e4, columns=NAMES)
MODELS = {
    "plain": lambda: sx.PCA(np.int64(2), random_state=np.random.RandomState(0)).fit(FRAME),
    "none-kept": lambda: sx.PCA(0).fit(FRAME),
    "float32": lambda: sx.PCA(0.9, whiten=True, scale=True).fit(FRAME.astype("float32")),
    "huge": lambda: sx.PCA("mle", whiten="zca").fit(FRAME * 1e200),
    "stream": lambda: sx.IncrementalPCA(3).partial_fit(FRAME[:9]).partial_fit(FRAME[9:]),
    "early-rule": lambda: sx.IncrementalPCA("mle").partial_fit(FRAME[:3]),
    "one-row": lambda: sx.IncrementalPCA(2).partial_fit(FRAME[:1].astype("float32")),
    "huge-stream": lambda: sx.IncrementalPCA(2).fit(FRAME * 1e200, sample_weight=np.full(50, 0.1)),
    "svd": lambda: sx.TruncatedSVD().set_output(transform="pandas").fit(FRAME),
}


def saved(model):
    file = io.BytesIO()
    model.save(file)
    return file.getvalue()


def reloaded(model):
    return sx.load(io.BytesIO(saved(model)))


def rewritten(model, header=(), **arrays):
    with np.load(io.BytesIO(saved(model))) as archive:
        members = dict(archive) | arrays
    text = json.dumps(json.loads(members["semiaxis"].tobytes()) | dict(header))
    members["semiaxis"] = np.frombuffer(text.encode(), np.uint8)
    file = io.BytesIO()
    np.savez(file, **{name: array for name, array in members.items() if array is not None})
    return io.BytesIO(file.getvalue())


def assert_same_model(copy, model):
    assert type(copy) is type(model)
    assert copy.get_params() | {"random_state": 0} == model.get_params() | {"random_state": 0}
    for name in {name for name in vars(model) | vars(copy) if name.endswith("_")}:
        ours, expected = getattr(copy, name), getattr(model, name)
        assert type(ours) is type(expected)
        assert_array_equal(ours, expected, strict=True)
    assert type(copy.transform(FRAME)) is type(model.transform(FRAME))
    assert_array_equal(copy.transform(FRAME), model.transform(FRAME))


@pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)
@pytest.mark.parametrize("copied", [reloaded, lambda model: pickle.loads(pickle.dumps(model))])
def test_round_trip(backend, make, copied):
    model = make()
    assert_same_model(copied(model), model)
    assert list(copied(model).feature_names_in_) == NAMES


def test_a_saved_stream_goes_on(backend):
    model = reloaded(sx.IncrementalPCA(3).partial_fit(FRAME[:20])).partial_fit(FRAME[20:])
    assert_allclose(model.transform(FRAME), sx.PCA(3).fit_transform(FRAME), rtol=0, atol=1e-12)


class Locked(sx.IncrementalPCA):
    def __init__(self, sizes=(2,)):
        super().__init__(sizes[0], whiten=True)
        self.sizes, self.lock = sizes, threading.Lock()

    def __getstate__(self):
        state = super().__getstate__() | {"extra": 1}
        del state["lock"]
        return state

    def transform(self, X):
        return -super().transform(X)


def test_a_subclass():
    model = Locked()
    scores, copy = model.fit_transform(FRAME), pickle.loads(pickle.dumps(model))
    assert (copy.sizes, copy.extra) == ((2,), 1)
    assert_array_equal(copy.transform(FRAME), scores)
    assert repr(reloaded(model)) == "IncrementalPCA(n_components=2, whiten=True)"
    assert_array_equal(reloaded(model).transform(FRAME), -scores)


def test_a_stream_stores_no_sample():
    X = np.random.default_rng(0).standard_normal((5000, 3))
    model = sx.IncrementalPCA().partial_fit(X)
    assert max(len(pickle.dumps(model)), len(saved(model))) < X.nbytes / 10


@pytest.mark.parametrize("make", [*MODELS.values(), sx.PCA, lambda: sx.Moments().update(FRAME)])
def test_a_pickle_names_only_the_public_class(make):
    model = make()
    names = {
        argument
        for code, argument, _ in pickletools.genops(pickle.dumps(model, protocol=2))
        if code.name == "GLOBAL" and "semiaxis" in argument
    }
    assert names == {f"{type(model).__module__} {type(model).__name__}"}
    with pytest.raises(ValueError, match="the pickle was written by a newer semiaxis"):
        type(model)().__setstate__(model.__getstate__() | {"format": 99, "semiaxis.format": 99})


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("suffix", ["npz", "pickle"])
def test_every_format_still_opens(suffix, version):
    """Each was fitted on the rows (0, 0), (2, 1) and (4, 2), with the columns x and y."""

    def opened(name):
        path = STORED / f"{name}-{version}.{suffix}"
        return sx.load(path) if suffix == "npz" else pickle.loads(path.read_bytes())

    point = pd.DataFrame({"x": [6], "y": [3]})
    assert repr(opened("PCA")) == "PCA(n_components=1, scale=True, whiten=True)"
    assert_allclose(opened("PCA").transform(point), [[2]])
    assert_allclose(opened("PCA").get_covariance(), [[4, 2], [2, 1]])
    assert_allclose(opened("TruncatedSVD").transform(point), [[3 * 5**0.5]])
    stream = opened("IncrementalPCA").partial_fit(point)
    assert (stream.n_samples_seen_, list(stream.feature_names_in_)) == (4, ["x", "y"])
    assert_allclose(stream.explained_variance_, [25 / 3])
    assert opened("IncrementalPCA").error_bound_ == stream.error_bound_ == 0
    if suffix == "pickle":
        assert_allclose(opened("Moments").update(point).covariance() * 3, [[20, 10], [10, 5]])
    if version >= 3:
        assert_allclose(opened("PCA-em").transform(point.assign(y=None)), [[2 * 5**0.5]])
    if version >= 3 and suffix == "pickle":
        assert_allclose(opened("Monitor").t2(point), [4])
        assert_allclose(opened("Ellipsoid").logpdf(point), [-2 - np.log(10 * np.pi) / 2])


GOOD = saved(MODELS["stream"]())


@given(place=st.integers(0, len(GOOD) - 1), bit=st.integers(0, 7))
def test_damage_is_refused_or_harmless(place, bit):
    with pytest.raises(ValueError, match="damaged"):
        sx.load(io.BytesIO(GOOD[:place]))
    flipped = bytearray(GOOD)
    flipped[place] ^= 1 << bit
    try:
        model = sx.load(io.BytesIO(flipped))
    except ValueError as error:
        refusal = str(error)
    else:
        refusal = "damaged"
        assert_same_model(model, sx.load(io.BytesIO(GOOD)))
    assert "damaged" in refusal


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"header": {"format": 99, "estimator": "Unknown"}}, "newer semiaxis, in format 99"),
        ({"header": {"format": "1"}}, "damaged: its format must be"),
        ({"header": {"estimator": "os.system"}}, "damaged: its estimator must be"),
        ({"header": {"feature_names": ["a"]}}, "damaged: feature_names_in_"),
        ({"header": {"fitted": {}}}, "damaged"),
        ({"mean_": None}, "damaged.*mean_"),
        ({"mean_": np.zeros(4)}, "damaged: the shape of mean_"),
        ({"mean_": np.array(list("abcde"))}, "damaged: mean_ has the dtype"),
        ({"mean_": np.zeros(5, object)}, "damaged.*allow_pickle"),
    ],
)
def test_the_error_says_what_is_wrong(changes, cause):
    with pytest.raises(ValueError, match=cause):
        sx.load(rewritten(MODELS["plain"](), **changes))


def test_other_files(tmp_path):
    np.savez(tmp_path / "arrays.npz", X=np.eye(2))
    (tmp_path / "model.pickle").write_bytes(pickle.dumps(sx.PCA()))
    for name in "arrays.npz", "model.pickle":
        with pytest.raises(ValueError, match=f"{name}' is not a semiaxis model"):
            sx.load(tmp_path / name)
    with pytest.raises(FileNotFoundError):
        sx.load(tmp_path / "absent")
    with pytest.raises(FileNotFoundError, match=r"absent.*model"):
        MODELS["plain"]().save(tmp_path / "absent" / "model")


@pytest.mark.parametrize("failure", [OSError(28, "No space left"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch, failure):
    def write_half(file, **arrays):
        file.write(b"PK")
        raise failure

    path, model = tmp_path / "model", MODELS["plain"]()
    model.save(str(path))
    with pytest.raises(sx.NotFittedError):
        sx.PCA().save(path)
    edited = MODELS["plain"]()
    edited.mean_ = edited.mean_[1:]
    with pytest.raises(ValueError, match=r"edited.*mean_"):
        edited.save(path)
    monkeypatch.setattr(np, "savez", write_half)
    with pytest.raises(type(failure)):
        MODELS["svd"]().save(path)
    assert os.listdir(tmp_path) == ["model"]
    assert_same_model(sx.load(path), model)


@on_linux
def test_saving_keeps_a_link_and_the_permissions(tmp_path):
    target, link = tmp_path / "private.npz", tmp_path / "latest"
    target.touch(0o600)
    link.symlink_to(target)
    MODELS["svd"]().save(link)
    assert (link.is_symlink(), stat.S_IMODE(target.stat().st_mode)) == (True, 0o600)
    assert isinstance(sx.load(target), sx.TruncatedSVD)
