"""The likeliest probabilistic PCA of rows with missing entries (Tipping and Bishop, 1999).

Three things speed up plain EM. Each step also fits the mean and covariance of the factors (Liu,
Rubin and Wu, 1998); the noise is the misfit over its degrees of freedom; and every two steps are
extrapolated (Varadhan and Roland, 2008).
"""

import math
from typing import NamedTuple

import numpy as np

from .. import _progress
from .._inputs import Stopping
from .._precision import Array
from ..linalg._products import times
from ._posterior import Factors, lower_triangle, misfits, posteriors, solve_each

# The gain in log-likelihood, for each seen entry, at which it stops.
TOLERANCE = 1e-11
MOST_STEPS = 10_000

# A larger loss is not rounding error.
LOSS_BY_ROUNDING = 1e-5

# A misfit below this share of the squares is formed entry by entry.
CANCELLING_SHARE = 1e-4

RIDGE = 1e-12
STRETCH_GROWTH = 4


class Outcome(NamedTuple):
    factors: Factors
    steps: int
    failure: str | None


class Estimation:
    """``values`` are zero where they were not ``seen``. ``weights`` have a mean of 1."""

    def __init__(self, seen: Array, values: Array, weights: Array | None, center: bool) -> None:
        self.seen, self.values, self.weights, self.center = seen, values, weights, center
        self.counts = self._column_sums(seen)
        self.squares = self._column_sums(values, values)
        self.entries, self.total = float(self.counts.sum()), float(self.squares.sum())
        self.noise_range = (0.0, math.inf)
        self._cancels = False

    def _column_sums(self, *factors: Array, place: slice = slice(None)) -> Array:
        terms = factors if self.weights is None else (*factors, self.weights[place, None])
        return np.asarray(np.einsum(",".join(["ij"] * len(terms)) + "->j", *terms, dtype=float))

    def unexplained(self, factors: Factors) -> Array:
        """The variance that each column has, given the data, beyond that of its loadings."""
        rows = len(self.values)
        sums = (rows - self.counts) * factors.noise
        for posterior in posteriors(self.seen, self.values, factors):
            residuals, place = misfits(self.seen, self.values, factors, posterior), posterior.place
            sums -= self._column_sums(residuals, self.values[place], place=place)
        return np.asarray(np.maximum(sums / rows, 0))

    def _regressed(self, systems: Array, crossed: Array, moments: Array) -> Array:
        """Each column on the factors, whose own ``moments`` are then taken into the loadings."""
        count = len(moments) - 1
        size = count + self.center
        triangle = size * (size + 1) // 2
        packed = np.zeros((len(systems), triangle + size + 1))
        packed[:, :triangle], packed[:, triangle:-1] = systems[:, :triangle], crossed[:, :size]
        solve_each(packed, size, RIDGE, False)
        expansion, means = np.zeros((size, count + 1)), moments[-1, :-1] * self.center
        spread = moments[:-1, :-1] - np.outer(means, means)
        expansion[:count, :count] = np.linalg.cholesky(spread + RIDGE * np.eye(count))
        if self.center:
            expansion[:, -1] = moments[-1]
        return times(packed[:, triangle:-1], expansion)

    def step(self, factors: Factors) -> tuple[float, Factors]:
        """The log-likelihood of ``factors`` for each seen entry, less a constant; better ones."""
        rows, size, noise = len(self.values), factors.size, factors.noise
        sums: list[float | Array] = [0.0] * 6
        for posterior in posteriors(self.seen, self.values, factors):
            place, moments, means, logs, explained = posterior
            lengths = np.einsum("ik,ik->i", means, means) - 1
            if self._cancels:
                residuals = misfits(self.seen, self.values, factors, posterior)
                misfit = np.einsum("ij,ij->i", residuals, residuals)
            else:
                misfit = -explained - noise * lengths
            by_row = np.array([misfit, lengths, logs])
            if self.weights is not None:
                moments *= self.weights[place, None]
                by_row *= self.weights[place]
            terms = (
                times(self.seen[place].T, moments),
                times(self.values[place].T, means),
                np.einsum("it->t", moments),
                *by_row.sum(axis=1).tolist(),
            )
            sums = [total + term for total, term in zip(sums, terms, strict=True)]
        systems, crossed, packed = (np.asarray(part) for part in sums[:3])
        total_misfit, total_lengths, total_logs = map(float, sums[3:])
        if not self._cancels:
            total_misfit += self.total
            if total_misfit < CANCELLING_SHARE * self.total:
                self._cancels = True
                return self.step(factors)
        moments = np.zeros((size + 1, size + 1))
        moments[lower_triangle(size + 1)] = packed / rows
        spare = self.entries - rows * size
        deviance = total_misfit / noise + total_lengths + total_logs + spare * math.log(noise)
        freedom = spare + rows * (float(moments.trace()) - 1) - total_lengths
        loadings = self._regressed(systems, crossed, moments)
        better = Factors(loadings, self.bounded(total_misfit / max(freedom, RIDGE)))
        return -deviance / self.entries / 2, better

    def bounded(self, noise: float) -> float:
        return min(max(noise, self.noise_range[0]), self.noise_range[1])

    def _extrapolated(self, path: list[Factors], most: float) -> tuple[Factors, float]:
        """With a stretch of 1 it is the last of the three."""
        deviations = np.sqrt(self.squares / self.counts)[:, None]
        units = np.where(deviations > 0, deviations, 1)
        start, middle, end = (np.append(x.loadings / units, math.log(x.noise) / 2) for x in path)
        move, bend = middle - start, (end - middle) - (middle - start)
        moved, bent = float(np.square(move).sum()), float(np.square(bend).sum())
        stretch = most if moved >= most**2 * bent else max(math.sqrt(moved / bent), 1)
        point = start + 2 * stretch * move + stretch**2 * bend
        change = math.exp(2 * min(max(point[-1] - end[-1], -3), 3))
        loadings = point[:-1].reshape(len(units), -1) * units
        return Factors(loadings, self.bounded(path[-1].noise * change)), stretch

    def run(self, start: Factors, stopping: Stopping) -> Outcome:
        tolerance, limit = stopping.tol or TOLERANCE, stopping.max_iter or MOST_STEPS
        likelihood, following = self.step(start)
        current, steps, most = start, 1, float(STRETCH_GROWTH)
        while steps + 2 <= limit:
            plain_likelihood, plain = self.step(following)
            guess, stretch = self._extrapolated([current, following, plain], most)
            guess_likelihood, beyond = self.step(guess)
            steps += 2
            if guess_likelihood >= plain_likelihood:
                most *= STRETCH_GROWTH if stretch == most else 1
                best = guess_likelihood, guess, beyond
            else:
                most = max(stretch / STRETCH_GROWTH, 1)
                best = plain_likelihood, following, plain
            gain = best[0] - likelihood
            likelihood, current, following = best
            if bar := _progress.current.bar:
                bar.show_iteration(steps, gain / tolerance)
            if -LOSS_BY_ROUNDING <= gain <= tolerance:
                return Outcome(following, steps, None)
        failure = (
            f"EM did not converge to tol={tolerance:g} in {limit} steps; raise max_iter or tol, or "
            "keep fewer components"
        )
        return Outcome(following, steps, failure)
