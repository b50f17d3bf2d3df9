"""The scree plot."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from .._errors import ParameterError
from .._inputs import MatrixLike, as_data
from .._precision import Array
from .._text import percent
from ..decomposition import PCA, TruncatedSVD
from ..decomposition._rank import count_or_share
from ..linalg._iteration import count_for_share
from ._model import components_of
from ._style import BLUE, GREY, ORANGE, RED, flat_axes

LEAST_SHOWN = 20
MOST_BARS = 60
APPROXIMATION = 0.02  # scikit-learn's solvers may be this far off.


def _longer_scree(model: Any, X: Any, keep: int | float | None) -> Array:
    """The model's own shares, and then those of a longer fit, which must bear them out."""
    count, features = components_of(model).shape
    is_filled = getattr(model, "missing", None) == "em"
    rows, cols = as_data(X := model.impute(X) if is_filled else X).shape
    if cols != features:
        raise ValueError(f"X has {cols} features, but the model has {features}")
    center, scale = getattr(model, "center", True), getattr(model, "scale", False)

    def shares_for(wanted: Any) -> Array:
        is_centred = hasattr(model, "mean_")
        longer = PCA(wanted, center=center, scale=scale) if is_centred else TruncatedSVD(wanted)
        return longer.fit(X).explained_variance_ratio_

    marked = len(shares_for(keep)) if isinstance(keep, float) else keep or 0
    shares = shares_for(min(max(2 * count, 2 * marked, LEAST_SHOWN), rows, cols))
    own = model.explained_variance_ratio_
    if not is_filled and abs(shares[:count].sum() - own.sum()) > APPROXIMATION * own.sum():
        raise ValueError(
            "X is not the data of the fit, or the fit had weights; leave X out, and fit the model "
            "with more components"
        )
    return np.append(own, shares[count:])


def _draw_shares(ax: Axes, shares: Array, first: int, colour: str, label: str) -> None:
    places = np.arange(first, first + len(shares)) + 1
    if len(shares) > MOST_BARS:
        edges = np.append(places, places[-1] + 1) - 0.5
        ax.stairs(shares, edges, fill=True, color=colour, label=label)
    elif len(shares):
        ax.bar(places, shares, color=colour, label=label)


def scree(
    model: Any,
    X: MatrixLike | None = None,
    *,
    keep: int | float | None = None,
    log: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Each component's share of the variance, their running total, and the count that is kept.

    Parameters
    ----------
    model : fitted PCA, IncrementalPCA or TruncatedSVD
    X : matrix, optional
        The data of the fit. With it, the components that follow the model's are drawn too. Without
        it, only their mean share is known, or for `TruncatedSVD` their total.
    keep : int or float, optional
        The count to mark, or a share of the variance to exceed. By default, the model's count.
    log : bool
        Use a logarithmic scale, and leave out the running total.
    """
    count, features = components_of(model).shape
    shares = np.asarray(model.explained_variance_ratio_, np.float64)
    kept = count_or_share(keep, count, features, ", the number of features", "keep")
    if X is not None and count < features:
        shares = _longer_scree(model, X, kept)
    kept = count_for_share(shares, kept) if isinstance(kept, float) else kept
    if kept > len(shares):
        raise ParameterError(
            f"keep={keep} is beyond the {len(shares)} components that are known"
            + "; pass X to find more" * (X is None)
        )
    samples = getattr(model, "n_samples_", getattr(model, "n_samples_seen_", np.inf))
    rank = int(min(features, samples - getattr(model, "center", True)))

    ax = flat_axes(ax)
    _draw_shares(ax, shares[:kept], 0, BLUE, "Kept")
    _draw_shares(ax, shares[kept:], kept, GREY, "Left out")
    last, unseen, rest = len(shares) + 0.5, max(rank - len(shares), 0), 1 - shares.sum()
    if samples == np.inf and rest > 1e-6:  # It may have had fewer rows than columns.
        ax.plot([], [], " ", label=f"The others: {percent(rest)} in all")
    elif unseen and rest > 1e-6:
        end = last + min(unseen, max(len(shares) / 5, 1))
        label = f"Mean of the other {unseen:,}" if unseen > 1 else "The last"
        ax.plot([last, end], [rest / unseen] * 2, color=GREY, linewidth=2.5, label=label)
        last = end
    if log:
        ax.set_yscale("log")
    elif len(shares):
        marker = "o" if len(shares) <= MOST_BARS else ""
        places, totals = np.arange(len(shares)) + 1, shares.cumsum()
        ax.plot(places, totals, marker=marker, markersize=4, color=ORANGE, label="Running total")
        ax.set_ylim(0, min(totals[-1] * 1.15, 1.03) or 1)
    label = f"{kept} kept: {percent(shares[:kept].sum())}"
    ax.axvline(kept + 0.5, color=RED, linestyle="--", linewidth=1.2, label=label)
    ax.set(xlabel="Component", ylabel="Share of the variance", xlim=(0.4, last + 0.1))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:.4g}%"))
    ax.legend(loc="best", fontsize="small")
    return ax
