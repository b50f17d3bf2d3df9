"""The largest eigenpairs of a symmetric operator, by runs of a block solver.

One run is usually enough. Otherwise its trusted pairs are locked, and the next run starts afresh
in the space that is left: for values far smaller than these, for more copies of a repeated one,
with more vectors after a stall, or until a share of the trace is reached.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .. import _tuning
from .._backend import Operator, active
from .._inputs import Stopping
from .._precision import DOUBLE, SINGLE, Array
from ._judge import Budget, Judge, TooSlow
from ._planner import NO_ALTERNATIVE, Direct, Problem, lanczos_plan, lanczos_sizes
from ._tolerance import Tolerance

# The error of a product, in units of eps times the norms of its factors.
PRODUCT_ROUNDING = 4

LANCZOS_STEPS_PER_DIMENSION = 2
LEAST_STEP_LIMIT = 10_000

# After so many steps with little progress, a run starts again with more vectors, if they fit.
STALL_STEPS = 200
GROWTH = 3
MOST_GROWN_ELEMENTS = 1 << 27

# Vectors in each half of a trace estimate: its standard error is at most about 1 / this.
TRACE_VECTORS = 96


class NotFinite(ValueError):
    """A product held NaN or infinity. A caller that has the input names the cause instead."""

    def __str__(self) -> str:
        return "the values are out of range: the computation overflows"


class Pairs(NamedTuple):
    values: Array  # Descending.
    vectors: Array  # In rows, float64.
    steps: int = 1
    failure: str | None = None  # Why they are not within tolerance.

    def first(self, count: int) -> Pairs:
        if count >= len(self.values):
            return self
        return Pairs(self.values[:count], self.vectors[:count], self.steps, self.failure)


def count_for_share(ratios: Array, share: float) -> int:
    """The fewest ratios whose sum exceeds ``share``, or one more than there are.

    They are summed as a user would sum the published ones, so that a tie falls the same way.
    """
    return int(np.searchsorted(np.cumsum(ratios), share, side="right")) + 1


class Iteration:
    """``problem.single`` says that the products are in float32."""

    def __init__(
        self,
        operator: Operator,
        problem: Problem,
        tolerance: Tolerance,
        stopping: Stopping,
        *,
        direct: Direct = NO_ALTERNATIVE,
        by_power: bool = False,
    ) -> None:
        self._operator, self._problem, self._tolerance = operator, problem, tolerance
        self._by_power = by_power
        limit = LEAST_STEP_LIMIT + LANCZOS_STEPS_PER_DIMENSION * problem.side
        self._budget = Budget(direct, stopping.max_iter or limit)
        self._rounding = PRODUCT_ROUNDING * (SINGLE if problem.single else DOUBLE).eps
        self._values: Array = np.empty(0)
        self._vectors: Array = np.empty((0, problem.side))
        self._polished = 0
        self.norm = 0.0  # Of the operator, as far as it has shown.
        self._least_block = 0
        self._room = 1
        self._failure: str | None = None

    def lock(self, values: Array, vectors: Array) -> None:
        """Take pairs that are known to be the next largest."""
        self._values = np.concatenate([self._values, values])
        self._vectors = np.concatenate([self._vectors, vectors]) if len(self._vectors) else vectors
        self.norm = max(self.norm, float(np.abs(values).max(initial=0)))

    def largest(self, count: int) -> Pairs:
        while len(self._values) < count and self._failure is None:
            self._run(count - len(self._values))
        order = np.argsort(-self._values, kind="stable")[:count]
        in_order = np.array_equal(order, np.arange(count))
        vectors = self._vectors[:count] if in_order else self._vectors[order]
        return Pairs(self._values[order], vectors, max(self._budget.steps, 1), self._failure)

    def share(self, share: float, total: float, most: int) -> Pairs:
        """The fewest pairs, up to ``most``, whose values sum to over that share of the total."""
        count = min(max(_tuning.FIRST_COUNT, len(self._values) + 1), most)
        while True:
            pairs = self.largest(count)
            enough = count_for_share(pairs.values / (total or 1), share)
            is_exhausted = pairs.values[-1] <= self._tolerance.null(self.norm) or count == most
            if enough <= count or is_exhausted or pairs.failure:
                return self.largest(min(enough, len(pairs.values)))
            # The values fall, so at least so many more are needed.
            needed = (share * total - float(pairs.values.sum())) / float(pairs.values[-1])
            more = min(math.ceil(max(1.5 * needed, count / 2)), most - count)
            if (
                self._budget.spent + lanczos_plan(self._problem, more)[0]
                > self._budget.direct.cost(math.inf) / 2
            ):
                raise TooSlow
            count += more

    def remaining_trace(self, count: int) -> float:
        """Of all but the ``count`` largest values, where subtracting those would leave only noise.

        A block takes the largest part of it, and arbitrary directions sample the rest (Hutch++:
        Meyer, Musco, Musco and Woodruff, 2021).
        """
        self._polish()
        locked, trace = self._vectors, float(np.sort(self._values)[::-1][count:].sum())
        for steps in (2, 1):
            space = self._problem.side - len(locked)
            if space == 0:
                break
            block = min(TRACE_VECTORS, space)
            values, vectors = self._power_steps(locked, locked[:0], block, steps)
            trace += float(values.sum()) * (1 if steps == 2 else space / block)
            locked = np.concatenate([locked, vectors])
        return max(trace, 0.0)

    def _run(self, count: int) -> None:
        self._polish()
        space = self._problem.side - len(self._values)
        room = self._room
        if self._by_power:
            block, sizes = min(space, 8 * math.ceil((count + room * max(count, 8)) / 8)), None
        else:
            block = max(lanczos_plan(self._problem, count)[1], min(self._least_block, count + 1))
            sizes = lanczos_sizes(count, block, space, room)
            block = space if sizes is None else block
        held = 2 * block if sizes is None else sizes.capacity
        can_grow = GROWTH * held * self._problem.side <= MOST_GROWN_ELEMENTS
        stall_steps = STALL_STEPS * room if can_grow else math.inf
        judge = Judge(
            self._problem,
            self._tolerance,
            self._rounding,
            self._budget,
            self.norm,
            count,
            block,
            stall_steps,
        )
        kernels, threads = active()
        if sizes is None:
            rule = judge.whole_space if block == space else judge
            vectors = self._block_power(self._vectors, self._vectors[:0], block, rule)
        else:
            vectors = _finite(
                kernels.lanczos(
                    self._operator, self._vectors, sizes, judge, self._problem.single, threads
                )
            )
        self.lock(judge.values, vectors)
        self.norm = judge.norm
        if judge.failure is not None:
            self._failure = (
                f"{'block power' if self._by_power else 'Lanczos'} iteration {judge.failure}"
            )
        if judge.needs_larger_block:
            self._least_block = GROWTH * block
        if judge.has_stalled:
            self._room *= GROWTH

    def _polish(self) -> None:
        """One more product clears the new locked vectors of the directions of far smaller values.

        What is left of them would look like small values to the next run.
        """
        first, count = self._polished, len(self._values) - self._polished
        if not self._tolerance.squared or count == 0:
            return
        earlier = self._vectors[:first]
        vectors = self._power_steps(earlier, self._vectors[first:], count, 2)[1]
        self._vectors, self._polished = np.concatenate([earlier, vectors]), first + count

    def _power_steps(
        self, locked: Array, start: Array, block: int, steps: int
    ) -> tuple[Array, Array]:
        found: list[Array] = []

        def stop(values: Array, residuals: Array, norm: float, done: int) -> tuple[int, int]:
            found[:] = [values]
            return steps - done, block

        vectors = self._block_power(locked, start, block, stop)
        self._budget.steps += steps
        return found[0], vectors

    def _block_power(
        self,
        locked: Array,
        start: Array,
        block: int,
        judge: Callable[[Array, Array, float, int], tuple[int, int]],
    ) -> Array:
        kernels, threads = active()
        single = self._problem.single
        return _finite(
            kernels.block_power(self._operator, locked, start, block, judge, single, threads)
        )


def _finite(vectors: Array | None) -> Array:
    if vectors is None:
        raise NotFinite
    return vectors
