"""A small labelled table of numbers."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._precision import Array
from ._text import one_line

MOST_ROWS_SHOWN = 60
MOST_COLUMNS_SHOWN = 12


def _shown(count: int, most: int) -> list[int | None]:
    """None stands for those left out."""
    return [*range(count)] if count <= most else [*range(most - 3), None, count - 2, count - 1]


def _number_format(column: Array) -> str:
    peak = float(np.abs(column).max(initial=0))
    return "z.4f" if peak == 0 or 1e-2 <= peak < 1e6 else "z.3e"


class Table:
    """Numbers with a label for each row and column. It prints, and shows in a notebook.

    ``table["PC1"]`` is a column, and ``table["height", "PC1"]`` an entry. A list picks several.
    Positions and slices work too, and NumPy's functions take it as an array.

    Attributes
    ----------
    values : ndarray of shape (len(index), len(columns))
    index, columns : tuple of str
    title : str

    Examples
    --------
    >>> Table(np.eye(2), ["height", "weight"], ["PC1", "PC2"], "Directions")
    Directions
               PC1     PC2
    height  1.0000  0.0000
    weight  0.0000  1.0000
    """

    def __init__(
        self, values: Array, index: Iterable[str], columns: Iterable[str], title: str
    ) -> None:
        self.values, self.title = values, title
        self.index, self.columns = tuple(index), tuple(columns)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Array]:
        return iter(self.values)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype) if copy else np.asarray(self.values, dtype)

    def __getitem__(self, key: Any) -> Any:
        def position(part: Any, labels: tuple[str, ...], kind: str) -> Any:
            if isinstance(part, list):
                return [position(each, labels, kind) for each in part]
            if not isinstance(part, str):
                return part
            if labels.count(part) != 1:
                raise KeyError(
                    f"{labels.count(part)} {kind} are named {part!r}, of {labels!r:.200}"
                )
            return labels.index(part)

        if isinstance(key[0] if isinstance(key, list) and key else key, str):
            key = slice(None), key
        if isinstance(key, tuple) and len(key) == 2:
            key = position(key[0], self.index, "rows"), position(key[1], self.columns, "columns")
            if all(isinstance(part, list) for part in key):
                key = np.ix_(*key)
        return self.values[key]

    def __contains__(self, label: object) -> bool:
        return label in self.columns

    def to_pandas(self) -> Any:
        """A data frame with the same labels."""
        import pandas

        return pandas.DataFrame(self.values, list(self.index), list(self.columns), copy=True)

    def _cells(self, label: Callable[[str], str]) -> list[list[str]]:
        """Column by column, with the labels first."""
        rows = _shown(len(self.index), MOST_ROWS_SHOWN)
        cells = [["", *("..." if i is None else label(self.index[i]) for i in rows)]]
        for j in _shown(len(self.columns), MOST_COLUMNS_SHOWN):
            if j is None:
                cells.append(["..."] * (len(rows) + 1))
                continue
            column = self.values[:, j]
            style = _number_format(column)
            numbers = ("..." if i is None else format(float(column[i]), style) for i in rows)
            cells.append([label(self.columns[j]), *numbers])
        return cells

    def _caption(self) -> str:
        is_cut = len(self.index) > MOST_ROWS_SHOWN or len(self.columns) > MOST_COLUMNS_SHOWN
        size = f" ({len(self.index)} x {len(self.columns)})"
        return self.title + (size if is_cut or not self.values.size else "")

    def __repr__(self) -> str:
        columns = [
            [(text.rjust if j else text.ljust)(max(map(len, cells))) for text in cells]
            for j, cells in enumerate(self._cells(one_line))
        ]
        lines = ("  ".join(row).rstrip() for row in zip(*columns, strict=True))
        return "\n".join([self._caption(), *lines])

    def _repr_html_(self) -> str:
        from html import escape

        def line(row: tuple[str, ...], tag: str) -> str:
            return f"<tr><th>{row[0]}</th>{''.join(f'<{tag}>{x}</{tag}>' for x in row[1:])}</tr>"

        head, *body = zip(*self._cells(escape), strict=True)
        # The classes keep a notebook from reading dollar signs as mathematics.
        return (
            f'<table class="dataframe tex2jax_ignore mathjax_ignore">'
            f"<caption>{escape(self._caption())}</caption><thead>{line(head, 'th')}</thead>"
            f"<tbody>{''.join(line(row, 'td') for row in body)}</tbody></table>"
        )
