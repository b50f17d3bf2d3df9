"""Which route is cheapest: pure functions of the shape, the count, the dtype and the sparsity.

Costs are in nanoseconds, as in `_tuning`. They ignore the thread count, which must not change a
result.
"""

import functools
import math
from collections.abc import Callable
from typing import Literal, NamedTuple

from .. import _tuning
from .._backend import LanczosSizes

type Solver = Literal["auto", "full", "covariance_eigh", "arpack", "randomized", "power"]


class Problem(NamedTuple):
    """The Gram matrix of the shorter side of some data, or else a symmetric matrix as it is."""

    side: int
    length: int  # The longer side. It is 0 for a symmetric matrix.
    rtol: float
    single: bool = False  # Whether products may be in float32.
    entries: int | None = None  # Stored, if it is sparse.
    in_place: bool = True  # Dense: needs no conversion. Sparse: its lines run along the short side.
    callback: Literal[None, "blocks", "vectors"] = None
    reading: float = 0  # The cost of each pass, if the data is not in memory.
    decay: float | None = None  # If the eigenvalues are known to fall like i**-decay.
    exact: bool = False  # Whether its Gram matrix is summed in integers.
    by_numpy: bool = False  # Whether the NumPy backend does the work.


class Direct(NamedTuple):
    """The cost of the route that Lanczos competes with.

    That may itself run Lanczos, on the Gram matrix. It then pays for a hard spectrum too.
    """

    forming: float
    solving: float  # By the direct eigen-solver.
    step: float = math.inf  # Of Lanczos on the Gram matrix, for each vector in a block.

    def cost(self, vectors: float) -> float:
        """If Lanczos needs so many products with single vectors."""
        return self.forming + min(self.solving, self.step * max(vectors, 1))


NO_ALTERNATIVE = Direct(math.inf, math.inf)


def streamed_problem(
    shape: tuple[int, int], rtol: float, single: bool, is_sparse: bool, itemsize: int
) -> Problem:
    rows, cols = shape
    entries = math.ceil(_tuning.USUAL_FILL * rows * cols) if is_sparse else None
    reading = _tuning.PASS_OVERHEAD + _tuning.READ_COST * itemsize * (entries or rows * cols)
    return Problem(cols, rows, rtol, single, entries, in_place=is_sparse, reading=reading)


def repays_second_pass(features: int) -> bool:
    """Whether float32 products repay reading their four bytes again, one time in four."""
    return features * _tuning.GRAM_PRODUCT / 2 > _tuning.READ_COST


def repays_testing_single(rows: int, features: int) -> bool:
    """Whether float32 products on so many rows save half of what the test of them costs."""
    testing = eigh_cost(features, 0) + _tuning.REPORT_OVERHEAD
    return rows * features**2 * _tuning.GRAM_PRODUCT > testing


def repays_risking_single(length: int, side: int) -> bool:
    """For all the values. One time in three the last are too small, and all is done again."""
    return length * side**2 * _tuning.GRAM_PRODUCT > 2 * eigh_cost(side, side)


def eigh_cost(size: int, count: int) -> float:
    return size**2 * (12 + 0.0085 * size + 0.017 * count) * (1.3 if size > 2200 else 1)


def product_cost(problem: Problem, block: int) -> float:
    """Of one product with ``block`` vectors."""
    side, passes = problem.side, 2 if problem.length else 1
    if problem.callback is not None:  # Guessed to be like a sparse matrix of SciPy's.
        is_block = problem.callback == "blocks"
        # Wider blocks were measured to pay for singular values, but not for eigenvalues.
        vectors = 2 + 0.4 * block if is_block and problem.length else block + is_block
        return 30.0 * (side + problem.length) * vectors
    if problem.entries is not None:
        lines = math.ceil(block / 8)
        # The vectors are read at random, so it matters whether they fit the second-level cache.
        each = lines * (0.4 if side * lines < 8000 else 0.75 + 0.15 * (lines > 1))
        per_entry = each * passes * (1 if problem.in_place else 1.25)
        return problem.entries * per_entry + (side + problem.length) * lines * 10
    elements = side * (problem.length or side) * passes / 2 * (0.6 if problem.single else 1)
    is_cached = elements < 3e6
    each = 0.03 + 0.0225 * block if is_cached else 0.085 + 0.021 * max(block, 6)
    copying = _tuning.NUMPY_COPYING if problem.by_numpy else 0 if problem.in_place else 0.12
    return elements * (each + copying)


