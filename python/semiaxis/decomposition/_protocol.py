"""scikit-learn's estimator protocol. It is imported only by the methods that it alone calls."""

import copy
import functools
import inspect
from collections.abc import Mapping
from typing import Any, Self

from .._errors import ParameterError

type Routing = bool | str | None
UNCHANGED = "$UNCHANGED$"  # The value of scikit-learn's marker.


def parameter_defaults(estimator: object) -> dict[str, Any]:
    """Read from the constructor, so that a subclass can add its own. It also takes a class."""
    return _defaults_of(estimator if isinstance(estimator, type) else type(estimator))


@functools.lru_cache(maxsize=64)
def _defaults_of(kind: type) -> dict[str, Any]:
    parameters = inspect.signature(kind).parameters.values()
    return {
        p.name: p.default for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }


class Estimator:
    _sklearn_output_config: Mapping[str, str] = {}  # Meta-estimators read it by this name.
    _weight_requests: dict[str, Routing]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, by name."""
        parameters = {name: getattr(self, name) for name in sorted(parameter_defaults(self))}
        for name, value in list(parameters.items()) if deep else ():
            if hasattr(value, "get_params") and not isinstance(value, type):
                parameters |= {f"{name}__{key}": inner for key, inner in value.get_params().items()}
        return parameters

    def set_params(self, **parameters: Any) -> Self:
        """Change the constructor's arguments. They are checked by the next fit."""
        known = parameter_defaults(self)
        for key in parameters:
            if key.partition("__")[0] not in known:
                raise ParameterError(
                    f"Invalid parameter {key!r} for {type(self).__name__}; "
                    f"it has {', '.join(sorted(known))}"
                )
        for key in sorted(parameters, key=lambda key: "__" in key):
            name, _, inner = key.partition("__")
            if inner:
                getattr(self, name).set_params(**{inner: parameters[key]})
            else:
                setattr(self, name, parameters[key])
        return self

    def __repr__(self) -> str:
        defaults = parameter_defaults(self)
        shown = {name: repr(value) for name, value in self.get_params(deep=False).items()}
        changed = (f"{name}={text}" for name, text in shown.items() if text != repr(defaults[name]))
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_clone__(self) -> Self:
        from sklearn.base import clone

        parameters = self.get_params(deep=False)
        fresh = type(self)(**{name: clone(value, safe=False) for name, value in parameters.items()})
        for setting in ("_sklearn_output_config", "_weight_requests"):
            if setting in vars(self):
                setattr(fresh, setting, copy.copy(vars(self)[setting]))
        return fresh

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=["float64", "float32"]),
            input_tags=InputTags(sparse=True),
        )

    def get_metadata_routing(self) -> Any:
        """Which methods want ``sample_weight`` from a meta-estimator."""
        from sklearn.utils.metadata_routing import MetadataRequest

        routing, requests = MetadataRequest(owner=self), vars(self).get("_weight_requests", {})
        for method in ("fit", "partial_fit", "score"):
            if hasattr(self, method):
                getattr(routing, method).add_request(
                    param="sample_weight", alias=requests.get(method)
                )
        return routing

    def set_fit_request(self, *, sample_weight: Routing = UNCHANGED) -> Self:
        """Whether metadata routing should pass weights to ``fit``, or by what name."""
        return self._request_weights("fit", sample_weight)

    def _request_weights(self, method: str, request: Routing) -> Self:
        from sklearn import get_config

        if not get_config()["enable_metadata_routing"]:
            raise RuntimeError(
                f"set_{method}_request needs sklearn.set_config(enable_metadata_routing=True)"
            )
        if request != UNCHANGED:
            getattr(self.get_metadata_routing(), method).add_request(  # Checks it.
                param="sample_weight", alias=request
            )
            self._weight_requests = vars(self).get("_weight_requests", {}) | {method: request}
        return self
