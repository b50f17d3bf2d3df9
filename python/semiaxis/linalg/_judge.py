"""When one run of a block solver stops, and which of its Ritz pairs can be trusted."""

import math

import numpy as np

from .._precision import Array
from ._planner import REPORT_OVERHEAD, Problem, eigh_cost, step_cost, steps_to_gain
from ._tolerance import Tolerance

# Shares of the allowed error: for the residual, and for rounding.
RESIDUAL_SHARE = 0.3
NOISE_SHARE = 0.5

# Ritz values within this many residuals of each other may be copies of one eigenvalue.
CLUSTER_WIDTH = 10

# A residual over this share of its value shows a Ritz value in the midst of many eigenvalues.
UNSETTLED = 0.03

# Convergence takes this much longer than its final rate suggests.
SLOW_START = 1.5

# The share of the budget that is spent whatever the outlook, which at first is unreliable.
PATIENCE = 0.08


class TooSlow(Exception):
    """A direct route would finish sooner."""


class Budget:
    """What the runs for one problem may spend, and what they have."""

    def __init__(self, cost: float, most_steps: int) -> None:
        self.cost, self.most_steps = cost, most_steps
        self.spent = 0.0
        self.steps = 0


class Judge:
    """Accepts the ``count`` largest pairs, or fewer if this run cannot vouch for the rest.

    That happens in two ways. Rounding error goes with the largest value in the space, so it hides
    far smaller ones. And a block of b vectors finds at most b copies of an eigenvalue.
    """

    def __init__(
        self,
        problem: Problem,
        tolerance: Tolerance,
        rounding: float,
        budget: Budget,
        norm: float,
        count: int,
        block: int,
    ) -> None:
        self._problem, self._tolerance, self._rounding = problem, tolerance, rounding
        self._budget, self._count, self._block = budget, count, block
        self._steps = 0
        self.norm = norm  # Of the whole operator, as far as it is known.
        self.values: Array = np.empty(0)
        self.needs_larger_block = False
        self.failure: str | None = None

    def whole_space(self, values: Array, _: Array, norm: float, steps: int) -> tuple[int, int]:
        """For a block that spans all there is, and so has no residual."""
        allowed, noise = self._begin(values, norm, steps)
        return self._accept(values, self._resolved(allowed, noise))

    def __call__(self, values: Array, residuals: Array, norm: float, steps: int) -> tuple[int, int]:
        allowed, noise = self._begin(values, norm, steps)
        count, limits = self._resolved(allowed, noise), RESIDUAL_SHARE * allowed
        accepted = count
        cluster = self._first_cluster(values, np.minimum(residuals, limits) + noise, count)
        if (
            cluster is not None
            and cluster + self._block < count
            and values[cluster] - values[count - 1] > limits[count - 1]
        ):
            # More copies would push out the values after these.
            accepted, count = cluster, cluster + self._block
        elif cluster is not None:
            # A value just above a large cluster has a small share of the start, and shows late.
            tighter = limits[cluster:] * math.sqrt(self._block / self._problem.side)
            least = noise + self._tolerance.null(self.norm) / 10
            limits[cluster:] = np.minimum(np.maximum(tighter, least), limits[cluster:])

        if steps > 1 and (residuals[:count] <= limits[:count]).all():
            self.needs_larger_block = cluster == accepted
            return self._accept(values, accepted)
        shortfall = float(np.max(residuals[:count] / np.maximum(limits[:count], 5e-324)))
        left = self._budget.most_steps - self._budget.steps
        if left <= 0 and self._budget.cost == math.inf:
            self.failure = (
                f"did not converge in {self._budget.steps} iterations: a residual is "
                f"{shortfall:.2g} times its tolerance. Raise max_iter or tol"
            )
            return self._accept(values, self._count)
        return min(self._steps_to_next_report(values, residuals, count, shortfall), left), 0

    def _begin(self, values: Array, norm: float, steps: int) -> tuple[Array, float]:
        self.norm = max(self.norm, norm, abs(float(values[0])))
        self._budget.steps += steps - self._steps
        self._budget.spent += (steps - self._steps) * self._step_cost
        self._steps = steps
        noise = self._tolerance.noise(self._rounding, float(values[0]), self.norm)
        return self._tolerance.allowed(values, self.norm), noise

    @property
    def _step_cost(self) -> float:
        return step_cost(self._problem, self._count, self._block)

    def _accept(self, values: Array, count: int) -> tuple[int, int]:
        self.values = values[:count].copy()
        return 0, count

    def _resolved(self, allowed: Array, noise: float) -> int:
        hidden = noise > NOISE_SHARE * allowed[: self._count]
        return max(1, int(np.argmax(hidden))) if hidden.any() else self._count

    def _first_cluster(self, values: Array, errors: Array, count: int) -> int | None:
        """Where a whole block of values first lies closer together than their errors explain."""
        last = self._block - 1
        starts = min(count, len(values) - last)
        spreads = values[:starts] - values[last : last + starts]
        close = spreads <= CLUSTER_WIDTH * np.maximum.accumulate(errors)[last : last + starts]
        return int(np.argmax(close)) if close.any() else None

    def _steps_to_next_report(
        self, values: Array, residuals: Array, count: int, shortfall: float
    ) -> int:
        budget, block = self._budget, self._block
        beyond = min(count - 1 + block, len(values) - 1)
        bottom = 0.0 if self._tolerance.squared or values[-1] > 0 else -self.norm
        heights = np.maximum(values - bottom, 5e-324 + self._tolerance.null(self.norm))
        gap = float(heights[count - 1] / heights[beyond]) - 1
        remaining = steps_to_gain(shortfall, gap)
        if budget.cost < math.inf:
            density = self._density(heights, residuals, count)
            expected = SLOW_START * steps_to_gain(shortfall, min(gap, density)) * self._step_cost
            is_slow = expected > budget.cost and budget.spent > PATIENCE * budget.cost
            if is_slow or budget.spent > 2 * budget.cost or budget.steps >= budget.most_steps:
                raise TooSlow
        # Reports cost time, and so do steps past convergence.
        report = eigh_cost(len(values) + 6 * block, len(values)) + REPORT_OVERHEAD
        return max(1, int(min(remaining / 2, math.sqrt(2 * remaining * report / self._step_cost))))

    def _density(self, heights: Array, residuals: Array, count: int) -> float:
        """The least relative spread of a block of unsettled values.

        Early Ritz values in a flat spectrum come in bunches of a block, with misleading gaps.
        """
        last = self._block - 1
        starts = min(count, len(heights) - last)
        spreads = heights[:starts] / heights[last : last + starts] - 1
        unsettled = residuals[:starts] > UNSETTLED * heights[:starts]
        return float(spreads.min(initial=math.inf, where=unsettled))
