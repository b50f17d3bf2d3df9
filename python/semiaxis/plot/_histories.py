"""Figures over a sequence: the steps of an iteration, or the rows of a process."""

from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .._inputs import MatrixLike, as_choice
from .._precision import Array
from ..linalg import PowerResult
from ..monitoring import Monitor
from ._style import BLUE, ORANGE, beside, flat_axes, ink

MOST_MARKED_STEPS = 60
MOST_CHART_POINTS = 4000


def convergence(result: PowerResult, *, ax: Axes | None = None) -> Axes:
    """The residual at each step of ``power_iteration(A, history=True)``, on a logarithmic scale.

    Beside it is the distance of the eigenvalue's estimate from its last value.
    """
    if not isinstance(result, PowerResult):
        raise TypeError(f"result must be that of power_iteration; got {type(result).__name__}")
    if result.history is None:
        raise ValueError("the result has no history; call power_iteration with history=True")
    values, residuals, _ = result.history
    changes = np.abs(values - values[-1]) / (abs(values[-1]) or 1)
    floor = np.finfo(values.dtype).eps / 2  # An exact zero has no logarithm.
    ax, is_short = flat_axes(ax), len(values) <= MOST_MARKED_STEPS
    lines = ("Residual", residuals, BLUE, "o"), ("Eigenvalue", changes[:-1], ORANGE, "s")
    for label, errors, colour, marker in lines:
        steps, shown = np.arange(len(errors)) + 1, np.maximum(errors, floor)
        ax.semilogy(steps, shown, color=colour, marker=marker * is_short, ms=3.5, label=label)
    ax.set(xlabel="Iteration", ylabel="Relative error")
    ax.set_title(f"Power iteration, ending at {result.eigenvalue:.6g}", fontsize="medium")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.legend(loc="upper right", fontsize="small")
    return ax


def _extremes(values: Array) -> Array:
    """The rows that shape the line at any size of figure: the least and most of each short run."""
    if len(values) <= MOST_CHART_POINTS:
        return np.arange(len(values))
    run = -(-2 * len(values) // MOST_CHART_POINTS)
    runs = np.pad(values, (0, -len(values) % run), "edge").reshape(-1, run)
    firsts = np.arange(len(runs)) * run
    return np.unique([firsts + runs.argmin(axis=1), firsts + runs.argmax(axis=1)])


def control_chart(
    monitor: Monitor,
    X: MatrixLike,
    statistic: Literal["both", "t2", "spe"] = "both",
    *,
    ax: Axes | None = None,
) -> Axes:
    """A fitted monitor's statistics for each row of ``X``, with the limit and the alarms.

    For "both", each is divided by its own limit, so that they share a logarithmic axis.
    """
    if not isinstance(monitor, Monitor):
        raise TypeError(f"monitor must be a fitted Monitor; got {type(monitor).__name__}")
    is_both = as_choice(statistic, "statistic", ("both", "t2", "spe")) == "both"
    series = []
    if statistic != "spe":
        series.append(("T²", monitor.t2(X), monitor.t2_limit_, BLUE, "o"))
    if statistic != "t2":
        series.append(("SPE", monitor.spe(X), monitor.spe_limit_, ORANGE, "^"))
    ax, level = flat_axes(ax), 1.0 if is_both else series[0][2]
    for name, values, limit, colour, marker in series:
        if is_both and not limit:  # The components leave nothing for it to measure.
            continue
        rows = _extremes(values)
        shown, is_alarm = values[rows] / (limit if is_both else 1), values[rows] > limit
        label = f"{name}: {np.count_nonzero(values > limit):,} over"
        ax.plot(rows, shown, color=colour, linewidth=0.8, label=label)
        ax.plot(rows[is_alarm], shown[is_alarm], marker, color=colour, markersize=3, gid="alarms")
    label = f"{100 * monitor.confidence:g}% limit"
    ax.axhline(level, color=ink(), linestyle="--", linewidth=1, label=label)
    if is_both:
        ax.set_yscale("log")
        ax.set_ylim(bottom=max(ax.get_ylim()[0], 1e-3))
    ax.set(xlabel="Row", ylabel="Statistic / its limit" if is_both else series[0][0])
    ax.legend(fontsize="small", **beside(ax))
    return ax
