"""Projections, Mahalanobis distances, confidence ellipsoids and quadrics."""

from ._ellipsoid import Ellipsoid
from ._metric import mahalanobis
from ._projection import coordinates, project
from ._quadric import Canonical, Quadric

__all__ = ["Canonical", "Ellipsoid", "Quadric", "coordinates", "mahalanobis", "project"]
