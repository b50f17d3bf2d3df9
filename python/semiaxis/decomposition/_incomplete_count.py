"""How many components to keep of data with missing entries."""

import numpy as np

from .._errors import ParameterError
from .._inputs import BY_CONTRACT
from .._precision import Array
from ..linalg._iteration import count_for_share
from ..linalg._request import Request, Spectrum
from ..linalg._spectrum import leading_spectrum
from ._choosing import ruled_spectrum
from ._incomplete import Incomplete
from ._posterior import MOST_FACTORS
from ._rank import Rule


def _count_for(share: float, spectrum: Spectrum) -> int:
    """The components left out count as equal."""
    left_out = len(spectrum.data.deviations) - len(spectrum.pairs.values)
    squares = np.append(spectrum.pairs.values, [spectrum.remainder / max(left_out, 1)] * left_out)
    return count_for_share(squares / spectrum.total, share) if spectrum.total else 1


def _counted(data: Incomplete, completed: Array, rule: Rule | None) -> int:
    keep, center = data.request.keep, data.request.center
    request = Request(completed, keep, center, BY_CONTRACT, weights=data.weights)
    return len((ruled_spectrum(request, rule) if rule else leading_spectrum(request)).pairs.values)


def incomplete_spectrum(request: Request, rule: Rule | None, keeps_all: bool) -> Spectrum:
    """A share or a rule is applied to each model in turn, until a count comes up again."""
    data, keep = Incomplete(request), request.keep
    if rule is None and isinstance(keep, int):
        count = max(min(keep, data.most_components), 1) if keeps_all else keep
        return data.spectrum(data.fit(count), count)

    # Means in the gaps look like structure, and a spare component can confirm itself by what it
    # fills in. So the most cautious rule settles first.
    most = max(min(data.most_components, MOST_FACTORS), 0)
    count = min(_counted(data, data.values * data.multipliers, rule and "auto"), most)
    for stage in dict.fromkeys((rule and "auto", rule)):
        tried: dict[int, Spectrum] = {}
        while count not in tried:
            fit = data.fit(count)
            tried[count] = spectrum = data.spectrum(fit, count)
            wanted = (
                _counted(data, data.completed(fit), stage) if stage else _count_for(keep, spectrum)
            )
            count = min(wanted, most, max(fit.rank, stage is None))
    if rule:
        return tried[count]
    enough = [count for count in tried if _count_for(keep, tried[count]) <= count]
    if not enough:
        raise ParameterError(
            f"with missing values, this data bears at most {most} components, and they explain "
            f"less than {keep} of the variance; give a smaller n_components"
        )
    return tried[min(enough)]
