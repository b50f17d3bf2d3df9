"""The scree plot."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from .._inputs import MatrixLike, as_integer
from .._precision import Array
from .._text import percent
from ..decomposition import PCA, TruncatedSVD
from ..decomposition._rank import count_or_share
from ..linalg._iteration import count_for_share
from ._model import components_of
from ._style import BLUE, GREY, INK, ORANGE, RED, flat_axes

LEAST_SHOWN = 20
MOST_BARS = 60


def _longer_scree(model: Any, X: Any, count: int) -> Array:
    center, scale = getattr(model, "center", True), getattr(model, "scale", False)
    if getattr(model, "missing", None) == "em":
        X = model.impute(X)
    shape = np.shape(X)
    count = min(count, shape[1], count if np.isnan(shape[0]) else shape[0])
    is_centred = hasattr(model, "mean_")
    longer = PCA(count, center=center, scale=scale) if is_centred else TruncatedSVD(count)
    return longer.fit(X).explained_variance_ratio_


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
        it, only their mean share is known.
    keep : int or float, optional
        The count to mark, or a share of the variance to exceed. By default, the model's count.
    log : bool
        Use a logarithmic scale, and leave out the running total.
    """
    count, features = components_of(model).shape
    shares = np.asarray(model.explained_variance_ratio_, np.float64)
    if X is not None and count < features:
        shares = _longer_scree(model, X, max(2 * count, LEAST_SHOWN))
    kept = count_or_share(keep, count, len(shares), ", the number that are drawn")
    if isinstance(kept, float):
        kept = count_for_share(shares, kept)
    kept = as_integer(kept, "keep", 0, len(shares), ", the number that are drawn")

    ax = flat_axes(ax)
    _draw_shares(ax, shares[:kept], 0, BLUE, "Kept")
    _draw_shares(ax, shares[kept:], kept, GREY, "Left out")
    last, unseen, rest = len(shares) + 0.5, features - len(shares), 1 - shares.sum()
    if unseen and rest > 1e-6:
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
    ax.legend(loc="best", fontsize="small", labelcolor=INK)
    return ax
