"""How the features make up the components."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .._inputs import as_choice, as_integer
from ..decomposition._reading import TITLES, Kind
from ._model import chosen_components, component_title, components_of, feature_names
from ._style import BLUE, GREY, RED, VERBATIM, flat_axes

DEFAULT_COMPONENTS = 6
MOST_NUMBERS = 240


def loadings(
    model: Any,
    components: int | Sequence[int] | None = None,
    *,
    kind: Kind | None = None,
    names: Sequence[str] | None = None,
    most: int = 20,
    ax: Axes | None = None,
) -> Axes:
    """A heat map of the features by the components, or bars for a single component.

    Parameters
    ----------
    model : fitted PCA, IncrementalPCA or TruncatedSVD
    components : int or sequence of int, optional
        Counted from 0. By default, up to the first six.
    kind : str, optional
        As in `PCA.loadings`. By default "correlation", or "direction" if the model has no such.
    names : sequence of str, optional
        Of the features.
    most : int
        Only so many features are drawn: the strongest of each component in turn.
    """
    chosen = chosen_components(model, components, DEFAULT_COMPONENTS)
    texts, most = feature_names(model, names), as_integer(most, "most", 1)
    has_tables = hasattr(model, "loadings")
    kind = kind or ("correlation" if has_tables and model.center else "direction")
    as_choice(kind, "kind", tuple(TITLES) if has_tables else ("direction",))
    values = np.asarray(model.loadings(kind) if has_tables else components_of(model).T)[:, chosen]
    ranks = np.argsort(-np.abs(values), axis=0, kind="stable")[:most]
    shown = sorted([*dict.fromkeys(ranks.ravel().tolist())][:most])
    values, titles = values[shown], [component_title(model, index, "\n") for index in chosen]
    ax, places = flat_axes(ax), np.arange(len(shown))
    if len(chosen) == 1:
        ax.barh(places, values[:, 0], color=np.where(values[:, 0] < 0, BLUE, RED))
        ax.axvline(0, color=GREY, linewidth=0.8)
        ax.set(xlabel=component_title(model, chosen[0]), ylim=(len(shown) - 0.4, -0.6))
    else:
        peak = 1.0 if kind == "correlation" else float(np.abs(values).max()) or 1.0
        is_signed = kind not in ("cos2", "contribution")
        style: dict[str, Any] = {"cmap": "RdBu_r" if is_signed else "Reds", "aspect": "auto"}
        image = ax.imshow(values, vmin=-peak * is_signed, vmax=peak, interpolation="none", **style)
        ax.figure.colorbar(image, ax=ax)
        ax.set_xticks(range(len(chosen)), titles, fontsize="small", rotation=90 * (len(chosen) > 8))
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
        for (i, j), value in np.ndenumerate(values if values.size <= MOST_NUMBERS else []):
            text = format(float(value), "z.2f" if 0.1 <= peak < 100 else "z.2g")
            colour = "white" if abs(value) > 0.6 * peak else "black"
            ax.text(j, i, text, color=colour, ha="center", va="center", fontsize="x-small")
    ax.set_yticks(places, [texts[j] for j in shown], fontsize="small", **VERBATIM)
    part = f"\n{len(shown)} of {len(texts):,} features" if len(shown) < len(texts) else ""
    ax.set_title(TITLES[kind] + part, fontsize="medium")
    return ax
