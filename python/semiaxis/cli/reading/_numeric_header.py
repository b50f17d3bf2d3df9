"""Whether a first row of numbers is names: years, wavelengths, or pandas's 0, 1, 2."""

import numpy as np

from ..._precision import Array

YEARS = (1800, 2200)
OUTLYING = 2  # Times the range of the other rows.

# A row of data is in order by chance over fewer columns, and far from the others over fewer rows.
LONG_RUN = 7
MANY_ROWS = 8


@np.errstate(all="ignore")
def stepping(values: Array) -> tuple[bool, bool]:
    """Whether they are in strict order, and whether by even steps too."""
    steps = np.diff(values)
    is_ordered = bool(len(steps) and ((steps > 0).all() or (steps < 0).all()))
    return is_ordered, is_ordered and bool(np.ptp(steps) <= 0.02 * abs(steps[0]))


def are_years(values: Array) -> Array:
    return np.asarray((values.round() == values) & (values > YEARS[0]) & (values < YEARS[1]))


@np.errstate(all="ignore")
def are_names(
    top: Array, below: Array, has_blank_corner: bool, is_labelled: bool = False
) -> bool | None:
    """None if it could be either. A blank corner is an empty cell above the labels of the rows."""
    if not len(below) or not len(top):
        return False
    (is_ordered, is_even), is_whole = stepping(top), not (top % 1).any()
    if has_blank_corner:
        return is_whole or is_even or None
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    beyond: Array = np.fmax(low - top, top - high)
    is_far = np.mean(beyond > OUTLYING * (high - low)) > 0.5
    over_fractions = is_whole and np.mean(below % 1 == 0) < 0.1 * np.mean(np.isfinite(below))
    is_apart = len(below) > 2 and (is_far or over_fractions)
    if is_ordered and are_years(top).all() and are_years(below).mean() < 0.5:
        return True if is_apart or len(top) > 2 else None
    is_count = is_even and top[0] in (0, 1) and top[1] == top[0] + 1
    is_next_ordered, is_next_even = stepping(below[0])
    if is_even and is_apart and (len(top) > 2 or (is_count and top[0] == 0)):
        return True
    if is_even and not is_next_even and len(top) >= LONG_RUN:
        return True
    # The categories over a table of counts are sorted, as few of its rows are.
    is_crosstab = is_labelled and is_whole and is_ordered and len(top) > 2 and top[0] < top[1]
    is_doubtful = (
        (is_crosstab and 2 * (np.diff(below) > 0).all(axis=1).sum() < len(below))
        or (is_count and not is_next_even and len(top) > 2 + 2 * top[0])
        or (is_ordered and not is_next_ordered and len(top) >= LONG_RUN)
        or (is_apart and is_ordered and len(top) > 2)
        or (is_far and len(below) >= (3 if is_whole else MANY_ROWS))
    )
    return None if is_doubtful else False
