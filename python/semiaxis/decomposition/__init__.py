"""Estimators that take the place of scikit-learn's."""

from ._incremental import IncrementalPCA
from ._loading import load
from ._pca import PCA
from ._truncated import TruncatedSVD

__all__ = ["PCA", "IncrementalPCA", "TruncatedSVD", "load"]
