"""When one run of a block solver stops, and which of its Ritz pairs can be trusted."""

import math

import numpy as np

from .. import _progress, _tuning
from .._precision import Array
from ._planner import NO_ALTERNATIVE, Direct, Problem, eigh_cost, step_cost, steps_to_gain
from ._tolerance import Tolerance

# Shares of the allowed error: for the residual, and for rounding.
RESIDUAL_SHARE = 0.3
NOISE_SHARE = 0.5

# Ritz values within this many residuals of each other may be copies of one eigenvalue.
CLUSTER_WIDTH = 10


# A quarter more steps shrink converged residuals by about this.
OVERSHOOT = 1e-3

# A run has stalled if its residuals do not shrink by this within so many steps.
PROGRESS = 10


class TooSlow(Exception):
    """A direct route would finish sooner."""


class Budget:
    """What the runs for one problem may spend, and what they have."""

    def __init__(self, direct: Direct, most_steps: int) -> None:
        self.direct, self.most_steps = direct, most_steps
        self.spent = 0.0
        self.steps = 0


def _shortfall(residuals: Array, limits: Array) -> float:
    with np.errstate(over="ignore"):
        ratios: Array = residuals / np.maximum(limits, 5e-324)
    return min(float(ratios.max()), 1e30)


class Judge:
    """Accepts the ``count`` largest pairs, or fewer if this run cannot vouch for the rest.

    That happens in three ways. Rounding error goes with the largest value in the space, so it hides
    far smaller ones. A block of b vectors finds at most b copies of an eigenvalue. And a run stalls
    on a cluster that is larger than what a restart keeps.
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
        stall_steps: float,
    ) -> None:
        self._problem, self._tolerance, self._rounding = problem, tolerance, rounding
        self._budget, self._count, self._block = budget, count, block
        self._step_cost = step_cost(problem, count, block)
        self._steps, self._may_overshoot = 0, tolerance.overshoots
        self.norm = norm  # Of the whole operator, as far as it is known.
        self.values: Array = np.empty(0)
        self.needs_larger_block = self.has_stalled = False
        self._stall_steps, self._milestone = stall_steps, (0, math.inf)
        self.failure: str | None = None

    def whole_space(self, values: Array, _: Array, norm: float, steps: int) -> tuple[int, int]:
        """For a block that spans all there is, and so has no residual."""
        allowed, noise = self._begin(values, norm, steps)
        return self._accept(values, self._resolved(allowed, noise))

    def __call__(self, values: Array, residuals: Array, norm: float, steps: int) -> tuple[int, int]:
        allowed, noise = self._begin(values, norm, steps)
        limits = RESIDUAL_SHARE * allowed
        is_done = (residuals[: self._count] <= limits[: self._count]).all()
        is_doubtful = False
        if self._budget.direct is not NO_ALTERNATIVE and not is_done:
            is_doubtful = self._give_up_if_slow(values, residuals, np.maximum(limits, noise))
        if len(values) < self._count + self._block and self._block < self._count:
            return math.ceil((self._count - len(values)) / self._block) + 1, 0
        accepted = count = self._resolved(allowed, noise)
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
            attainable: Array = np.maximum(tighter, least)
            limits[cluster:] = limits[cluster:].clip(max=attainable)

        shortfall = _shortfall(residuals[:count], limits[:count])
        if bar := _progress.current.bar:
            bar.show_iteration(self._budget.steps, shortfall)
        left = self._budget.most_steps - self._budget.steps
        if steps > 1 and (residuals[:count] <= limits[:count]).all():
            if self._may_overshoot and shortfall > OVERSHOOT and left > steps:
                self._may_overshoot = False
                return steps // 4 + 1, 0
            self.needs_larger_block = cluster == accepted
            return self._accept(values, accepted)
        if left <= 0:
            self.failure = (
                f"did not converge in {self._budget.steps} iterations: a residual is "
                f"{shortfall:.2g} times its tolerance. Raise max_iter or tol"
            )
            return self._accept(values, self._count)
        if shortfall < self._milestone[1] / PROGRESS:
            self._milestone = (steps, shortfall)
        if steps > self._milestone[0] + self._stall_steps:
            self.has_stalled = True
            return self._accept(values, 0)
        wait = self._steps_to_next_report(values, count, shortfall)
        return min(wait, left, steps if is_doubtful else left), 0

    def _begin(self, values: Array, norm: float, steps: int) -> tuple[Array, float]:
        self.norm = max(self.norm, norm, abs(float(values[0])))
        self._budget.steps += steps - self._steps
        self._budget.spent += (steps - self._steps) * self._step_cost
        self._steps = steps
        noise = self._tolerance.noise(self._rounding, float(values[0]), self.norm)
        return self._tolerance.allowed(values, self.norm), noise

    def _accept(self, values: Array, count: int) -> tuple[int, int]:
        self.values = values[:count].copy()
        return 0, count

    def _resolved(self, allowed: Array, noise: float) -> int:
        if not self._tolerance.squared:  # The noise would be no less in a later run.
            return self._count
        hidden = noise > NOISE_SHARE * allowed[: self._count]
        return max(1, int(np.argmax(hidden))) if hidden.any() else self._count

    def _first_cluster(self, values: Array, errors: Array, count: int) -> int | None:
        """Where a whole block of values first lies closer together than their errors explain."""
        last = self._block - 1
        starts = min(count, len(values) - last)
        spreads = values[:starts] - values[last : last + starts]
        close = spreads <= CLUSTER_WIDTH * np.maximum.accumulate(errors)[last : last + starts]
        return int(np.argmax(close)) if close.any() else None

    def _heights(self, values: Array) -> Array:
        """Above the bottom of the spectrum."""
        bottom = 0.0 if self._tolerance.squared or values[-1] > 0 else -self.norm
        heights: Array = values - bottom
        return np.maximum(heights, 5e-324 + self._tolerance.null(self.norm), out=heights)

    def _gap(self, heights: Array, count: int) -> float:
        return float(heights[count - 1] / heights[min(count + self._block, len(heights)) - 1]) - 1

    def _steps_to_next_report(self, values: Array, count: int, shortfall: float) -> int:
        """Reports cost time, and so do steps past convergence."""
        remaining = steps_to_gain(shortfall, self._gap(self._heights(values), count))
        report = eigh_cost(len(values) + 6 * self._block, len(values)) + _tuning.REPORT_OVERHEAD
        report /= self._step_cost
        # The outlook may be twice too gloomy, which matters little if steps are cheap.
        cautious = min(remaining / 2 + report, remaining + 1)
        return max(1, int(min(cautious, math.sqrt(2 * remaining * report))))

    def _give_up_if_slow(self, values: Array, residuals: Array, limits: Array) -> bool:
        """Says whether it nearly did, so that the next report should come soon."""
        budget, block = self._budget, self._block
        # Values lost in the rounding say nothing yet.
        visible = int(np.count_nonzero(np.abs(values) > 100 * limits)) or 1
        count = min(self._count, len(values) - block, visible)
        heights = self._heights(values)
        # Early Ritz values of a flat spectrum come in bunches of a block, with misleading gaps.
        spreads = heights[:count] / heights[block - 1 : block - 1 + count] - 1
        unsettled = residuals[:count] > _tuning.UNSETTLED * heights[:count]
        gap = float(spreads.min(initial=self._gap(heights, count), where=unsettled))
        shortfall = _shortfall(residuals[:count], limits[:count])
        steps = (
            steps_to_gain(shortfall, gap)
            * _tuning.SLOW_START
            / math.sqrt(math.log(shortfall + 3e3))
        )
        steps += (self._count - count) / block
        direct = budget.direct.cost((budget.steps + steps) * block)
        # Later outlooks are too gloomy, so a run that is far along needs a worse one.
        is_slow = steps * self._step_cost > max(direct, 2.5 * budget.spent)
        if (
            (is_slow and budget.spent > _tuning.PATIENCE * direct)
            or budget.spent > 3 * direct
            or budget.steps >= budget.most_steps
        ):
            raise TooSlow
        return steps * self._step_cost > _tuning.DOUBTFUL * direct
