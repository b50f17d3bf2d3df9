"""The spectrum of data with missing entries: the units for EM, its start, and its result."""

import math
from typing import NamedTuple

import numpy as np

from .._backend import Operand, require_memory
from .._errors import ParameterError
from .._inputs import (
    Source,
    Stopping,
    as_weights,
    dense,
    empty_column_error,
    missing_entries,
)
from .._precision import DOUBLE, Array
from ..linalg import truncated_svd
from ..linalg._iteration import Pairs
from ..linalg._products import gram_of, times
from ..linalg._request import Request, Spectrum
from ..linalg._scatter import Scatter, measure
from ..linalg._spectrum import leading_spectrum
from ..linalg._standardize import Standardized
from ..linalg._symmetric import direct_values
from ._em import Estimation, Outcome
from ._posterior import Factors, posteriors, require_few_factors

ROUGH = Stopping(1e-3)

# The noise is at least the lesser of these shares of the median and of the least column variance.
NOISE_FLOORS = (1e-12, 1e-6)

# The noise beside a free covariance, over the variance of a column.
TOKEN_NOISE = 1e-9

# Where the likelihood has no maximum, EM has so many steps to find a local one.
UNBOUNDED_STEPS = 200


class _Fit(NamedTuple):
    estimation: Estimation
    outcome: Outcome
    multipliers: Array  # Took the columns to the units of the estimation.
    is_free: bool  # Whether the noise is only a floor under a free covariance.

    @property
    def rank(self) -> int:
        """The most factors that the data could have: fewer than all only if it has no noise."""
        loadings, noise = self.outcome.factors
        if noise > self.estimation.noise_range[0] or loadings.shape[1] == 1:
            return len(loadings)
        return int(np.count_nonzero(direct_values(gram_of(loadings[:, :-1])) > noise))


