"""Quadratic forms, conics and quadrics.

The kind depends only on signs, and a change of units keeps those. So they are judged in units that
balance the matrix, where what is rounding error can be told from what is small.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._inputs import (
    MatrixLike,
    as_real,
    dense,
    feature_labels,
    require_finite,
    require_matching,
    require_same_labels,
)
from .._precision import Array, precision_of
from ..linalg import eigh
from ..linalg._products import orthonormal_basis, times
from ._points import as_points, as_square, as_vector, proper, require_features

ROUNDING = 32  # In eps, for coefficients that were themselves computed.
BALANCING_STEPS = 12

# A shift along an oblique null direction cancels in b and c, but leaves its rounding error there.
OBLIQUE_MARGIN = 128


class Canonical(NamedTuple):
    """With ``x = origin + rotation @ y``, the left side is ``squares @ y**2 + 2 * linear * y[-1] +
    constant``.

    ``squares`` has the eigenvalues of A: those that are not zero, descending, and then the zeros.
    ``rotation`` has a determinant of +1. At most one of ``linear`` and ``constant`` is not zero.
    """

    squares: Array
    linear: float
    constant: float
    rotation: Array
    origin: Array


def _balancing(A: Array) -> Array:
    """Powers of two that bring the largest entry of each row and column near 1."""
    units = np.ones(len(A))
    for _ in range(BALANCING_STEPS):
        steps = np.frexp((np.abs(A) * units * units[:, None]).max(axis=1))[1] // 2
        if not steps.any():
            break
        units = np.ldexp(units, -steps)
    return units


def _name(dimensions: int, positive: int, negative: int, is_parabolic: bool, level: float) -> str:
    """For squares of those signs that add up to ``level``, or to a further coordinate."""
    rank, is_mixed = positive + negative, bool(positive and negative)
    point, line, plane = "point", "line", "plane" if dimensions == 3 else "hyperplane"
    flat = {1: point, 2: line}.get(dimensions, plane)
    free = dimensions - rank - is_parabolic  # The directions along which nothing changes.
    if rank == 0:
        return flat if is_parabolic else "empty" if level else "whole space"
    if is_parabolic and rank == 1:
        return "parabolic cylinder" if free else "parabola"
    matching = positive if level > 0 else negative
    imaginary = "" if matching else "imaginary "
    if is_parabolic:
        shape = "hyperbolic paraboloid" if is_mixed else "elliptic paraboloid"
    elif rank == 1:
        pair = "two points" if dimensions == 1 else f"parallel {flat}s"
        return imaginary + pair if level else f"coincident {flat}s"
    elif not level and not is_mixed:
        return (point, line, "plane", "subspace")[min(free, 3)]
    elif rank == 2 and not level:
        return f"intersecting {flat}s"
    elif rank == 2 and free:
        return "hyperbolic cylinder" if is_mixed else f"{imaginary}elliptic cylinder"
    elif rank == 2:
        return "hyperbola" if is_mixed else f"{imaginary}ellipse"
    elif not level:
        shape = "cone"
    elif is_mixed:
        shape = "hyperboloid of two sheets" if matching == 1 else "hyperboloid of one sheet"
    else:
        shape = f"{imaginary}ellipsoid"
    return f"cylinder over {shape}" if free else shape


class Quadric:
    """The points with ``x'Ax + 2b'x + c = 0``: a conic in two dimensions, a quadric in more.

    Parameters
    ----------
    A : array_like of shape (d, d)
        Only its symmetric part matters.
    b : array_like of shape (d,), optional
    c : float
    tol : float, optional
        The relative error of the coefficients, within which it counts as degenerate. The default
        is 32 eps.

    Attributes
    ----------
    kind : str
        Such as "ellipse", "parallel lines" or "hyperboloid of one sheet".
    definiteness : str
        Of ``x'Ax``: "positive definite", "positive semidefinite", "negative definite", "negative
        semidefinite", "indefinite" or "zero".
    signature : tuple of int
        The counts of A's positive, negative and zero eigenvalues.
    center : ndarray of shape (d,) or None
        Of many centres, the nearest to the origin. A parabola has none.

    Examples
    --------
    >>> conic = Quadric([[1, 0], [0, -4]], [-1, 0], -3)
    >>> conic.kind, conic.definiteness, conic.center + 0, conic.canonical().constant
    ('hyperbola', 'indefinite', array([1., 0.]), -4.0)
    """

    def __init__(
        self, A: ArrayLike, b: ArrayLike | None = None, c: float = 0.0, *, tol: float | None = None
    ) -> None:
        given, self._names = as_square(A, "A"), require_same_labels(A, b)
        vector = np.zeros(len(given), given.dtype) if b is None else as_vector(b, "b", len(given))
        eps = max(precision_of(part).eps for part in (given, vector, as_vector(c, "c", 1)))
        self._dtype = precision_of(given).dtype
        self.A = given.astype(np.float64) / 2 + given.T.astype(np.float64) / 2
        self.b, self.c = vector.astype(np.float64), float(np.ravel(c)[0])
        try:
            with np.errstate(over="raise", invalid="raise", under="ignore"):
                self._classify(ROUNDING * eps if tol is None else as_real(tol, "tol"))
        except FloatingPointError:
            raise ValueError("the coefficients are out of range: the centre overflows") from None

    def _classify(self, tol: float) -> None:
        units = _balancing(self.A)
        A, b = self.A * units * units[:, None], self.b * units
        values, vectors = eigh(A)
        norm = math.hypot(*values)
        kept = np.abs(values) > tol * norm
        if np.count_nonzero(kept) < np.count_nonzero(A.any(axis=1)):
            tol *= OBLIQUE_MARGIN
        along = np.einsum("ij,i->j", vectors, b)
        center = np.einsum("ij,j->i", vectors[:, kept], -along[kept] / values[kept])
        squares = float(np.einsum("i,ij,j", np.abs(center), np.abs(A), np.abs(center)))
        # An error in the centre changes this form of the constant only to second order.
        constant = self.c + float(((np.einsum("ij,j->i", A, center) + 2 * b) * center).sum())
        slack = math.hypot(*b) + norm * math.hypot(*center) + math.sqrt(norm * abs(self.c))
        self._is_parabolic = bool(
            math.hypot(*along[~kept]) > tol * slack or b[~A.any(axis=1)].any()
        )
        self._constant = constant if abs(constant) > tol * (abs(self.c) + squares) else 0.0
        self._point, self._null = center * units, np.empty((0, len(A)))
        if not kept.all():
            self._null = orthonormal_basis(vectors[:, ~kept] * units[:, None], int((~kept).sum()))
            self._point -= np.einsum("ki,kj,j->i", self._null, self._null, self._point)

        positive, negative = int((values[kept] > 0).sum()), int((values[kept] < 0).sum())
        self.signature = (positive, negative, len(self._null))
        self.kind = _name(len(A), positive, negative, self._is_parabolic, -self._constant)
        self.center = None if self._is_parabolic else self._point.astype(self._dtype)

    @property
    def definiteness(self) -> str:
        positive, negative, zero = self.signature
        if bool(positive) == bool(negative):
            return "indefinite" if positive else "zero"
        return f"{'positive' if positive else 'negative'} {'semi' if zero else ''}definite"

    def canonical(self) -> Canonical:
        """The equation along its own axes, about its centre or its vertex."""
        values, vectors = eigh(self.A, method="jacobi")
        positive, _, zero = self.signature
        order = [*range(len(values))][::-1]
        order = order[:positive] + order[positive + zero :]
        squares, axes, null = (
            np.append(values[order], np.zeros(zero)),
            vectors[:, order],
            self._null,
        )
        if self._is_parabolic:  # The last axis takes all of b that A does not reach.
            slopes = np.einsum("ki,i->k", null, self.b)
            null = times(orthonormal_basis(slopes[:, None], zero), null)[::-1]
        rotation = proper(np.hstack([axes, null.T]))
        origin, linear, constant = self._point, 0.0, self._constant
        if self._is_parabolic:
            along = np.einsum("ij,i->j", rotation, self.b)
            vertex, linear, constant = np.zeros(len(along)), float(along[-1]), 0.0
            vertex[: len(order)] = -along[: len(order)] / values[order]
            vertex[-1] = -(self.c + (along * vertex).sum()) / (2 * linear)
            origin = np.einsum("ij,j->i", rotation, vertex)
        squares, rotation, origin = (x.astype(self._dtype) for x in (squares, rotation, origin))
        return Canonical(squares, linear, constant, rotation, origin)

    def __call__(self, X: MatrixLike) -> Any:
        """``x'Ax + 2b'x + c`` for each row, or for one point."""
        require_matching(self._names, feature_labels(X), "of the quadric")
        given, is_one = as_points(X)
        points = dense(given)
        require_features(points, len(self.A))
        require_finite(points, "X")
        values = np.einsum("ij,ij->i", times(points, self.A) + 2 * self.b, points) + self.c
        values = values.astype(precision_of(points).dtype, copy=False)
        return values[0] if is_one else values

    def __repr__(self) -> str:
        return f"<Quadric in {len(self.A)}-D: {self.kind}>"
