"""Where the table is among the first rows of a file: its width, its names and its first row."""

from collections.abc import Sequence
from typing import NamedTuple

from ._dataset import Wishes
from ._header import Top, header_index, is_units
from ._numbers import Spelling, is_blank
from ._shape import Row


class Layout(NamedTuple):
    width: int
    names: list[str] | None
    first_row: int
    labels: int = 0  # The leading columns that the file marks as such.


def find_layout(head: Sequence[Row], wishes: Wishes, spelling: Spelling) -> Layout:
    rows, header = [row for row in head if not all(map(is_blank, row[1]))], wishes.header
    if not rows:
        raise ValueError("it is empty")
    if header and header not in dict(rows):
        raise ValueError(f"--header {header} names a row that is blank, or not near the top")
    top, index = Top(rows, spelling, header or 0), None
    if header is None:
        index = header_index(top, wishes.known)
    elif header:
        index = [*dict(rows)].index(header)
    if index is None:
        return Layout(top.width, None, next(filter(top.is_data, rows), rows[0])[0])
    names = top.names(index)
    names[0] = names[0].removeprefix("# ")
    while len(names) > top.width and is_blank(names[-1]):
        names.pop()
    if top.has_label_names_under(index):
        labels = [*filter(None, top.texts(index + 1))]
        names[: len(labels)] = labels
        return Layout(len(names), names, rows[index + 1][0] + 1, len(labels))
    has_units = index + 1 < len(rows) and is_units(rows[index + 1][1])
    return Layout(len(names), names, rows[index + has_units][0] + 1)
