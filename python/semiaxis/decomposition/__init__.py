"""Estimators in the style of scikit-learn."""

from ._pca import PCA

__all__ = ["PCA"]
