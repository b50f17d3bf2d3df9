"""The sums behind a covariance matrix: how to get them, and how to add two sets of them."""

import functools
import math
from typing import NamedTuple

import numpy as np

from .. import _progress
from .._backend import Sparse, Weights, active, require_memory
from .._inputs import (
    Data,
    Source,
    Stored,
    has_weight,
    non_finite_error,
    values_of,
    weights_of_block,
)
from .._precision import DOUBLE, Array, unit_exponents
from ._sparse import sparse_moments

LEAST_TOTAL_WEIGHT = 1e-100  # Below this, weighted sums of squares could underflow.
LEAST_CHECKED_SIDE = 2048
FEWER = "PCA finds a few components without one"


class Scatter(NamedTuple):
    """Means and centred sums of products, with the fields that `Backend.moments` describes."""

    mean: Array
    mean_low: Array
    exponents: Array | None
    products: Array
    rounding: float
    weight: float  # The sum of the weights: without any, the number of rows.
    pair_weight: float  # The sum of w[i] * w[j] over all i != j.

    @property
    def squares(self) -> Array:
        return self.products.diagonal() if self.products.ndim == 2 else self.products

    @property
    def powers(self) -> Array:
        """The exponents, as zeros if there are none."""
        return np.zeros(len(self.mean), np.intc) if self.exponents is None else self.exponents

    def divisor(self, ddof: float) -> float:
        """A sample costs one unit of weight, or sum(w**2) / sum(w) if that is less."""
        weight, others = self.weight, self.pair_weight / self.weight
        divisor = weight - ddof if others <= weight - 1 else (1 - ddof) * weight + ddof * others
        if divisor <= 0:
            samples = self.effective_samples()
            raise ValueError(f"ddof={ddof:g} needs more than {ddof:g} sample(s); got {samples:g}")
        return divisor

    def degrees_of_freedom(self) -> float:
        """The divisor for ddof=1, or the weight of a lone sample, whose scatter is zero."""
        return self.divisor(1) if self.weight > 1 or self.pair_weight > 0 else self.weight

    def effective_samples(self) -> float:
        """The sum of the weights, or Kish's effective size if that is more."""
        return max(self.weight, self.weight / (self.weight - self.pair_weight / self.weight))

    def deviations(self, divisor: float) -> Array:
        spreads: Array = np.sqrt(self.squares / divisor)
        if self.exponents is None:
            return spreads
        with np.errstate(over="ignore"):
            return np.asarray(np.ldexp(spreads, self.exponents))


def require_rows(scatter: Scatter | None) -> Scatter:
    if scatter is None:
        raise ValueError("there are no samples, or all their weights are zero")
    if scatter.weight < LEAST_TOTAL_WEIGHT:
        raise ValueError(
            f"the weights must sum to at least {LEAST_TOTAL_WEIGHT}; got {scatter.weight}. "
            "Rescale them"
        )
    return scatter


def _pair_weight(weights: Weights) -> float:
    """sum(w)**2 - sum(w**2), with the largest weight apart so that it cannot cancel."""
    top = int(np.argmax(weights.values))
    rest = squares = 0.0
    for part in (weights.values[:top], weights.values[top + 1 :]):
        rest += float(part.sum(dtype=np.float64))
        squares += float(np.einsum("i,i", part, part, dtype=np.float64, casting="unsafe"))
    return 2 * weights.largest * rest + max(rest**2 - squares, 0.0)


def _measure_block(
    cross: bool, single: bool, name: str, block: Stored, values: Array | None
) -> Scatter | None:
    weights = weights_of_block(values)
    if not has_weight(block, weights):
        return None
    return measure(block, weights, cross=cross, single=single, name=name)


def measure_blocks(X: Source, weights: Array | None, cross: bool, single: bool) -> Scatter | None:
    """None if no row has any weight."""
    if cross:
        require_memory(
            5 * 8 * X.features**2, f"summing a matrix of {X.features} x {X.features}", FEWER
        )
    return X.reduce(functools.partial(_measure_block, cross, single, X.name), combine, weights)


def measure(
    X: Data, weights: Weights | None = None, *, cross: bool, single: bool, name: str = "X"
) -> Scatter:
    if isinstance(X, Source):
        return require_rows(measure_blocks(X, values_of(weights), cross, single))
    rows, cols = X.shape
    if cross and cols > LEAST_CHECKED_SIDE:
        require_memory(8 * cols**2, f"a matrix of {cols} x {cols}", FEWER)
    if bar := _progress.current.bar:
        bar.begin_pass(rows, "rows")
    kernels, threads = active(rows * cols * (cols if cross else 1))
    parts = (
        sparse_moments(X, weights, cross, name)
        if isinstance(X, Sparse)
        else kernels.moments(X, weights, cross, single, threads)
    )
    if parts is None:
        raise non_finite_error(X, name)
    if bar:
        bar.advance(rows)
    if weights is None:
        return Scatter(*parts, rows, rows * (rows - 1))
    return Scatter(*parts, weights.total, _pair_weight(weights))


def _magnitudes(scatter: Scatter) -> Array:
    return np.asarray(np.maximum(np.abs(scatter.mean), scatter.deviations(scatter.weight)))


def _in_units(scatter: Scatter, exponents: Array | None) -> tuple[Array, Array, Array]:
    if exponents is None:
        return scatter.mean, scatter.mean_low, scatter.products
    change = scatter.powers - exponents
    both: Array = (change[:, None] if scatter.products.ndim == 2 else change) + change
    return (
        np.ldexp(scatter.mean, -exponents),
        np.ldexp(scatter.mean_low, -exponents),
        np.ldexp(scatter.products, both),
    )


def mean_gap(first: Scatter, second: Scatter) -> Array:
    """The row whose outer product `combine` adds to the two scatters."""
    root = math.sqrt(first.weight / (first.weight + second.weight) * second.weight)
    return np.asarray(((second.mean - first.mean) + (second.mean_low - first.mean_low)) * root)


def combine(first: Scatter, second: Scatter) -> Scatter:
    """The scatter of two sets of rows together (Chan, Golub and LeVeque, 1979)."""
    if first.weight < second.weight:
        first, second = second, first  # The mean then moves by at most half the gap.
    exponents = None
    if first.exponents is not None or second.exponents is not None:
        exponents = unit_exponents(np.maximum(_magnitudes(first), _magnitudes(second)))
    old_mean, old_low, old_products = _in_units(first, exponents)
    new_mean, new_low, new_products = _in_units(second, exponents)

    weight = first.weight + second.weight
    share = second.weight / weight
    gap = (new_mean - old_mean) + (new_low - old_low)
    products = np.outer(gap, gap) if old_products.ndim == 2 else gap * gap
    products *= first.weight * share
    products += new_products
    products += old_products
    step = old_low + gap * share
    mean = old_mean + step
    mean_low = step - (mean - old_mean)
    if exponents is not None:
        mean, mean_low = np.ldexp(mean, exponents), np.ldexp(mean_low, exponents)
    rounding = max(first.rounding, second.rounding) + DOUBLE.eps / 2
    pair_weight = first.pair_weight + second.pair_weight + 2 * first.weight * second.weight
    return Scatter(mean, mean_low, exponents, products, rounding, weight, pair_weight)
