"""Applying a rule for the count: to a whole spectrum, or to data with as little work as will do."""

import functools
from collections.abc import Callable
from typing import NamedTuple

from .._backend import require_memory
from .._inputs import Source, repeated_rows
from .._precision import Precision, precision_of
from ..linalg._gram_route import gram_matrix, gram_route
from ..linalg._request import Request, Spectrum
from ..linalg._scree import Scree
from ..linalg._spectrum import leading_spectrum
from ._fitted import Axes, attributes
from ._rank import Rule
from ._rules import by_elbow, by_parallel_analysis, by_threshold, most_likely_count

type Counter = Callable[[Scree], int]

# A Gram matrix gives values above this share of the largest to more digits than a rule needs.
CLEAR_SQUARE = 1e-10


def counter_of(rule: Rule, precision: Precision, noise: float | None = None) -> Counter:
    if rule == "parallel":
        return functools.partial(by_parallel_analysis, precision=precision)
    return by_elbow if rule == "elbow" else functools.partial(by_threshold, noise=noise)


def _rank(whole: Spectrum, precision: Precision, center: bool) -> int:
    """How many values are more than rounding error."""
    fitted = attributes(whole, precision, center)
    exact = fitted["_exact"]
    axes = Axes(fitted["components_"], fitted["mean_"], exact.scale, exact.spreads, exact)
    return int(axes.resolved().sum())


def _count_in(
    whole: Spectrum, scree: Scree, counter: Counter, precision: Precision, center: bool
) -> int:
    rank = _rank(whole, precision, center)
    return rank and min(counter(scree), rank)


def cut_by_rule(
    whole: Spectrum, rule: Rule, precision: Precision, center: bool, rows: int
) -> Spectrum:
    squares, features = whole.pairs.values, len(whole.data.deviations)
    if rule != "mle":
        scree = Scree.of(squares, whole.data, center)
        return whole.resized(
            _count_in(whole, scree, counter_of(rule, precision), precision, center)
        )
    # No count is as likely as that of an exact plane. Centring costs square data a dimension, which
    # is no sign of one.
    rank = _rank(whole, precision, center)
    if rank < features - (center and rows == features) or rank <= 1:
        return whole.resized(rank)
    samples = whole.data.scatter.effective_samples()
    return whole.resized(most_likely_count(squares, rank, samples, precision))


class Choice(NamedTuple):
    n_components: int
    scree: Scree
    spectrum: Callable[[], Spectrum]  # With so many components.


def choose(request: Request, counter: Counter) -> Choice:
    """Finds only the values, unless those that decide are too small for a Gram matrix."""
    X, center = request.X, request.center
    side = min(X.shape)
    if isinstance(X, Source) and side < X.features:
        return choose(request._replace(X=X.load()), counter)
    what = f"a rule for the count, which looks at all {side} singular values,"
    require_memory(3 * 8 * side**2, what, "give the count")
    formed = data, gram, _ = gram_matrix(request, None, request.is_wide, False)
    scree = Scree.from_gram(gram, data, center)
    squares = scree.squares
    if len(squares) and squares[len(squares) // 2] > CLEAR_SQUARE * squares[0]:
        count = counter(scree)
        if squares[min(count, len(squares) - 1)] > CLEAR_SQUARE * squares[0]:
            counted = request._replace(keep=count)
            if request.solver in ("auto", "full", "covariance_eigh"):
                return Choice(count, scree, lambda: gram_route(counted, data, formed))
            return Choice(count, scree, lambda: leading_spectrum(counted))
    whole = gram_route(request._replace(keep=side), data, formed)
    scree = Scree.of(whole.pairs.values, whole.data, center)
    count = _count_in(whole, scree, counter, precision_of(X), center)
    return Choice(count, scree, lambda: whole.resized(count))


def ruled_spectrum(request: Request, rule: Rule) -> Spectrum:
    (rows, features), precision = request.X.shape, precision_of(request.X)
    if rule != "mle":
        return choose(request, counter_of(rule, precision)).spectrum()
    repeated = repeated_rows(rows, request.weights)
    if repeated < features:
        raise ValueError(
            "n_components='mle' is only supported if n_samples >= n_features; "
            f"got {repeated} samples of {features} features"
        )
    whole = leading_spectrum(request._replace(keep=min(rows, features))).resized(features)
    return cut_by_rule(whole, rule, precision, request.center, repeated)
