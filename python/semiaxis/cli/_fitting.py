"""Fitting a dataset: in memory if it is short, and as a stream if it is long."""

import argparse
import contextlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from .. import _tuning
from .._backend import config
from .._inputs import NonFiniteError, as_matrix, dense
from .._text import counted
from ..decomposition import PCA, IncrementalPCA
from ._rows import Account, usable
from ._spool import Spool
from .reading import Batch, Dataset

# Without -k, a table with more components than the first keeps the second.
MOST_BY_DEFAULT, FEWER_BY_DEFAULT = 1000, 50


def stacked(parts: list[Any]) -> Any:
    if all(isinstance(part, np.ndarray) for part in parts):
        return parts[0] if len(parts) == 1 else np.concatenate(parts)
    from scipy import sparse

    return sparse.vstack([*map(sparse.csr_array, parts)], "csr")


class Fit:
    """``model`` has no feature names, since it is given arrays. A ``spool`` gets streamed rows."""

    model: PCA | IncrementalPCA

    def __init__(self, dataset: Dataset, options: argparse.Namespace, spool: Spool | None) -> None:
        self.dataset, self.scale, self.fills_gaps = dataset, options.scale, options.missing == "em"
        self.account = Account(dataset, self.fills_gaps)
        self.features = len(dataset.columns.variables)
        self._held: list[Batch] | None = None
        self._stream: IncrementalPCA | None = None
        self._spool = spool if dataset.is_slow_to_read else None
        self._matrix = dataset.matrix
        if self._matrix is not None and not self.fills_gaps:
            self.account.rows = self.account.used = self._matrix.shape[0]
            with contextlib.suppress(NonFiniteError):
                self.model = self._chosen(options.components)
                return
            self.account.rows = self.account.used = 0
        self._read()
        self.model = self._chosen(options.components)

    def _read(self) -> None:
        held: list[Batch] = []
        room = max(_tuning.HELD_BYTES, _tuning.STREAM_BYTES_PER_SQUARE * self.features**2)
        for batch in self.account.kept_of(self.dataset.batches()):
            held.append(batch)
            if isinstance(batch.values, np.ndarray) and not self.fills_gaps:
                room -= batch.values.nbytes + sum(getattr(x, "nbytes", 0) for x in batch.labels)
            if room < 0 and self._spool:
                self._spool.add(held)
            while room < 0 and held:
                self._stream = self._stream or IncrementalPCA(scale=self.scale)
                with config(threads=1 if self.features < _tuning.LEAST_THREADED_FEATURES else None):
                    self._stream.partial_fit(usable(held.pop(0), False)[1])
        if held:
            self._held, self._matrix = held, stacked([usable(x, self.fills_gaps)[1] for x in held])

    def batches(self) -> Iterable[Batch]:
        if self._stream is not None and self._spool and self._spool.is_whole:
            return self._spool.batches()
        return self._held or self.dataset.batches()

    @property
    def most_components(self) -> int:
        return min(self.account.used, self.features)

    def _chosen(self, keep: Any) -> PCA | IncrementalPCA:
        account, most = self.account, self.most_components
        if account.used < 2:
            cause = f"it has {counted(account.rows, 'row')} of data"
            if account.rows > account.used:
                cause += (
                    f", of which {account.used} can be used. The empty cells are in "
                    f"{account.gaps_by_column()}; pick other --columns, or use --missing em"
                )
            raise ValueError(f"a fit needs at least 2 rows, and {cause}")
        if isinstance(keep, int) and keep > most:
            raise ValueError(
                f"-k {keep} is too many: {counted(account.used, 'row')} of "
                f"{counted(self.features, 'column')} have at most {counted(most, 'component')}"
            )
        if keep is None and most > MOST_BY_DEFAULT:
            keep = FEWER_BY_DEFAULT
            self.dataset.notes["count"] = f"Only {keep} components were kept; -k sets the count."
        return self._with_count(keep)

    def _with_count(self, keep: Any) -> PCA | IncrementalPCA:
        if self._stream is not None:
            return IncrementalPCA(keep, scale=self.scale).merge(self._stream)
        if self.fills_gaps:
            if empty := self.account.empty_columns():
                raise ValueError(f"column {empty[0]!r} has no values to estimate the others from")
            return PCA(keep, scale=self.scale, missing="em").fit(self._matrix)
        return PCA(keep, scale=self.scale).fit(self._matrix)

    def longer(self, count: int) -> PCA | IncrementalPCA:
        """A model with more components, for figures. With gaps, it is that of the filled table."""
        count = min(count, self.most_components)
        if count <= self.model.n_components_:
            return self.model
        if self.account.filled_cells:
            return PCA(count, scale=self.scale).fit(self.complete(self._matrix))
        return self._with_count(count)

    def complete(self, values: Any) -> Any:
        return self.model.impute(dense(as_matrix(values))) if self.account.filled_cells else values
