"""What the three estimators share: the way from input to a fit or to scores, and back."""

import contextlib
import copy
import functools
from collections.abc import Callable
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from .. import _progress
from .._backend import Weights
from .._errors import ConvergenceError, ParameterError, not_fitted_error
from .._inputs import (
    Data,
    MatrixLike,
    NamedColumns,
    Source,
    Store,
    Stored,
    Work,
    as_array,
    as_choice,
    as_data,
    as_integer,
    as_weights,
    column_names,
    dask_collection,
    feature_count,
    feature_labels,
    is_batches,
    require_same_names,
)
from .._precision import DOUBLE, Array, precision_of
from ..linalg._iteration import count_for_share
from . import _state
from ._names import check_names, input_names, numbered
from ._output import CONTAINERS, as_frame, configured_container, require_writable
from ._protocol import Estimator, parameter_defaults
from ._rank import count_or_share

PER_COMPONENT = (
    "components_",
    "explained_variance_",
    "explained_variance_ratio_",
    "singular_values_",
)


def sample_weights(sample_weight: ArrayLike, samples: int) -> Weights:
    weights = as_weights(sample_weight, samples, "sample_weight")
    if weights.total == 0:
        raise ValueError("sample_weight must not be all zeros")
    return weights


def _on_block(model: Transformer, method: str, block: Stored, _: Array | None) -> Array:
    result: Array = getattr(model, method)(block)
    return result


