"""Labels and shares as they are shown to people."""

from collections.abc import Sequence

LONGEST_LABEL = 40
MOST_LISTED = 30
FEW = 5


def one_line(label: str, longest: int = LONGEST_LABEL) -> str:
    """A control character is spelled out, so that it cannot act on a terminal."""
    text = label if label.isprintable() else "".join(map(_spelled, label))
    end = longest // 3  # Long names often differ only there.
    return text if len(text) <= longest else f"{text[: longest - end - 3]}...{text[-end:]}"


def _spelled(character: str) -> str:
    is_space = character.isspace() and character >= "\xa0"
    return character if character.isprintable() else " " if is_space else repr(character)[1:-1]


def percent(share: float) -> str:
    if 0.9995 <= share < 0.99995:
        return f"{share:.2%}"
    return f"{share:.1%}" if share >= 0.001 or share == 0 else f"{100 * share:.1g}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[object], total: int | None = None) -> str:
    """``total`` is how many there are, if these are only the first."""
    shown = [one_line(str(item)) for item in items[:MOST_LISTED]]
    more = (total or len(items)) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def first_few(items: list[str]) -> list[str]:
    return items[:FEW] + ["..."] * (len(items) > FEW)
