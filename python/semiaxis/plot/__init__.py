"""Figures, drawn with Matplotlib. Each function takes ``ax=`` and returns the axes."""

from importlib.util import find_spec

if find_spec("matplotlib") is None:
    raise ModuleNotFoundError(
        "semiaxis.plot needs Matplotlib: install semiaxis[plot]", name="matplotlib"
    )

from ._histories import control_chart, convergence
from ._images import component_images, reconstructions
from ._loadings import loadings
from ._scores import biplot, scores
from ._scree import scree
from ._shapes import ellipse, ellipsoid, quadric
from ._transformation import transformation

__all__ = [
    "biplot",
    "component_images",
    "control_chart",
    "convergence",
    "ellipse",
    "ellipsoid",
    "loadings",
    "quadric",
    "reconstructions",
    "scores",
    "scree",
    "transformation",
]
