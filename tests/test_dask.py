"""Dask arrays and data frames, on the local schedulers and on a cluster of two processes."""

import os
import signal
import sys
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import semiaxis as sx
from contract import RTOL, assert_pca_contract
from matrices import correlated, sparse_counts, with_singular_values

dask = pytest.importorskip("dask")
da, dd = pytest.importorskip("dask.array"), pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")

pytestmark = pytest.mark.two_backends
X = correlated(600, 6) + 1e6
FRAME = pd.DataFrame(X, np.arange(600) * 2, list("abcdef"))
RAGGED = (1, 0, 7, 292, *[25] * 12)


def with_unknown_chunks():
    padded = da.from_array(np.insert(X, [0] * 70 + [300], -1, axis=0), (50, 4))
    return padded[padded[:, 0] > 0]


FORMS = {
    "ragged": lambda: da.from_array(X, (RAGGED, 6)),
    "split columns": lambda: da.from_array(X, (100, 4)),
    "unknown rows": with_unknown_chunks,
    "unknown columns": lambda: (a := da.from_array(X, (99, 4)))[:, a[0] > 0],
    "frame": lambda: dd.from_pandas(FRAME, 11),
    "filtered frame": lambda: dd.from_pandas(pd.concat([-FRAME, FRAME]), 9, sort=False).query(
        "a>0"
    ),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("estimator", [sx.PCA, sx.IncrementalPCA])
def test_any_chunks(backend, form, estimator):
    data, weights = FORMS[form](), np.arange(600) // 100 % 3
    assert_pca_contract(estimator(3).fit(data, None, weights), X.repeat(weights, axis=0))
    model = estimator(3, whiten=True)
    scores = model.fit_transform(FORMS[form]())
    assert_pca_contract(model, X)
    held = FRAME if "frame" in form else X
    assert hasattr(model, "feature_names_in_") == (held is FRAME)
    expected, out = model.transform(held), np.empty((600, 3))
    assert isinstance(scores, da.Array)
    assert_allclose(scores.compute(), expected, atol=1e-12)
    assert_allclose(model.transform(data, out=out), expected, atol=1e-12)
    assert_allclose(model.inverse_transform(scores).compute(), model.inverse_transform(expected))
    assert_allclose(model.score_samples(data).compute(), model.score_samples(held))


def counted(values, chunks):
    reads = []

    def read(block):
        reads.append(len(block))
        return block

    return da.from_array(values, chunks).map_blocks(read, meta=values[:0]), reads


def test_a_fit_reads_once_and_a_transform_only_when_asked():
    data, reads = counted(X, (100, 6))
    model = sx.PCA(2).fit(data)
    expected, scores = model.transform(X), model.transform(data)
    assert (reads, scores.shape, scores.dtype) == ([100] * 6, (600, 2), np.float64)
    model.components_[:] = 0
    model.fit(-X[:9])
    assert_allclose(scores.compute(), expected)
    assert not np.allclose(*dask.compute(scores, model.transform(data)))


def test_a_stream_needs_no_pass_to_count_rows():
    data, reads = counted(X, (100, 6))
    sx.IncrementalPCA(2).fit(data[data[:, 0] > 0])
    assert sum(reads) == 600


def test_a_lazy_frame_keeps_the_index():
    data = dd.from_pandas(FRAME.astype({"a": "Float64", "b": "int64"}), 5)
    model = sx.PCA(2).set_output(transform="pandas").fit(data)
    pd.testing.assert_frame_equal(model.transform(data).compute(), model.transform(data.compute()))
    with pytest.raises(ValueError, match="same order"):
        model.transform(data[list("bacdef")])
    for moved in (data.repartition(npartitions=2), data.sort_values("c"), data.shuffle("b")):
        scores = model.transform(moved).compute().sort_index()
        pd.testing.assert_frame_equal(scores, model.transform(data.compute()))
    model.fit(X)
    assert_allclose(model.transform(da.from_array(X, 99)).compute(), model.transform(X))
    scores = model.set_output(transform="polars").transform(da.from_array(X, 99))
    assert_allclose(scores.to_numpy(), model.transform(X).to_numpy())


def test_each_partition_must_have_the_same_columns(tmp_path):
    FRAME[:300].to_csv(tmp_path / "0.csv", index=False)
    FRAME[300:][list("bacdef")].to_csv(tmp_path / "1.csv", index=False)
    for call in (sx.PCA().fit, sx.IncrementalPCA().fit, sx.covariance):
        with pytest.raises(ValueError, match="same order"):
            call(dd.read_csv(tmp_path / "*.csv"))


@pytest.mark.parametrize("shape", [(300, 5), (20, 300)])
@pytest.mark.parametrize(("held", "declared"), [("f4", "i2"), ("f8", "i8"), (object, object)])
@pytest.mark.parametrize("estimator", [sx.PCA, sx.IncrementalPCA])
def test_the_values_count_and_not_the_declared_dtype(shape, held, declared, estimator):
    values = correlated(*shape).astype(held)
    data = da.from_array(values, (10, -1)).map_blocks(np.array, meta=np.empty((0, 0), declared))
    model = estimator(3).fit(data)
    assert_pca_contract(model, values.astype(float))
    assert model.inverse_transform(da.ones(3)).shape == shape[1:]


@pytest.mark.parametrize("solver", ["auto", "arpack"])
@pytest.mark.parametrize("shape", [(900, 40), (30, 200)])
def test_sparse_chunks_with_a_large_mean(backend, solver, shape):
    values = sparse_counts(*shape, density=0.2).toarray()
    values[:, 3] += 1e7
    data = da.from_array(values, (shape[0] // 3, -1)).map_blocks(scipy.sparse.csr_array)
    model = sx.PCA(4, scale=True, svd_solver=solver).fit(data)
    assert_pca_contract(model, values)
    assert_allclose(model.transform(data).compute(), model.transform(values), atol=1e-9)


def test_bad_input_names_its_first_place():
    bad = FRAME.copy()
    bad.iloc[130, 4] = bad.iloc[590, 0] = np.inf
    with pytest.raises(ValueError, match=r"infinity at row 130, column 4 \('e'\)"):
        sx.PCA().fit(dd.from_pandas(bad, 20))
    with pytest.raises(ValueError, match=r"row 10, column 4.*\n.*block 4"):
        sx.IncrementalPCA().fit(dd.from_pandas(bad, 20))
    with pytest.raises(ValueError, match="row 130, column 4"):
        sx.PCA().fit(X).transform(da.from_array(bad.to_numpy()[:300], 50)).compute()
    with pytest.raises(ValueError, match="column 'f' holds text"):
        sx.PCA().fit(dd.from_pandas(FRAME.assign(f="x"), 3))
    data = da.from_array(X, 50)
    for wrong, cause in (data[0], "2-D"), (data[data[:, 0] < 0], "empty"), (data * 1j, "complex"):
        with pytest.raises(ValueError, match=cause):
            sx.PCA().fit(wrong)
    with pytest.raises(ValueError, match="got a Dask Series"):
        sx.PCA().fit(dd.from_pandas(FRAME, 2).a)
    with pytest.raises(TypeError, match="out must be"):
        sx.PCA().fit(X).transform(X, out=data)


def test_the_callers_backend_reaches_the_tasks():
    class Telling(sx.PCA):
        def _forward(self, data):
            return np.full(data.shape, sx.backend() == "numpy")

    with sx.config(backend="numpy"):
        answers = Telling().fit_transform(da.from_array(X, 100))
    assert answers.compute().all()


def test_a_bar_counts_the_blocks(capsys):
    sx.PCA(2, verbose=True).fit(da.from_array(X, (50, 6)))
    assert "12/12" in capsys.readouterr().err


def check_agreement(tmp_path, values, tall):
    np.save(tmp_path / "data.npy", values)
    halves = [sx.IncrementalPCA(8).fit(half) for half in np.array_split(values, 2)]
    models = [
        sx.PCA(8).fit(values),
        sx.IncrementalPCA(8).fit(iter(np.array_split(values, 13))),
        halves[0].merge(halves[1]),
        sx.PCA(8).fit(np.load(tmp_path / "data.npy", mmap_mode="r")),
        sx.PCA(8).fit(tall),
        sx.IncrementalPCA(8).fit(tall),
    ]
    for model in models:
        assert_pca_contract(model, values)
    scores = models[4].transform(values)
    tolerance = RTOL[values.dtype] * np.abs(scores).max()
    assert_allclose(models[4].transform(tall).compute(), scores, rtol=0, atol=tolerance)
    out = np.zeros_like(scores)
    assert_allclose(models[4].transform(tall, out=out), scores, rtol=0, atol=tolerance)


def killing_a_worker(data, marker, reads_before):
    """The last block kills its worker once, after it has been read so many times."""
    last = data.numblocks[0] - 1

    def read(block, block_id):
        if block_id[0] == last:
            with open(marker, "a") as file:
                file.write(".")
            if os.path.getsize(marker) == reads_before + 1:
                os.kill(os.getpid(), signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL)
        return block

    return data.map_blocks(read, meta=data._meta)


# One test, since a cluster takes seconds to start. Workers that die leave sockets to be collected.
@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_on_a_cluster_of_two_processes(tmp_path, capsys, subtests):
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with (
        mock.patch.dict(os.environ),  # Starting workers sets thread counts there.
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}),
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster) as client,
    ):

        def process_ids():
            client.wait_for_workers(2, timeout=60)
            return set(client.run(os.getpid).values())

        for dtype in ("float32", "float64"):
            values = (with_singular_values(np.logspace(0, -12, 8), 600, 10) + 1e-3).astype(dtype)
            tall = da.from_array(values, (RAGGED, 10))
            with subtests.test("all ways agree", dtype=dtype):
                check_agreement(tmp_path, values, tall)

        with subtests.test("a frame, with a bar"):
            assert_pca_contract(sx.PCA(3, verbose=True).fit(FORMS["filtered frame"]()), X)
            assert "9/9" in capsys.readouterr().err

        with subtests.test("the scheduler changes no bit"):
            with dask.config.set(scheduler="sync"):
                local = sx.PCA(3).fit(tall)
            assert_array_equal(sx.PCA(3).fit(tall).components_, local.components_)

        wide = with_singular_values(np.logspace(0, -2, 6), 560, 6000) + 5
        for route, whole, data, reads_before in (
            ("gram", values, tall, 0),
            ("lanczos", wide, da.from_array(wide, (140, -1)).persist(), 2),
        ):
            with subtests.test("a worker is killed", route=route):
                before = process_ids()
                model = sx.PCA(3).fit(killing_a_worker(data, str(tmp_path / route), reads_before))
                assert_pca_contract(model, whole)
                assert model.solver_.endswith(route)
                assert len(before - {os.getpid()}) == 2
                assert len(process_ids() & before) == 1


def test_masked_blocks_are_missing_values():
    X = correlated(60, 5)
    X[::7, 1] = np.nan
    masked, expected = da.ma.masked_invalid(da.from_array(X, 20)), sx.PCA(2, missing="em").fit(X)
    with dask.config.set(scheduler="synchronous"):
        filled = sx.PCA(2, missing="em").fit(masked).impute(masked).compute()
    assert_allclose(filled, expected.impute(X))
