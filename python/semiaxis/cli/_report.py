"""The report: one HTML page that needs no other file, and runs no script."""

import base64
from collections.abc import Iterable
from html import escape

from .._text import counted, one_line
from .._version import __version__
from ._figures import figures, sampled
from ._fitting import Fit
from ._outliers import CONFIDENCE, Outliers, find_outliers
from ._summary import facts, leading, named_loadings, remarks

SHOWN_ROWS, SHOWN_COLUMNS, SHOWN_LABELS = 60, 10, 4
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 54rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; overflow-wrap: anywhere }
h2 { font-size: 1.2rem; margin-top: 2.2rem; border-bottom: 1px solid #ddd }
img { width: 100%; height: auto }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .25rem 1.2rem }
dt, caption, footer, .hint { color: #595959 }
dd { margin: 0; overflow-wrap: anywhere }
.note { background: #fff6e0; border-left: 4px solid #e69f00; padding: .4rem .8rem }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: .6rem 0 }
caption { text-align: left; white-space: nowrap }
th, td { padding: .15rem .7rem; border-bottom: 1px solid #eee; text-align: right }
tr > th:first-child, .text { text-align: left }
.over { color: #b3400b; font-weight: 600 }
summary { cursor: pointer }
footer { margin-top: 2.5rem; font-size: .85rem }
@media print { section { break-inside: avoid } }
"""


def _tag(name: str, text: object, kind: str = "") -> str:
    attribute = f' class="{kind}"' if kind else ""
    return f"<{name}{attribute}>{escape(str(text))}</{name}>"


def _section(title: str, hint: str, *parts: str) -> str:
    heading = _tag("h2", title) + (_tag("p", hint, "hint") if hint else "")
    return f'<section id="{title.lower()}">{heading}{"".join(parts)}</section>\n'


def _image(svg: bytes, description: str) -> str:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    return f'<img alt="{description}" src="{source}">'


def _scrolling(table: str) -> str:
    return f'<div class="wide">{table}</div>'


def _row(cells: Iterable[str]) -> str:
    return f"<tr>{''.join(cells)}</tr>"


def _outlier_section(fit: Fit, found: Outliers | None) -> str:
    if found is None:
        return _section("Outliers", "There are too few rows to tell which are unusual.")
    columns = fit.dataset.columns
    names, labels = columns.named(columns.variables), columns.named(columns.labels[:SHOWN_LABELS])
    measures = ["T² / limit", "SPE / limit"][: 1 + found.has_residuals]
    head = [_tag("th", one_line(x), "text") for x in ("Row", *labels)]
    head += [*(_tag("th", x) for x in measures), _tag("th", "Mostly due to", "text")]
    body = [
        _row(
            [
                *(
                    _tag("td", one_line(x), "text")
                    for x in (str(each.row), *each.labels[:SHOWN_LABELS])
                ),
                *(
                    _tag("td", f"{x:.2f}", "over" * bool(x > 1))
                    for x in each.ratios[: len(measures)]
                ),
                _tag("td", one_line(names[each.cause]), "text"),
            ]
        )
        for each in found.worst
    ]
    expected = len(measures) * (1 - CONFIDENCE) * fit.account.used
    hint = (
        f"T² is a row's distance from the centre along {counted(found.components, 'component')}"
        + (", and SPE its distance from their plane. " if found.has_residuals else ". ")
        + f"Beyond a {CONFIDENCE:.0%} limit: {counted(found.flagged, 'row')}. By chance, Gaussian "
        f"data would have about {expected:,.1f}. These are the most unusual, by row of the file."
    )
    table = f"<table><thead>{_row(head)}</thead><tbody>{''.join(body)}</tbody></table>"
    return _section("Outliers", hint, _scrolling(table))


def page(fit: Fit, source: str) -> str:
    sample = sampled(fit)
    images, drawn = figures(fit, sample), sample.values.shape[0]
    variances, loadings = (
        _scrolling(leading(table, SHOWN_ROWS, SHOWN_COLUMNS)._repr_html_())
        if table.values.size
        else ""
        for table in (fit.model.summary(), named_loadings(fit, "direction"))
    )
    entries = "".join(_tag("dt", x) + _tag("dd", text) for x, text in facts(fit).items())
    rows = "a row" if drawn == fit.account.used else f"one of a random {drawn:,} rows"
    sections = [
        _section(
            "Summary", "", f"<dl>{entries}</dl>", *(_tag("p", x, "note") for x in remarks(fit))
        ),
        _section(
            "Scree",
            "How much of the variance each component explains.",
            _image(images["scree"], "Scree plot"),
            variances,
        ),
        _section(
            "Biplot",
            f"A point is {rows}, and an arrow shows the way in which a column grows."
            + " An ellipse holds about 95% of its group." * (fit.dataset.columns.color is not None),
            _image(images["biplot"], "Biplot"),
        ),
        _section(
            "Loadings",
            "Which columns each component follows.",
            _image(images["loadings"], "Loadings"),
            loadings and f"<details><summary>The directions</summary>{loadings}</details>",
        ),
        _outlier_section(fit, find_outliers(fit, sample.values)),
    ]
    title = f"Principal components of {source}"
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"{_tag('title', title)}\n<style>{STYLE}</style>\n</head>\n<body>\n{_tag('h1', title)}\n"
        f"{''.join(sections)}<footer>Made by semiaxis {__version__}.</footer>\n</body>\n</html>\n"
    )
