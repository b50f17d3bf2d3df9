"""Writing each row's labels and scores."""

import functools
from collections.abc import Callable, Iterable
from typing import IO, Any

import numpy as np
import pyarrow
import pyarrow.compute as compute
import pyarrow.csv

from .._precision import Array
from ._rows import usable
from ._writers import Writer, writer_for
from .reading import Batch
from .reading._arrow import number_array, text_array


def _scored(model: Any, batch: Batch, names: list[str], width: int) -> Any:
    """A row that cannot be scored keeps its place, with empty cells."""
    is_used, values = usable(batch, getattr(model, "missing", None) == "em")
    scores: Array = np.zeros((len(is_used), width), order="F")
    if is_used.any():
        scores[is_used] = model.transform(values)
    columns = [compute.utf8_trim_whitespace(text_array(cells)) for cells in batch.labels]
    columns += [number_array(x, None if is_used.all() else is_used) for x in scores.T]
    return pyarrow.table(columns, names)


def _write(
    writer: Writer, model: Any, batches: Iterable[Batch], labels: list[str], file: IO[bytes]
) -> None:
    count, features = model.components_.shape
    is_zca = getattr(model, "whiten", False) == "zca"
    scores = [f"{'ZCA' if is_zca else 'PC'}{j + 1}" for j in range(features if is_zca else count)]
    if not labels and not scores:
        raise ValueError("no component was kept, so there are no scores to write; give -k a count")
    taken = set(scores)
    names = [f"{name} (input)" if name in taken else name for name in labels] + scores
    tables = (_scored(model, batch, names, len(scores)) for batch in batches)
    writer(tables, names, file)


def score_writer(path: str) -> Callable[[Any, Iterable[Batch], list[str], IO[bytes]], None]:
    """Refuses a format that cannot be written, before there are any scores."""
    return functools.partial(_write, writer_for(path))
