"""``semiaxis transform``."""

import argparse
import sys

from .._text import counted, listed
from ..decomposition import load
from ._outputs import drafts
from ._rows import Account
from ._running import dataset_of
from ._scores import score_writer
from ._summary import paragraphs


def run(options: argparse.Namespace) -> None:
    write_scores = score_writer(options.scores)
    model = load(options.model).set_output(transform="default")
    names = vars(model).pop("feature_names_in_", None)  # The reader matches them.
    known, features = None if names is None else names.tolist(), model.n_features_in_
    model.verbose = False
    inputs = {"the input": options.file, "the model": options.model}
    with drafts({"--scores": options.scores}, inputs) as files, dataset_of(options, known) as data:
        columns = data.columns
        if len(columns.variables) != features:
            raise ValueError(
                f"it has {counted(len(columns.variables), 'variable')} "
                f"({listed(columns.named(columns.variables))}), but the model has {features}"
                + (f" ({listed(known)})" if known else "")
                + "; pick them with --columns"
            )
        account = Account(data, getattr(model, "missing", None) == "em")
        batches, labels = account.kept_of(data.batches()), columns.named(columns.labels)
        write_scores(model, batches, labels, files["--scores"])
        if not account.rows:
            raise ValueError("it has no rows of data")
    sys.stdout.flush()
    summary = paragraphs(account.lines(), data.notes.values())
    print(summary, file=sys.stderr if options.scores == "-" else sys.stdout)
