"""``semiaxis pca``."""

import argparse
import copy
import importlib
import os
import sys

import numpy as np

from .._text import one_line
from ._fitting import Fit
from ._outputs import drafts
from ._running import dataset_of
from ._spool import Spool
from ._summary import as_json, as_text


def run(options: argparse.Namespace) -> None:
    outputs = {"--scores": options.scores, "--save": options.save, "--report": options.report}
    # Slow to import, so only if they are asked for, but before the work, in case they are missing.
    scores = importlib.import_module("._scores", __package__) if options.scores else None
    report = importlib.import_module("._report", __package__) if options.report else None
    write_scores = scores.score_writer(options.scores) if scores else None
    with (
        drafts(outputs, {"the input": options.file}) as files,
        dataset_of(options) as dataset,
        Spool() as spool,
    ):
        fit, columns = Fit(dataset, options, spool if scores or report else None), dataset.columns
        if write_scores:
            write_scores(fit.model, fit.batches(), columns.named(columns.labels), files["--scores"])
        if options.save:
            model = copy.copy(fit.model)
            if columns.are_named:
                model.feature_names_in_ = np.array(columns.named(columns.variables), object)
            model.save(files["--save"])
        if report:
            title = "standard input" if options.file == "-" else os.path.basename(options.file)
            files["--report"].write(report.page(fit, one_line(title, 200)).encode())
        summary = as_json(fit) if options.json else as_text(fit)
    written = [one_line(path, 200) for path in outputs.values() if path not in (None, "-")]
    if written and not options.json:
        summary += f"\n\nWrote {', '.join(written)}"
    print(summary, file=sys.stderr if options.scores == "-" else sys.stdout)
