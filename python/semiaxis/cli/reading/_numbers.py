"""Numbers as people and spreadsheets write them."""

import contextlib
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from ..._precision import Array

type Cell = str | float
type Kind = Literal["empty", "number", "text"]

EMPTY = (
    *("", "NA", "N/A", "n/a", "na", "n.a.", "NaN", "nan", "-nan", "#N/A", "#NA", "<NA>", "NULL"),
    *("null", "None", "nil", "missing", "\\N", ".", "..", "-", "--", "\u2013", "\u2014", "?"),
    *("nan(ind)", "-nan(ind)", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"),  # C on Windows.
)
MARKS = (".", ",")
CURRENCIES = "$€£¥₹"

# A column with a unit of letters, and no more values than this, names groups such as doses.
MOST_LEVELS = 6
TELLING_CELLS = 1000

_FORM = re.compile(
    rf"(?P<sign>[-+(]?) ?(?P<before>[{CURRENCIES}]?) ?(?P<inner>[-(]?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,]|[' ](?=[0-9]))*)(?P<power>(?:[eE][-+]?|D[-+])[0-9]+)?"
    rf" ?(?P<after>[%{CURRENCIES}]|(?:°|[^\W\d_])[\w/°^]{{0,5}})?(?P<end>[-)]?)"
)
_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")  # Most cells are, and `_FORM` is slow.
_BOUND = re.compile(r"^\s*[<>≤≥~≈]=?")
_LOOKALIKES = str.maketrans("\u2212\u2019¹²³⁰⁴⁵⁶⁷⁸⁹", "-'" + "^" * 10)
_NEGATIVE_FORMS = {"": False, "+": False, "-": True, "()": True}


def _patterns(mark: str, other: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Without and with the other mark between the thousands."""

    def pattern(separators: str) -> re.Pattern[str]:
        whole = rf"[1-9]\d{{0,2}}([{separators}])\d{{3}}(?:\1\d{{3}})*"
        return re.compile(rf"(?:\d*|{whole})(?:[{mark}]\d*)?")

    return pattern("' "), pattern(f"{other}' ")


_DIGITS = {".": _patterns(".", ","), ",": _patterns(",", ".")}


class Written(NamedTuple):
    is_negative: bool
    digits: str
    power: str
    unit: str

    def marks(self) -> list[str]:
        """The decimal marks under which it is a number."""
        return [mark for mark in MARKS if _DIGITS[mark][True].fullmatch(self.digits)]

    def value(self, mark: str) -> float:
        plain = re.sub(f"[^0-9{mark}]", "", self.digits).replace(",", ".")
        value = float(plain + (self.power or "e-2" * (self.unit == "%")))
        value /= 100 if self.power and self.unit == "%" else 1
        return -value if self.is_negative else value


def written(text: str) -> Written | None:
    if _PLAIN.fullmatch(text):
        return Written(text[0] == "-", text.removeprefix("-"), "", "")
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_LOOKALIKES))
    form = _FORM.fullmatch(text.strip())
    if form is None or (signs := form["sign"] + form["inner"] + form["end"]) not in _NEGATIVE_FORMS:
        return None
    unit, power = form["before"] + (form["after"] or ""), (form["power"] or "").replace("D", "e")
    return Written(_NEGATIVE_FORMS[signs], form["digits"], power, unit)


class Spelling:
    """How one file writes its numbers and its empty cells."""

    def __init__(self, more_empty: Sequence[str] | None = None) -> None:
        self.more_empty = tuple(more_empty or ())
        self._empty = {word.strip().casefold() for word in (*EMPTY, *self.more_empty)}
        self.mark, self.has_thousands = ".", False

    def kind(self, cell: Cell, unit: str = "") -> Kind:
        """Under either decimal mark. A bound such as "<0.1" is meant as a number too."""
        if not isinstance(cell, str):
            return "number"
        if cell.strip().casefold() in self._empty:
            return "empty"
        if _PLAIN.fullmatch(cell):
            return "number"
        parts = written(_BOUND.sub("", cell))
        has_word = parts and parts.unit not in ("", unit, "%", *CURRENCIES)
        return "number" if parts and not has_word and parts.marks() else "text"

    def settle_mark(self, cells: Iterable[Cell], given: str | None, usual: str) -> None:
        """``usual`` goes with the delimiter. It decides only if no cell could be misread by it."""
        found = [x for cell in cells if isinstance(cell, str) and (x := written(cell))]
        clear = Counter(marks[0] for parts in found if len(marks := parts.marks()) == 1)
        self.mark = given or max(MARKS, key=lambda mark: (clear[mark], mark == usual))
        self.has_thousands = bool(given or clear)
        for parts in () if self.has_thousands else found:
            if self._other in parts.digits and parts.marks():
                raise ValueError(
                    f"{parts.digits} could be a decimal or have a thousands separator, and no "
                    "other cell tells which; give the decimal mark with --decimal . or --decimal ,"
                )

    @property
    def _other(self) -> str:
        return "," if self.mark == "." else "."

    def doubts_thousands(self, cells: Sequence[Cell]) -> bool:
        """Among fractions with no separators, a lone 1,234 is more likely a slip."""
        texts = [cell for cell in cells if isinstance(cell, str)]
        return any(self.mark in x for x in texts) and sum(self._other in x for x in texts) < 2

    def value(self, cell: Cell, unit: str, doubts_thousands: bool = False) -> float:
        """NaN if it is empty. Raises ValueError if it is not a number with that unit."""
        if not isinstance(cell, str):
            return cell
        if cell.strip().casefold() in self._empty:
            return math.nan
        parts = written(cell)
        pattern = _DIGITS[self.mark][self.has_thousands]
        if parts is None or not pattern.fullmatch(parts.digits):
            raise ValueError(cell)
        is_doubted = doubts_thousands and self._other in parts.digits and len(parts.marks()) > 1
        is_bare_zero = parts.digits == "0" and not parts.unit
        if is_doubted or not (parts.unit == unit or is_bare_zero):
            raise ValueError(cell)
        return parts.value(self.mark)

    def blank_sentinels(self, values: Array) -> None:
        """A number that stands for an empty cell does so however it is written."""
        for word in self.more_empty:
            with contextlib.suppress(ValueError):
                values[values == float(word.replace(self.mark, "."))] = math.nan

    def plain_values(self, cells: Sequence[Cell]) -> list[float] | None:
        """The same as `value` with no unit, and much quicker, if every cell is a plain number."""
        try:
            joined = "".join(cells)  # type: ignore[arg-type]
            if "_" in joined or (self.mark == "," and "." in joined) or self.more_empty:
                return None
            if self.mark == ",":
                cells = [str(cell).replace(",", ".") for cell in cells]
            return [*map(float, cells)]
        except TypeError, ValueError:
            return None

    def all_values(self, cells: Sequence[Cell]) -> list[float] | None:
        """For a column that had no say in the mark. None unless all are numbers or empty."""
        own, first = Spelling(self.more_empty), cells[:TELLING_CELLS]
        try:
            own.settle_mark(first, self.mark if self.has_thousands else None, self.mark)
            unit = unit_of(first)
            return own.plain_values(cells) or [own.value(cell, unit) for cell in cells]
        except ValueError:
            return None


def unit_of(cells: Sequence[Cell]) -> str:
    """That of most of the cells."""
    found = [x for cell in cells if isinstance(cell, str) and (x := written(cell))]
    for unit, count in Counter(parts.unit for parts in found).most_common(1):
        is_measure = unit in ("%", *CURRENCIES) or len(set(found)) > MOST_LEVELS
        if 2 * count > len(found) + sum(not isinstance(cell, str) for cell in cells) and is_measure:
            return unit
    return ""


def as_text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")


def is_blank(cell: Cell) -> bool:
    return isinstance(cell, str) and not cell.strip()
