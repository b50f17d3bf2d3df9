"""The command's options and its help."""

import argparse
import csv
import re
from collections.abc import Sequence
from typing import Any

from .._version import __version__

RULES = ("auto", "elbow", "parallel", "mle")  # Importing the estimators' would slow --help.
DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
FORMATS = "a CSV or TSV file (plain or gzip), xlsx, Parquet, .npy or Matrix Market; - is stdin"
SCORE_FORMATS = ".csv, .tsv, .csv.gz, .xlsx, .parquet or .npy; - is standard output"

EXAMPLES = """\
examples:
  semiaxis pca wine.csv --scale --color class --report wine.html
  semiaxis pca samples.xlsx -k 0.95 --scores scores.csv --save model.npz
  semiaxis transform model.npz new-samples.csv --scores new-scores.csv

exit status:
  0 for success, 1 for a file that cannot be read, fitted or written, 2 for a wrong option
"""


def _components(text: str) -> int | float | str:
    if text in RULES:
        return text
    if re.fullmatch(r"0*[1-9][0-9]*", text):
        return int(text)
    if re.fullmatch(r"[0-9]*\.?[0-9]+%?", text):
        share = float(text.replace("%", "e-2"))
        if 0 < share < 1:
            return share
    raise argparse.ArgumentTypeError(
        f"expected a count from 1, a fraction such as 0.95, or {', '.join(RULES)}; got {text!r}"
    )


def _names(text: str) -> list[str]:
    names = [name for row in csv.reader(text.splitlines(), skipinitialspace=True) for name in row]
    if not any(names):
        raise argparse.ArgumentTypeError("expected column names, separated by commas")
    return [name for name in names if name]


def _row_ranges(text: str) -> list[range]:
    if not re.fullmatch(r"(\d+(-\d+)?,)+", text.replace(" ", "") + ",", re.ASCII):
        raise argparse.ArgumentTypeError(f"expected rows such as 2,40-42; got {text!r}")
    ends = [[*map(int, part.split("-"))] for part in text.replace(" ", "").split(",")]
    return [range(min(pair), max(pair) + 1) for pair in ends]


def _header(text: str) -> int:
    if text != "none" and not re.fullmatch("[0-9]+", text):
        raise argparse.ArgumentTypeError(f"expected a row number, or none; got {text!r}")
    return 0 if text == "none" else int(text)


def _delimiter(text: str) -> str:
    character = DELIMITER_NAMES.get(text, text)
    if len(character) != 1 or not character.isascii() or character in '"\r\n':
        raise argparse.ArgumentTypeError(f"expected one character, tab or space; got {text!r}")
    return character


def _encoding(text: str) -> str:
    try:
        "".encode(text)
    except LookupError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a known text encoding") from None
    return text


def _add_reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("columns", "Give names, positions from 1, or ranges: 2-5.")
    listed: dict[str, Any] = {"type": _names, "action": "extend", "metavar": "A,B"}
    add.add_argument("--columns", **listed, help="the variables; by default every numeric column")
    add.add_argument("--labels", **listed, help="columns that describe the rows, even if numeric")
    add = parser.add_argument_group(
        "reading", "These are found from the file. Rows are numbered as in a spreadsheet."
    )
    add.add_argument("--header", type=_header, metavar="ROW", help="the row of names, or none")
    add.add_argument(
        "--skip-rows", type=_row_ranges, action="extend", metavar="ROWS", help="such as 2,40-42"
    )
    add.add_argument(
        "--keep-rows", action="store_true", help="take all others for data, even a Total or a #"
    )
    add.add_argument("--delimiter", type=_delimiter, metavar="CHAR", help="such as ';' or tab")
    add.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="'.' or ','")
    each: dict[str, Any] = listed | {"action": "append"}
    add.add_argument("--na", **each, help="more spellings of an empty cell, such as --na=-999")
    add.add_argument("--encoding", type=_encoding, metavar="NAME", help="such as cp1250")
    add.add_argument("--sheet", metavar="NAME", help="of a workbook: its name, or its position")


def _add_pca(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=FORMATS)
    add = parser.add_argument_group("the fit").add_argument
    add(
        "-k",
        "--components",
        type=_components,
        metavar="N",
        help="how many to keep: a count, a fraction of the variance such as 0.95, or one of the "
        "rules auto, elbow, parallel and mle, which keep those that stand out from noise "
        "(default: all, or 50 if there are over 1000)",
    )
    add("--scale", action="store_true", help="give each column unit variance, as mixed units need")
    add(
        "--missing",
        choices=("drop", "em"),
        default="drop",
        help="leave out rows that have an empty cell (the default), or fit around the gaps",
    )
    add = parser.add_argument_group("output").add_argument
    add("--scores", metavar="OUT", help=f"write each row's labels and scores: {SCORE_FORMATS}")
    add("--save", metavar="MODEL", help="write the model, for transform or semiaxis.load")
    add("--report", metavar="OUT.html", help="write a page with figures and outliers")
    add("--color", "--colour", metavar="COLUMN", help="a label that colours the report's biplot")
    add("--json", action="store_true", help="print one JSON object in place of the summary")
    _add_reading(parser)


def _add_transform(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="from pca --save, or a model's save method")
    parser.add_argument("file", metavar="FILE", help=FORMATS)
    parser.add_argument("--scores", metavar="OUT", default="-", help=f"{SCORE_FORMATS} (default)")
    parser.set_defaults(keeps_totals=True)  # They do no harm to the other rows' scores.
    _add_reading(parser)


def _add_bench(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plot", metavar="OUT.png", help="also draw them: .png, .svg or .pdf")
    parser.add_argument("--quick", action="store_true", help="small inputs, for a few seconds")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")


COMMANDS = {
    "pca": ("Find the principal components of a table", _add_pca),
    "transform": ("Score the rows of a table with a saved model", _add_transform),
    "bench": ("Time this machine: the native core, the NumPy fallback and LAPACK", _add_bench),
    "info": ("Show the version, the backend and the thread count", lambda _: None),
}


def parsed(arguments: Sequence[str] | None) -> argparse.Namespace:
    style: dict[str, Any] = {"formatter_class": argparse.RawDescriptionHelpFormatter}
    description = "Principal component analysis that is right by default, and fast."
    parser = argparse.ArgumentParser("semiaxis", description=description, epilog=EXAMPLES, **style)
    parser.add_argument("--version", action="version", version=f"semiaxis {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, (purpose, add_options) in COMMANDS.items():
        add_options(commands.add_parser(name, help=purpose, description=f"{purpose}.", **style))
    options = parser.parse_args(arguments)
    if options.command == "pca" and options.json and options.scores == "-":
        parser.error("--json and --scores - would share standard output; give the scores a file")
    return options
