"""Reading ``n_components``."""

import numbers
from typing import Literal, cast, get_args

from .._errors import ParameterError
from .._inputs import as_integer

type Rule = Literal["auto", "elbow", "parallel", "mle"]
RULES = get_args(Rule.__value__)
type Components = int | float | Rule | None

# Integer weights stand for more rows than there are. Each adds a null direction, up to this size.
MOST_PADDED_ELEMENTS = 1 << 20


def all_components(rows: int, repeated: int, features: int) -> int:
    """What None keeps: as many as the rows would give if weights were repeats."""
    return min(repeated, features, max(rows, MOST_PADDED_ELEMENTS // features))


def count_or_share(
    n_components: object, everything: int, most: int, why: str, name: str = "n_components"
) -> int | float:
    """A rule needs ``everything`` to choose from. ``why`` explains the limit ``most``."""
    if type(n_components) is int or isinstance(n_components, numbers.Integral):
        return as_integer(n_components, name, 0, most, why)
    if n_components is None or rule_of(n_components):
        return everything
    if not isinstance(n_components, numbers.Real):
        raise ParameterError(
            f"{name} must be an integer, a fraction, None or one of "
            f"{', '.join(map(repr, RULES))}; got {n_components!r}"
        )
    if not 0 < float(n_components) < 1:
        raise ParameterError(
            f"{name} as a float is a share of the variance, and must be strictly between "
            f"0 and 1; got {n_components}. For a count, pass an integer"
        )
    return float(n_components)


def rule_of(n_components: object) -> Rule | None:
    is_rule = isinstance(n_components, str) and n_components in RULES
    return cast(Rule, n_components) if is_rule else None