def step_cost(problem: Problem, count: int, block: int) -> float:
    """A product, and orthogonalizing its result."""
    vectors = count + 14 * block
    overhead = _tuning.STEP_OVERHEAD + problem.reading
    return product_cost(problem, block) + problem.side * vectors * (block + 6) * 0.021 + overhead


def steps_to_gain(factor: float, gap: float) -> float:
    """Lanczos steps that shrink a residual by ``factor``, for a gap relative to what is below."""
    return math.log(max(factor, 1)) / (2 * math.asinh(math.sqrt(max(gap, 1e-12))))


def typical_steps(problem: Problem, count: int, block: int) -> float:
    """On a spectrum that falls like 1 / i, unless more is known."""
    gap = (problem.decay or 1) * block / count
    return 1.5 + count / block + 0.62 * steps_to_gain(100 / min(problem.rtol, 1), gap)


def lanczos_sizes(count: int, block: int, space: int, room: int = 1) -> LanczosSizes | None:
    """None if the basis would fill the space. ``room`` multiplies the spare vectors."""
    kept = count + 4 * block * room
    capacity = min(kept + max(12 * block, kept - 4 * block), space - block)
    if capacity < kept + 4 * block:
        return None
    first_steps = min(math.ceil(count / block) + 1, _tuning.FIRST_REPORT)
    return LanczosSizes(block, kept, capacity, first_steps)


def _lanczos_cost(problem: Problem, count: int, sizes: LanczosSizes) -> float:
    block = sizes.block
    steps = typical_steps(problem, count, block)
    reports = 3 + steps * block / (sizes.capacity - sizes.kept)
    restart = problem.side * sizes.capacity * sizes.kept * 0.012
    size = min(sizes.capacity, int(steps * block))
    report = eigh_cost(size, sizes.kept) + _tuning.REPORT_OVERHEAD
    return steps * step_cost(problem, count, block) + reports * report + (reports - 2) * restart


@functools.lru_cache(maxsize=64)  # A fit asks several times.
def lanczos_plan(problem: Problem, count: int) -> tuple[float, int]:
    """The cost on a typical spectrum, and the best block size."""
    side = problem.side
    blocks = _tuning.LANCZOS_BLOCKS if problem.callback else _tuning.LANCZOS_BLOCKS[1:]
    options = (lanczos_sizes(count, block, side) for block in blocks)
    plans = [(_lanczos_cost(problem, count, sizes), sizes.block) for sizes in options if sizes]
    if plans:
        return min(plans)
    whole_space = product_cost(problem, 32) * side / 32 + 0.1 * side**3 + eigh_cost(side, side)
    return whole_space + _tuning.REPORT_OVERHEAD, blocks[0]


def plan_symmetric(problem: Problem, count: int) -> Direct | None:
    """For a dense symmetric matrix: what Lanczos has to beat, or None if it is unlikely to."""
    direct = Direct(0, eigh_cost(problem.side, count))
    is_cheaper = lanczos_plan(problem, count)[0] < _tuning.LANCZOS_HANDICAP * direct.solving
    return direct if is_cheaper else None


def _gram_route(problem: Problem, count: int) -> Direct:
    side, length = problem.side, problem.length
    if problem.entries is None:
        share = 0.27 if problem.exact else 0.5 if problem.single else 1
        forming = side * length * (side * _tuning.GRAM_PRODUCT + 0.2) * share
        forming += 2.0 * side**2
    else:
        forming = 0.13 * problem.entries**2 / length + 9.0 * problem.entries + 4.0 * side**2
    forming += problem.reading
    formed = Problem(side, 0, problem.rtol, decay=problem.decay)
    if plan_symmetric(formed, count) is None:
        return Direct(forming, eigh_cost(side, count))
    cost, block = lanczos_plan(formed, count)
    vectors = typical_steps(problem, count, block) * block
    return Direct(forming, eigh_cost(side, count), cost / vectors * (block / 8) ** 0.4)


def sample_sizes(count: int) -> tuple[int, int]:
    """The lines of a sample that shows the decay, and how many of its values are needed."""
    return 4 * count + 64, 2 * count + 8


