"""The sums behind a covariance matrix: how to get them, and how to add two sets of them."""

from typing import NamedTuple

import numpy as np

from .._backend import Weights, active
from .._inputs import non_finite_error
from .._precision import Array


class Scatter(NamedTuple):
    """Means and centred sums of products, with the fields that `Backend.moments` describes."""

    mean: Array
    mean_low: Array
    exponents: Array | None
    products: Array
    rounding: float
    weight: float  # The sum of the weights: without any, the number of rows.
    squared_weight: float  # The sum of their squares.

    @property
    def squares(self) -> Array:
        return self.products.diagonal() if self.products.ndim == 2 else self.products

    @property
    def powers(self) -> Array:
        """The exponents, as zeros if there are none."""
        return np.zeros(len(self.mean), np.intc) if self.exponents is None else self.exponents


def measure(
    X: Array, weights: Weights | None = None, *, cross: bool, single: bool, name: str = "X"
) -> Scatter:
    kernels, threads = active()
    parts = kernels.moments(X, weights, cross, single, threads)
    if parts is None:
        raise non_finite_error(X, name)
    if weights is None:
        return Scatter(*parts, len(X), len(X))
    squared = np.einsum("i,i", weights.values, weights.values, dtype=np.float64, casting="unsafe")
    return Scatter(*parts, weights.total, float(squared))


def _magnitudes(scatter: Scatter) -> Array:
    deviations = np.sqrt(scatter.squares / scatter.weight)
    return np.asarray(np.maximum(np.abs(scatter.mean), np.ldexp(deviations, scatter.powers)))


def _in_units(scatter: Scatter, exponents: Array | None) -> tuple[Array, Array, Array]:
    if exponents is None:
        return scatter.mean, scatter.mean_low, scatter.products
    change = scatter.powers - exponents
    return (
        np.ldexp(scatter.mean, -exponents),
        np.ldexp(scatter.mean_low, -exponents),
        np.ldexp(scatter.products, change[:, None] + change),
    )


def combine(first: Scatter, second: Scatter) -> Scatter:
    """The scatter of two sets of rows together (Chan, Golub and LeVeque, 1979)."""
    if first.weight < second.weight:
        first, second = second, first  # The mean then moves by at most half the gap.
    exponents = None
    if first.exponents is not None or second.exponents is not None:
        exponents = np.frexp(np.maximum(_magnitudes(first), _magnitudes(second)))[1]
    old_mean, old_low, old_products = _in_units(first, exponents)
    new_mean, new_low, new_products = _in_units(second, exponents)

    weight = first.weight + second.weight
    share = second.weight / weight
    gap = (new_mean - old_mean) + (new_low - old_low)
    products = np.outer(gap, gap)
    products *= first.weight * share
    products += new_products
    products += old_products
    step = old_low + gap * share
    mean = old_mean + step
    mean_low = step - (mean - old_mean)
    if exponents is not None:
        mean, mean_low = np.ldexp(mean, exponents), np.ldexp(mean_low, exponents)
    rounding = max(first.rounding, second.rounding)
    squared_weight = first.squared_weight + second.squared_weight
    return Scatter(mean, mean_low, exponents, products, rounding, weight, squared_weight)
