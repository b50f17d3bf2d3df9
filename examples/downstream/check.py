"""Checks the installed planefit module."""

import numpy as np
from planefit import fit_plane

# Survey points, far from the origin and 0.5 to either side of a tilted plane.
origin, tilt = np.array([4e5, 5e6, 100.0]), np.array([0.0, -0.6, 0.8])
grid = np.mgrid[-5:6, -5:6].reshape(2, -1).T @ [[1, 0, 0], [0, 0.8, 0.6]]
points = origin + np.concatenate([grid + 0.5 * tilt, grid - 0.5 * tilt])

centre, normal, thickness = fit_plane(points)
np.testing.assert_allclose(centre, origin, rtol=1e-15)
np.testing.assert_allclose(normal, tilt, atol=1e-9)
np.testing.assert_allclose(thickness, 0.5 * np.sqrt(len(points) / (len(points) - 1)), rtol=1e-8)

points[3, 1] = np.nan
with np.testing.assert_raises_regex(ValueError, "NaN"):
    fit_plane(points)