def plan_svd(
    problem: Problem,
    keep: int | float,
    solver: Solver = "auto",
    find_decay: Callable[[int], float] | None = None,
) -> Direct | None:
    """What an iteration has to beat, or None to take the Gram route at once.

    If the two are close, and a sample costs little beside them, ``find_decay`` is given the count.
    """
    if solver != "auto":
        return None if solver in ("full", "covariance_eigh") else NO_ALTERNATIVE
    side, is_share = problem.side, isinstance(keep, float)
    count = _tuning.FIRST_COUNT if is_share else max(int(keep), 1)
    entries = problem.entries
    held = 0 if problem.reading else entries
    if held is not None and side**2 > max(_tuning.GRAM_ELEMENTS, held, 6 * side * count):
        return NO_ALTERNATIVE
    direct = _gram_route(problem, side if is_share else count)
    cost, block = lanczos_plan(problem, count)
    # The Gram route finds the means on its way.
    cost += problem.reading + (0.15 * side * problem.length if entries is None else entries)
    handicap = 1 if problem.decay else _tuning.LANCZOS_HANDICAP
    handicap = _tuning.LANCZOS_HANDICAP_FOR_A_SHARE if is_share else handicap
    rival = direct.cost(typical_steps(problem, count, block) * block)
    is_close = _tuning.CLOSE_COSTS[0] < cost / rival < _tuning.CLOSE_COSTS[1]
    if find_decay is not None and not is_share and is_close:
        lines, values = sample_sizes(count)
        looking = _gram_route(Problem(lines, side, 1), values).cost(math.inf)
        looking += 4 * _tuning.REPORT_OVERHEAD
        if lines < side and looking < _tuning.SAMPLE_SHARE * min(cost, rival):
            return plan_svd(problem._replace(decay=find_decay(count)), keep)
    return direct if cost < handicap * rival else None


def held_vectors(problem: Problem, keep: int | float, direct: Direct | None) -> int:
    """How many vectors along the side the route holds, if ``direct`` is as `plan_svd` gives it."""
    side, count = problem.side, _tuning.FIRST_COUNT if isinstance(keep, float) else max(keep, 1)
    sizes = direct and lanczos_sizes(count, lanczos_plan(problem, count)[1], side)
    return sizes.capacity if sizes else side


class Refining(NamedTuple):
    """Of the ``pairs``, the ``trusted`` may stay, if the ``tilted`` are turned away from them."""

    pairs: int
    trusted: int = 0
    tilted: int = 0

    def _rotated_products(self, shape: tuple[int, int]) -> float:
        """For the Gram matrix of the rows, turned to the directions that are not trusted."""
        (length, side), small = shape, self.pairs - self.trusted
        return length * small * (side + small / 2) + side * small**2

    def repays_residuals(self, shape: tuple[int, int]) -> bool:
        """Whether that of what the trusted directions leave of the rows takes fewer."""
        (length, side), small = shape, self.pairs - self.trusted
        each = 2 * self.trusted + side / 2 + _tuning.RESIDUAL_COPYING
        products = length * side * each + side * small * (side + 2 * small)
        return products < self._rotated_products(shape)

    def cost(self, shape: tuple[int, int]) -> float:
        """Of the rotated rows, since only the result shows whether residuals would do."""
        (length, side), small = shape, self.pairs - self.trusted
        products = self._rotated_products(shape)
        products += self.tilted * side * (2 * length + 3 * self.trusted)
        reading = 0.3 * length * side * (1 + bool(self.tilted))
        overhead = _tuning.REPORT_OVERHEAD * (bool(self.trusted) + bool(self.tilted))
        return 2.4 * _tuning.GRAM_PRODUCT * products + 0.15 * small**3 + reading + overhead

    def least_cost(self, shape: tuple[int, int]) -> float:
        return min(self.cost(shape), Refining(self.pairs).cost(shape))

    def repays_trusting(self, shape: tuple[int, int]) -> bool:
        return self.cost(shape) < Refining(self.pairs).cost(shape)

    def repays_root(self, shape: tuple[int, int]) -> bool:
        """Whether a square root of the Gram matrix costs less than the rows that it replaces."""
        side = shape[1]
        saved = self.least_cost(shape) - self.least_cost((side, side))
        return saved > eigh_cost(side, side) + _tuning.REPORT_OVERHEAD


def prefers_rotation(problem: Problem, resolved: int, count: int, has_basis: bool = False) -> bool:
    """Whether a second Gram matrix costs less than iterating on what the first left unresolved."""
    side, shape = problem.side, (problem.length, problem.side)
    if problem.entries is not None:
        return False
    if side <= _tuning.LARGEST_UNPLANNED or problem.reading:
        return True
    rotation = Refining(side, resolved // 2, side - resolved // 2).least_cost(shape)
    rotation += 0 if has_basis else eigh_cost(side, side)
    exact = problem._replace(single=False)
    polishing = product_cost(exact, 32) * (resolved + count) / 8
    polishing += Refining(count).cost(shape) + 3 * eigh_cost(resolved, resolved)
    return rotation < polishing + 3 * lanczos_plan(exact, max(count - resolved, 1))[0]
