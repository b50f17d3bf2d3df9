"""Which character separates the cells of a text file, and splitting text by it."""

import collections
import csv
import io
import re
from collections.abc import Iterator

from ._numbers import written
from ._shape import sample_of

DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
LONGEST_CELL = 1 << 30
_LONE_DECIMAL = re.compile(r"([-+]?\d+(,\d+)?)?")


def split(text: str, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(LONGEST_CELL)
    lines = io.StringIO(text, newline=None)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def delimiter_of(text: str) -> str:
    """The one that leaves the most digits in cells that are numbers, in rows of one width."""
    if declared := re.match(r'"?sep=(.)"?\s*\n', text):
        return declared[1]
    lines = re.split("[\r\n]+", text)
    if "," not in lines[0] and "," in text and all(map(_LONE_DECIMAL.fullmatch, lines[1:])):
        raise ValueError(
            "it could be one column with decimal commas, or two of whole numbers; say which "
            "with --delimiter ';' or --delimiter ,"
        )
    sample = sample_of(lines, len(lines[len(lines) // 2]) // 2)

    def digits_read(delimiter: str) -> int:
        widths: collections.Counter[int] = collections.Counter()
        for line in (line for line in sample if delimiter in line):
            cells = next(split(line.strip(" "), delimiter), [])
            numbers = {x: parts for x in cells if (parts := written(x)) and parts.marks()}
            words = "".join(x for x in cells if x not in numbers)
            # Spaces are common inside cells, so they count only if nothing else is left.
            is_split = len(cells) > 1 and (delimiter != " " or not re.search("[,;\t|]", words))
            if is_split and (delimiter != " " or len(numbers) > 1):
                widths[len(cells)] += sum(
                    map(str.isdigit, "".join(x for x in cells if x in numbers))
                )
        return max(widths.values(), default=0)

    scores = {delimiter: digits_read(delimiter) for delimiter in DELIMITERS}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","
