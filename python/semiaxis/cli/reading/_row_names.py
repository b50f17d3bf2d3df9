"""Labels that mark a row as a summary of others."""

import re

from ._dataset import Batch

_TOTALS = r"totals?|totale|totaal|sums?|summe|suma|somme|gesamt(ergebnis|summe)?"
_MEANS = r"means?|averages?|avg|mittelwert|moyenne|promedio"
_START, _END = r"(grand |overall |column |sub-?)?", r"( result| general)?( ?\(.*\))?\W*"

TOTAL = re.compile(rf"(?i){_START}({_TOTALS}|all){_END}")
MEAN = re.compile(rf"(?i){_START}({_MEANS}|media|all){_END}")
GROUP_TOTAL = re.compile(rf"(?i)(.*\W)?(sub)?({_TOTALS}|result|ergebnis)(\W.*)?")
GROUP_MEAN = re.compile(rf"(?i)(.*\W)?({_MEANS})(\W.*)?")

# These raise a doubt whatever their figures. "All" is pandas's margin.
SUSPECT = re.compile(rf"(?i:{_START}({_TOTALS}|mean|median|st(d|andard)?\.? ?dev\w*){_END})|All")
SUSPECT_AT_AN_END = re.compile(rf"{SUSPECT.pattern}|(?i:{_START}({_MEANS}){_END})")

# Samples have these names too.
MAX = re.compile(r"(?i)max")
CODE = re.compile(r"(?i)[a-z]\w?|range")
AMBIGUOUS = re.compile(rf"{CODE.pattern}|var|sem|count|\d+%")
EXTREME = re.compile(r"(?i)max|min")
OTHER = re.compile(
    r"(?i)(s\.? ?[de]|sem|(st|std|standard)\.? ?(dev|deviation|err|error)( of.*|\.[sp])?|std"
    r"|standardabweichung|écart[- ]type|%? ?(cv|rsd)|var(iance)?|range|iqr|q[13]|median"
    rf"|min(imum)?|max(imum)?|n|count|(25|50|75)%){_END}"
)

NEIGHBOURS = 200


def has_name(pattern: re.Pattern[str], batch: Batch, index: int) -> bool:
    return any(pattern.fullmatch(batch.label(j, index)) for j in range(len(batch.labels)))


def is_named(pattern: re.Pattern[str], batch: Batch, index: int) -> bool:
    """Unless other rows have that label too, as they would in a class such as "Average"."""
    near = range(max(index - NEIGHBOURS, 0), min(index + NEIGHBOURS, len(batch.rows)))
    return any(
        pattern.fullmatch(word := batch.label(j, index))
        and not any(batch.label(j, i) == word for i in near if i != index)
        for j in range(len(batch.labels))
    )


def is_statistic(batch: Batch, index: int) -> bool:
    return any(is_named(pattern, batch, index) for pattern in (TOTAL, MEAN, OTHER))
