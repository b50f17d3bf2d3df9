"""The rows of a fit that are least like the others."""

from typing import Any, NamedTuple

import numpy as np

from .._quantiles import f_quantile
from ..monitoring import Monitor
from ._fitting import Fit
from ._rows import usable

CONFIDENCE = 0.99
SHOWN = 12
LEAST_ROWS = 6


class Outlier(NamedTuple):
    ratios: list[float]  # Of T2 and of the SPE to their limits.
    row: int
    labels: list[str]
    cause: int  # The variable that adds most to the larger.


class Outliers(NamedTuple):
    components: int
    flagged: int
    has_residuals: bool
    worst: list[Outlier]


def _monitor(fit: Fit, sample: Any) -> Monitor:
    """Components as many as the rows would fit each of them exactly, and leave nothing to see."""
    rows = fit.account.used
    count = min(fit.model.n_components_, sample.shape[0] // 3)
    monitor = Monitor(fit.model.truncate(count), CONFIDENCE).fit(sample)
    if count := len(monitor.pca_._gaussian().spreads):
        # A row of the fit pulls the model its way, so its T2 follows a beta distribution.
        odds = count / (rows - count - 1) * f_quantile(CONFIDENCE, count, rows - count - 1)
        monitor.t2_limit_ = (rows - 1) ** 2 / rows * odds / (1 + odds)
    return monitor


def find_outliers(fit: Fit, sample: Any) -> Outliers | None:
    """``sample`` has rows of the fit, for the limits. None if there are too few."""
    if sample.shape[0] < LEAST_ROWS:
        return None
    monitor, count = _monitor(fit, sample), 0
    limits = np.array([[monitor.t2_limit_ or np.inf], [monitor.spe_limit_ or np.inf]])
    worst: list[Outlier] = []
    for batch in fit.batches():
        is_used, values = usable(batch, fit.fills_gaps)
        if not is_used.any():
            continue
        values, places = fit.complete(values), np.flatnonzero(is_used)
        with np.errstate(invalid="ignore"):
            ratios = np.nan_to_num(np.vstack([monitor.t2(values), monitor.spe(values)]) / limits)
        larger = ratios.max(axis=0)
        count += int(np.count_nonzero(larger > 1))
        top = np.argpartition(-larger, min(SHOWN, len(larger)) - 1)[:SHOWN]
        causes = [monitor.contributions(values[top], x).argmax(axis=1) for x in ("t2", "spe")]
        for rank, (i, place) in enumerate(zip(top, places[top].tolist(), strict=True)):
            labels = [batch.label(j, place) for j in range(len(batch.labels))]
            cause = causes[ratios[:, i].argmax()][rank]
            worst.append(Outlier(ratios[:, i].tolist(), batch.rows[place], labels, cause))
        worst = sorted(worst, key=lambda x: (-max(x.ratios), x.row))[:SHOWN]
    return Outliers(monitor.pca_.n_components_, count, bool(monitor.spe_limit_), worst)