class Transformer(Estimator):
    _KIND: ClassVar[str]  # Its name in a file.
    _LEAST_ROWS: ClassVar[int] = 1

    verbose: bool | int = False  # Format 1 has none.

    n_components: Any
    components_: Array
    explained_variance_: Array
    explained_variance_ratio_: Array
    singular_values_: Array
    n_components_: int
    n_features_in_: int
    feature_names_in_: Array
    solver_: str
    n_iter_: int

    def _solve(self, data: Data, weights: Weights | None) -> tuple[dict[str, Any], str | None]:
        """The fitted attributes, and why they miss the tolerance if they do."""
        raise NotImplementedError

    def _forward(self, data: Stored) -> Array:
        raise NotImplementedError

    def _backward(self, scores: Array) -> Array:
        raise NotImplementedError

    def _keeps_features(self) -> bool:
        """Whether the output has a column for each feature, and not for each component."""
        return False

    def _takes_missing(self) -> bool:
        return False

    def fit(self, X: MatrixLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Find the components of ``X``, which has samples in rows. ``y`` is ignored.

        Integer weights act as repeated rows; `covariance` gives the rule for others. If the fit
        fails or is interrupted, the model stays as it was.
        """
        self._fit(X, sample_weight)
        return self

    def _progress(self, action: str) -> contextlib.AbstractContextManager[None]:
        verbose = self.verbose
        is_shown = (
            verbose if isinstance(verbose, bool | np.bool_) else as_integer(verbose, "verbose", 0)
        )
        return _progress.shown(f"{type(self).__name__}.{action}" if is_shown else None)

    def _fit(self, X: MatrixLike, sample_weight: ArrayLike | None) -> Data:
        try:
            data = as_data(X, least_rows=self._LEAST_ROWS, missing=self._takes_missing())
        except (TypeError, ValueError) as error:
            if is_batches(X):
                error.add_note("For an iterable of batches, use IncrementalPCA.")
            raise
        names = None if data is X else column_names(X)
        weights = None if sample_weight is None else sample_weights(sample_weight, data.shape[0])
        with NamedColumns(X):
            if self.verbose is False:  # A small fit would notice the context manager.
                fitted, failure = self._solve(data, weights)
            else:
                with self._progress("fit"):
                    fitted, failure = self._solve(data, weights)
        if failure is not None:
            raise ConvergenceError(failure, self._twin()._adopt(fitted, names))
        self._adopt(fitted, names)
        return data

    def _adopt(self, fitted: dict[str, Any], names: Array | None) -> Self:
        """In one step, so that an interrupt cannot leave half a model."""
        state = self.__dict__
        if names is not None:
            state.update(fitted, feature_names_in_=names)
        elif "feature_names_in_" in state:
            self.__dict__ = {x: state[x] for x in state if x != "feature_names_in_"} | fitted
        else:
            state.update(fitted)
        return self

    def _twin(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__ = dict(vars(self))
        return twin

    def fit_transform(
        self, X: MatrixLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Any:
        """The same as ``fit(X).transform(X)``."""
        return self._scores(self._fit(X, sample_weight), X)

    def transform(self, X: MatrixLike, *, out: Any = None) -> Any:
        """The scores of the rows of ``X``: an array, unless `set_output` asks for a frame.

        For Dask input they are a lazy Dask array. ``out`` is an array or a store, of floats and of
        the scores' shape, that they are written to a block at a time. It is then returned.
        """
        data = self._checked(X)
        if out is None:
            return self._scores(data, X)
        columns = self._score_columns()
        require_writable(out, (data.shape[0], *columns), X)
        source = data if isinstance(data, Source) else Store(data, "X")
        return self._apply("_forward", source, X, columns, out)

    def _score_columns(self) -> tuple[int]:
        return (self._fitted_components().shape[self._keeps_features()],)

    def _scores(self, data: Data, X: MatrixLike) -> Any:
        return self._output("_forward", data, X, self._score_columns(), self.get_feature_names_out)

    def _output(
        self,
        method: str,
        data: Data,
        X: MatrixLike,
        columns: tuple[int],
        names: Callable[[], Array],
    ) -> Any:
        """As `_apply`, in the container that `set_output` chose."""
        container = self._container()
        if isinstance(data, Source) and data.is_lazy and container == "pandas":
            return data.lazily(*self._block_work(method, data, columns), names())
        result = self._apply(method, data, X, columns)
        return result if container == "default" else as_frame(result, names(), X, container)

    def _container(self) -> str:
        own = self._sklearn_output_config
        return own["transform"] if own else configured_container()

    def _apply(
        self, method: str, data: Data, X: object, columns: tuple[int, ...], out: Any = None
    ) -> Any:
        """``method`` makes an array of so many ``columns`` from a matrix."""
        with NamedColumns(X):
            if not isinstance(data, Source):
                return getattr(self, method)(data)
            work, empty = self._block_work(method, data, columns)
            if out is None and data.is_lazy:
                return data.lazily(work, empty, None)
            with self._progress("transform"):
                if out is None:
                    return data.collect(work, empty)
                data.write(work, out)
                return out

    def _block_work(
        self, method: str, data: Source, columns: tuple[int, ...]
    ) -> tuple[Work[Array], Array]:
        """With a result of no rows."""
        work = functools.partial(_on_block, self._snapshot(), method)
        return work, np.empty((0, *columns), self._result_dtype(data))

    def _result_dtype(self, data: Data) -> np.dtype[Any]:
        """float32 only if the model and the data both are."""
        is_single = precision_of(self._fitted_components()).single
        return precision_of(data if is_single else DOUBLE).dtype

    def _snapshot(self) -> Self:
        """For a lazy result, which must not follow a later fit or edit. It has no running state."""
        twin = self._twin()
        twin.__dict__ = {
            name: value.copy(order="K") if isinstance(value, np.ndarray) else value
            for name, value in vars(self).items()
            if name not in ("_stream", "_pending")
        }
        return twin

    def _checked(self, X: MatrixLike, missing: bool = False) -> Data:
        features = self._fitted_components().shape[1]
        return self._matching(X, features, missing=missing or self._takes_missing())

    def _matching(
        self, X: MatrixLike, features: int, least_rows: int = 1, missing: bool = False
    ) -> Data:
        """``X``, checked against the columns of the fit."""
        given = None if type(X) is np.ndarray else column_names(X)
        check_names(vars(self).get("feature_names_in_"), given, type(self).__name__)
        data = as_data(X, least_rows=least_rows, missing=missing)
        if feature_count(data) != features:
            raise ValueError(
                f"X has {feature_count(data)} features, but {type(self).__name__} is expecting "
                f"{features} features as input"
            )
        return data

    def inverse_transform(self, X: ArrayLike) -> Any:
        """The points, in the space of the data, that have the scores ``X``. Lazy, if those are."""
        is_lazy = dask_collection(X) is not None and np.ndim(X) == 2
        scores = as_data(X) if is_lazy else as_array(X, "X")
        shape = ("n", scores.features) if isinstance(scores, Source) else scores.shape
        if len(shape) not in (1, 2) or shape[-1:] != self._score_columns():
            each = "features" if self._keeps_features() else "components"
            raise ValueError(
                f"X must have a column for each of the {self._score_columns()[0]} {each}; "
                f"got shape {shape}"
            )
        if (given := feature_labels(X)) is not None:
            own = self.get_feature_names_out()
            if set(given) == set(own):
                require_same_names(own, given, "of the scores")
        if isinstance(scores, np.ndarray) and scores.ndim == 1:
            return self._backward(scores[None])[0]
        return self._apply("_backward", scores, X, self._fitted_components().shape[1:])

    def _fitted_components(self) -> Array:
        try:
            return as_array(self.components_, "components_")
        except AttributeError:
            message = f"this {type(self).__name__} is not fitted yet; call fit first"
            raise not_fitted_error(message) from None

    def __sklearn_is_fitted__(self) -> bool:
        return "components_" in vars(self) or "n_features_in_" in vars(self)

    def set_output(
        self, *, transform: Literal["default", "pandas", "polars"] | None = None
    ) -> Self:
        """Choose what `transform` and `fit_transform` return. None leaves it as it is."""
        if transform is not None:
            self._sklearn_output_config = {
                "transform": as_choice(transform, "transform", CONTAINERS)
            }
        return self

    def _feature_names(self, claimed: ArrayLike | None = None) -> Array:
        features = self._fitted_components().shape[1]
        return input_names(vars(self).get("feature_names_in_"), claimed, features)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        """Names for the columns of the scores, such as "pca0". ZCA keeps those of the features."""
        count, names = len(self._fitted_components()), self._feature_names(input_features)
        return names if self._keeps_features() else numbered(type(self).__name__.lower(), count)

    def truncate(self, n_components: int | float) -> Self:
        """A new model with only the leading components, as a fit for so many would give.

        A fraction keeps the fewest that explain more than that share of the variance.
        """
        have = len(self._fitted_components())
        if n_components is None or isinstance(n_components, str):
            raise ParameterError(
                f"n_components must be a count or a fraction; got {n_components!r}"
            )
        count = count_or_share(n_components, have, have, ", the number that the model has")
        if isinstance(count, float):
            shares = self.explained_variance_ratio_
            count = count_for_share(shares, count)
            if count > have:
                raise ParameterError(
                    f"the model's {have} components explain only {shares.sum():.6g} of the "
                    f"variance, not {n_components}; fit it with more"
                )
        smaller = self._twin()
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                setattr(smaller, name, copy.copy(value[:count] if name in PER_COMPONENT else value))
        smaller.n_components = smaller.n_components_ = count
        return smaller

    def save(self, file: _state.File) -> None:
        """Write the fitted model to a path or a binary file, for `semiaxis.load`.

        The file is a versioned ``.npz`` with no pickle in it. A path is replaced atomically.
        """
        from ._storage import write  # Its imports are slow.

        self._fitted_components()
        # A subclass is saved as its base, with whatever it passed to that.
        base = next(kind for kind in type(self).__mro__ if "_KIND" in vars(kind))
        parameters = {name: getattr(self, name) for name in parameter_defaults(base)}
        write(file, self._KIND, parameters, _state.pack(vars(self)))

    def __getstate__(self) -> dict[str, Any]:
        if self.__sklearn_is_fitted__():
            self._fitted_components()  # Finishes a lazy solve.
        return _state.pack(vars(self))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(_state.unpack(state))
