"""verbose=True shows passes and iterations, and changes no result."""

import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import semiaxis as sx
from matrices import correlated

X = correlated(400, 300)


@pytest.mark.parametrize("estimator", [sx.PCA, sx.IncrementalPCA, sx.TruncatedSVD])
def test_passes_are_shown_only_when_asked_for(capsys, estimator):
    quiet = estimator(3).fit(X)
    assert capsys.readouterr() == ("", "")
    assert_array_equal(estimator(3, verbose=1).fit(X).components_, quiet.components_)
    out, err = capsys.readouterr()
    assert out == ""
    assert f"{estimator.__name__}.fit, pass 1" in err
    assert "400/400" in err
    sx.covariance(X)
    assert capsys.readouterr() == ("", "")


def test_iterations_batches_and_writing_are_shown(capsys):
    model = sx.PCA(3, svd_solver="arpack", verbose=True).fit(X)
    assert "iteration" in capsys.readouterr().err
    model.transform(X, out=np.empty((400, 3)))
    assert "PCA.transform" in capsys.readouterr().err
    sx.IncrementalPCA(3, verbose=True).fit(iter(np.split(X, 8)))
    assert "8 batches" in capsys.readouterr().err


def test_a_missing_library_or_a_bad_value_is_named(monkeypatch):
    with pytest.raises(sx.ParameterError, match="verbose"):
        sx.PCA(verbose="yes").fit(X)
    monkeypatch.setitem(sys.modules, "tqdm.auto", None)
    with pytest.raises(ImportError, match=r"semiaxis\[progress\]"):
        sx.PCA(verbose=True).fit(X)
