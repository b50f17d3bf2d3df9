"""Scores as a data frame, where ``set_output`` or scikit-learn's configuration asks for one."""

import sys
from typing import Any

from .._inputs import as_choice
from .._precision import Array

CONTAINERS = ("default", "pandas", "polars")


def configured_container() -> str:
    get_config = getattr(sys.modules.get("sklearn"), "get_config", None)
    return "default" if get_config is None else get_config().get("transform_output", "default")


def as_frame(scores: Array, names: Array, source: object, container: str) -> Any:
    """A pandas frame keeps the index of the ``source``."""
    if as_choice(container, "the output container", CONTAINERS) == "polars":
        import polars

        return polars.DataFrame(scores, schema=names.tolist(), orient="row")
    import pandas

    index = source.index if isinstance(source, pandas.DataFrame) else None
    return pandas.DataFrame(scores, index, names, copy=False)