class Incomplete:
    """The rows that say anything. Each column is shifted, and in a unit of about its range."""

    def __init__(self, request: Request) -> None:
        require_memory(25 * math.prod(request.X.shape), "EM", "fit a sample of the rows")
        X = request.X.load() if isinstance(request.X, Source) else request.X
        values = dense(X).astype(np.float64, order="C")
        seen, weights = ~missing_entries(values), request.weights
        counted = seen.any(axis=1) & (weights is None or weights.values > 0)
        if not counted.all():
            values, seen = values[counted], seen[counted]
            weights = weights and as_weights(weights.values[counted], len(values))
        if not (has_values := seen.any(axis=0)).all():
            raise empty_column_error(int(np.argmin(has_values)))
        self.request, self.weights, self.seen = request, weights, seen
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        self.varies = low < high
        self.shift = np.where(self.varies, low / 2 + high / 2, low) * request.center
        peaks = np.maximum(high - self.shift, self.shift - low)
        self.present, self.powers = peaks > 0, np.frexp(peaks)[1].clip(-1000, 1000)
        values -= self.shift
        values *= np.ldexp(1.0, -self.powers)
        np.copyto(values, 0, where=~seen)

        self.scatter = self._measure(seen)
        self.offset = self._measure(values).mean / self.scatter.mean
        centred = values if request.center else values.copy()
        centred -= self.offset
        centred *= seen
        counts = self.scatter.weight * self.scatter.mean
        cost = self.scatter.weight - self.scatter.degrees_of_freedom()  # Of estimating a mean.
        squares = self._measure(centred).squares * self.varies
        self.deviations = np.sqrt(squares / np.maximum(counts - cost, counts / 2))
        self.values = values
        self.most_components = min(len(values) - 2, len(low))

        # A column times its multiplier, times 2**exponent, is in the units that PCA works in.
        is_scaled = self.varies & request.scale
        powers = np.where(is_scaled, 0, self.powers)
        self.exponent = int(powers[self.present].max()) if self.present.any() else 0
        self.divisors = np.where(is_scaled, self.deviations, 1)
        self.multipliers = np.ldexp(self.present / self.divisors, powers - self.exponent)

    def _measure(self, columns: Array) -> Scatter:
        return measure(columns, self.weights, cross=False, single=False)

    def _start(self, values: Array, size: int) -> Factors:
        """From the PCA with means in the gaps."""
        rough = leading_spectrum(Request(values, size, False, ROUGH, False, self.weights))
        unit = math.ldexp(1, 2 * rough.data.exponent) / self.scatter.weight
        variances = rough.pairs.values * unit
        noise = rough.remainder * unit / max(values.shape[1] - size, 1)
        signal: Array = np.maximum(variances - noise, variances / 100)
        lengths = np.sqrt(signal)
        loadings = rough.directions(DOUBLE).T * lengths / np.sqrt(self.scatter.mean)[:, None]
        return Factors(np.column_stack([loadings, np.zeros(len(loadings))]), noise)

    def fit(self, count: int) -> _Fit:
        rows, features = self.values.shape
        if count > self.most_components:
            raise ParameterError(
                f"with missing values, {count} component(s) need at least {count + 2} rows that "
                f"hold values, and there are {rows}; give a smaller n_components"
            )
        require_few_factors(count, features, "give a smaller n_components")
        # So many components leave the covariance free. It is then the same in any units.
        present = int(self.present.sum())
        is_free, multipliers = count >= min(features - 1, present), self.multipliers
        if is_free:
            multipliers = self.present / np.where(
                self.varies & self.request.center, self.deviations, 1
            )
        shares = self.weights and self.weights.values * (rows / self.weights.total)
        estimation = Estimation(self.seen, self.values * multipliers, shares, self.request.center)
        start = self._start(estimation.values, max(count, present) if is_free else count)
        variances = (estimation.squares / estimation.counts)[estimation.squares > 0]

        def run(floor: float, stopping: Stopping) -> Outcome:
            estimation.noise_range = (floor, floor if is_free else math.inf)
            return estimation.run(start._replace(noise=estimation.bounded(start.noise)), stopping)

        floor, stopping = TOKEN_NOISE, self.request.stopping
        if not is_free:
            floor = min(NOISE_FLOORS[0] * np.median(variances), NOISE_FLOORS[1] * variances.min())
            floor = max(float(floor), 1e-200)
        if present and self._is_unbounded(min(count, features - 1)):
            limit = min(stopping.max_iter or UNBOUNDED_STEPS, UNBOUNDED_STEPS)
            outcome = run(floor, stopping._replace(max_iter=limit))
            if outcome.failure is not None:
                outcome = run(
                    float(np.median(variances)) / self.scatter.effective_samples(), stopping
                )
        else:
            outcome = run(floor, stopping)
        return _Fit(estimation, outcome, multipliers, is_free)

    def _is_unbounded(self, dimensions: int) -> bool:
        """Whether a plane has the freedom to pass through all the seen entries."""
        conditions = np.maximum(self.seen.sum(axis=1) - dimensions, 0).sum()
        return bool(conditions <= (dimensions + 1) * (self.seen.shape[1] - dimensions))

    def _relative(self, fit: _Fit) -> Array:
        """Turns the units of the estimation into those of PCA."""
        return np.asarray(self.multipliers / np.where(fit.multipliers > 0, fit.multipliers, 1))

    def completed(self, fit: _Fit) -> Array:
        """In PCA's units, with a fixed draw in the gaps. Their means would look like structure.

        The draw is one from the model, moved by what the seen entries say of its error.
        """
        values, factors = fit.estimation.values, fit.outcome.factors
        generator = np.random.default_rng(0)
        draws = generator.normal(0, math.sqrt(factors.noise), values.shape) * self.present
        draws += times(
            generator.standard_normal((len(values), factors.size)), factors.loadings[:, :-1].T
        )
        for place, _, means, _, _ in posteriors(self.seen, (values - draws) * self.seen, factors):
            draws[place] += times(means, factors.loadings.T)
        return np.asarray(np.where(self.seen, values, draws) * self._relative(fit))

    def spectrum(self, fit: _Fit, count: int) -> Spectrum:
        factors, weight = fit.outcome.factors, self.scatter.weight
        features, relative = len(self.shift), self._relative(fit)
        rows, noise = factors.loadings[:, :-1].T * relative, factors.noise
        if fit.is_free:
            rows, noise = np.vstack([rows, np.diag(relative * math.sqrt(noise))]), 0.0
        lengths, vectors = np.empty(0), np.empty((0, features))
        if len(rows):
            _, lengths, vectors = truncated_svd(rows, min(rows.shape))
        squares = (lengths**2 + noise) * weight
        rest = noise * weight * (features - len(squares))

        own = np.where(fit.multipliers > 0, fit.multipliers, 1)
        variances = np.square(factors.loadings[:, :-1]).sum(axis=1)
        variances += factors.noise if fit.is_free else fit.estimation.unexplained(factors)
        step = np.ldexp(self.offset + factors.loadings[:, -1] / own, self.powers)
        mean = self.shift + step
        scatter = self.scatter._replace(mean=mean, mean_low=step - (mean - self.shift))
        divisor = scatter.degrees_of_freedom()
        deviations = np.sqrt(variances * weight / divisor) / own
        if not self.request.center:
            deviations = self.deviations
        scale = np.where(self.varies, np.ldexp(self.divisors, self.powers), 1)
        data = Standardized(
            Operand(rows),
            self.exponent,
            np.ldexp(deviations * self.varies, self.powers),
            scale if self.request.scale else None,
            scatter,
            divisor,
            None,
        )
        pairs = Pairs(squares, vectors, fit.outcome.steps, fit.outcome.failure)
        return Spectrum(data, pairs, float(squares.sum()) + rest, rest, "em").resized(count)
