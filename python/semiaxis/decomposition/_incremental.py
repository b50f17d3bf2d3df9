"""Exact PCA of a stream of batches."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from .. import _progress
from .._backend import Weights
from .._errors import ParameterError
from .._inputs import (
    Data,
    MatrixLike,
    NamedColumns,
    as_data,
    as_flag,
    as_integer,
    as_weights,
    column_names,
    feature_count,
    is_batches,
    require_same_names,
)
from .._precision import Array
from ..linalg._stream import Stream
from ..linalg._stream_spectrum import bears_scaling, spectrum_of
from ._batch_reader import BatchReader
from ._centred import Centred, Whiten, as_whitening
from ._choosing import cut_by_rule
from ._feeding import Feeder
from ._fitted import attributes
from ._protocol import UNCHANGED, Routing
from ._rank import Components, Rule, all_components, count_or_share, rule_of
from ._transformer import PER_COMPONENT

SOLVED = frozenset(
    (*PER_COMPONENT, "mean_", "var_", "scale_", "noise_variance_", "n_components_", "solver_")
) | {"n_iter_", "error_bound_", "_exact"}


class _Pending(NamedTuple):
    """The parameters as they were at the last batch."""

    keep: int | float
    rule: Rule | None
    center: bool
    scale: bool


def _solution(stream: Stream, wanted: _Pending) -> dict[str, Any]:
    scatter, precision = stream.scatter, stream.precision
    spectrum = spectrum_of(stream, wanted.keep, wanted.center, wanted.scale)
    if wanted.rule:
        spectrum = cut_by_rule(spectrum, wanted.rule, precision, wanted.center, stream.repeated)
    fitted = attributes(spectrum, precision, wanted.center)
    fitted["mean_"] = fitted["mean_"].copy()  # An edit to it must not reach the stream.
    with np.errstate(over="ignore", under="ignore"):
        fitted["var_"] = np.square(scatter.deviations(scatter.weight)).astype(precision.dtype)
        fitted["error_bound_"] = float(np.square(stream.cut / spectrum.data.divisor**0.5))
    return fitted


class IncrementalPCA(Centred):
    """PCA of data that arrives in batches. The result is that of `PCA` on all the rows at once.

    Batches may have any number of rows, and may be sparse or weighted. The model is solved when it
    is next used, not after every batch. Its running state takes a few ``min(n, d) x d`` matrices.

    Parameters
    ----------
    n_components, whiten, center, scale
        As for `PCA`. They may change between batches. A count may exceed the rows so far.
    max_rank : int or None
        Hold only a sketch of this rank, for data too wide for the exact state. The result is then
        an approximation. ``n_components`` must be a count no higher, or None, and ``scale`` False.
    verbose : bool
        Show a progress bar in `fit` and `transform`. It needs tqdm.
    copy, batch_size
        They have no effect: the input is never changed, and the result does not depend on batches.

    Attributes
    ----------
    n_samples_seen_ : int or float
        The number of rows so far; with weights, their sum.
    var_ : ndarray of shape (n_features_in_,)
        The variance (ddof=0) of each feature.
    error_bound_ : float
        No true variance is above its ``explained_variance_``, or more than this below it. It is 0
        unless ``max_rank`` has cut something off.
    batch_size_ : int
        As scikit-learn would choose it.

    The other attributes are those of `PCA`, but for ``n_samples_``.

    Examples
    --------
    >>> model = IncrementalPCA(1)
    >>> for row in [0, 0], [2, 1], [4, 2]:
    ...     model = model.partial_fit([row])
    >>> model.n_samples_seen_, model.explained_variance_.round(12)
    (3, array([5.]))
    """

    _KIND = "IncrementalPCA"

    max_rank: int | None = None  # Format 1 has none.

    n_samples_seen_: float
    error_bound_: float
    var_: Array
    batch_size_: int

    def __init__(
        self,
        n_components: Components = None,
        *,
        whiten: Whiten = False,
        copy: bool = True,
        batch_size: int | None = None,
        center: bool = True,
        scale: bool = False,
        max_rank: int | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.n_components = n_components
        self.whiten = whiten
        self.copy = copy
        self.batch_size = batch_size
        self.center = center
        self.scale = scale
        self.max_rank = max_rank
        self.verbose = verbose

    def _sketch_rank(self) -> int | None:
        return None if self.max_rank is None else as_integer(self.max_rank, "max_rank", 1)

    def _feeder(self) -> Feeder:
        return Feeder(self._sketch_rank(), as_flag(self.scale, "scale"))

    def _wanted(self, rows: int, repeated: int, features: int) -> _Pending:
        as_whitening(self.whiten)
        as_flag(self.copy, "copy")
        if self.batch_size is not None:
            as_integer(self.batch_size, "batch_size", 1)
        everything = all_components(rows, repeated, features)
        keep = count_or_share(self.n_components, everything, features, f" (n_features={features})")
        center, scale = as_flag(self.center, "center"), as_flag(self.scale, "scale")
        if (rank := self._sketch_rank()) is not None:
            if scale or isinstance(keep, float) or rule_of(self.n_components):
                raise ParameterError(
                    "a sketch cannot be scaled afterwards, and lacks the smaller variances: "
                    "with max_rank, scale must be False and n_components a count or None"
                )
            if self.n_components is not None:
                as_integer(keep, "n_components", 0, rank, " (max_rank)")
            keep = min(keep, rank)
        return _Pending(keep, rule_of(self.n_components), center, scale)

    def _unsolved(self, stream: Stream) -> dict[str, Any]:
        features = len(stream.scatter.mean)
        if stream.cut and self.max_rank is None:
            raise ParameterError("some rows are held only as a sketch, so max_rank must be set")
        wanted = self._wanted(stream.rows, stream.repeated, features)
        if wanted.scale and not bears_scaling(stream, wanted.center):
            raise ParameterError(
                "the float32 rows so far were summed for scale=False, and too coarsely to be "
                "scaled now; use scale=True from the first batch"
            )
        return {
            "_stream": stream,
            "_pending": wanted,
            "n_samples_seen_": stream.scatter.weight,
            "n_features_in_": features,
            "batch_size_": int(self.batch_size or 5 * features),
        }

    def _check_parameters(self, features: int) -> None:
        """So that a bad one is refused before the work."""
        self._wanted(features, features, features)

    def _solved(self, stream: Stream | None) -> dict[str, Any]:
        if stream is None:
            raise ValueError("there are no samples, or all their weights are zero")
        state = self._unsolved(stream)
        with _progress.shown(None):
            return state | _solution(stream, state["_pending"])

    def _solve(self, data: Data, weights: Weights | None) -> tuple[dict[str, Any], str | None]:
        self._check_parameters(feature_count(data))
        return self._solved(self._feeder().fed(None, data, weights)), None

    def fit(
        self,
        X: MatrixLike | Iterable[MatrixLike],
        y: object = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Find the components of a matrix, or of any iterable of batches, in one pass.

        ``sample_weight`` has an entry for each row of all the batches. ``y`` is ignored. If the fit
        fails or is interrupted, the model stays as it was.
        """
        if not is_batches(X):
            return super().fit(cast(MatrixLike, X), y, sample_weight)
        reader = BatchReader(sample_weight, self._check_parameters)
        with self._progress("fit"):
            stream = reader.read(X, self._feeder())
        return self._adopt(self._solved(stream), reader.names)

    def fit_transform(
        self, X: MatrixLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Any:
        """Calls `fit` and `transform`, as scikit-learn's does, in case a subclass has its own."""
        if is_batches(X):
            raise TypeError("fit_transform takes one matrix; fit the batches, then transform each")
        options = {} if sample_weight is None else {"sample_weight": sample_weight}
        return self.fit(X, y, **options).transform(X)

    def partial_fit(
        self,
        X: MatrixLike,
        y: object = None,
        check_input: bool = True,
        *,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Add a batch. One that is refused leaves the model as it was.

        ``y`` and ``check_input`` are ignored.
        """
        stream, names = vars(self).get("_stream"), vars(self).get("feature_names_in_")
        if stream is None:
            self._require_own_history()
            data, names = as_data(X, least_rows=0), column_names(X)
        else:
            data = self._matching(X, len(stream.scatter.mean), least_rows=0)
        weights = None
        if sample_weight is not None:
            weights = as_weights(sample_weight, data.shape[0], "sample_weight")
        with NamedColumns(X):
            longer = self._feeder().fed(stream, data, weights)
        return self if longer is None or longer is stream else self._continue(longer, names)

    def merge(self, other: IncrementalPCA) -> Self:
        """Add all the rows that ``other`` has seen, and leave it unchanged."""
        if not isinstance(other, IncrementalPCA):
            raise TypeError(f"only an IncrementalPCA can be merged; got {type(other).__name__}")
        self._require_own_history()
        other._require_own_history()
        ours, theirs = vars(self).get("_stream"), vars(other).get("_stream")
        names, their_names = (vars(model).get("feature_names_in_") for model in (self, other))
        if theirs is None:
            return self
        if ours is None:
            return self._continue(theirs, their_names)
        if names is not None and their_names is not None:
            require_same_names(names, their_names)
        if other.n_features_in_ != self.n_features_in_:
            raise ValueError(
                f"the other model has {other.n_features_in_} features, "
                f"but this one has {self.n_features_in_}"
            )
        whole = ours.merged(theirs, self._sketch_rank())
        return self._continue(whole, their_names if names is None else names)

    def _require_own_history(self) -> None:
        if "components_" in vars(self) and "_stream" not in vars(self):
            raise ValueError("a model whose attributes were set by hand has no rows to add to")

    def _continue(self, stream: Stream, names: Array | None) -> Self:
        state = {name: value for name, value in vars(self).items() if name not in SOLVED}
        if names is not None:
            state["feature_names_in_"] = names
        self.__dict__ = state | self._unsolved(stream)
        return self

    def _fitted_components(self) -> Array:
        getattr(self, "_exact", None)  # Solves, even if the components were set by hand since.
        return super()._fitted_components()

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *(SOLVED if "_pending" in vars(self) else ())})

    if not TYPE_CHECKING:  # It would hide misspelt attributes from a type checker.

        def __getattr__(self, name: str) -> Any:
            state = vars(self)
            if name in SOLVED and "_pending" in state:
                # An attribute that was set since the last batch stays.
                state.update(_solution(state["_stream"], state["_pending"]) | state)
                return state[name]
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def set_partial_fit_request(self, *, sample_weight: Routing = UNCHANGED) -> Self:
        """As `set_fit_request`, for `partial_fit`."""
        return self._request_weights("partial_fit", sample_weight)
