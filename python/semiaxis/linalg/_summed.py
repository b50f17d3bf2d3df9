"""The scatter matrix of a stream's float32 rows, and whether quick products are good enough.

A stream cannot be read again, and may yet be solved for any count, scaled, or merged. So the test
must cover all that. If the entries of batch j's matrix G_j err independently by r_j of their size,
then for a direction v of variance l, the error is at most sqrt(l_1 v'Dv), with the diagonal matrix
D = sum r_j^2 diag(G_j). The contract allows 2 floor sqrt(l_1 l). That holds for every v if
G - D / (2 floor)^2 is positive semidefinite, which no scaling and no further rows can undo.
"""

from typing import NamedTuple, Self

import numpy as np

from .. import _tuning
from .._backend import active
from .._precision import SINGLE, Array
from ._scatter import Scatter
from ._shorts import correlations, grain_borne_by


class Summed(NamedTuple):
    gram: Array
    doubt: Array  # The diagonal of D / (2 floor)^2.
    margin: Array  # A diagonal that is known to be below the matrix.
    coarsest: Array  # The grain that each column is known to bear.

    @classmethod
    def of(cls, gram: Array, rounding: float = 0) -> Self:
        """``rounding`` is that of products which are not float64."""
        doubt, zeros = gram.diagonal() * (rounding / (2 * SINGLE.floor)) ** 2, np.zeros(len(gram))
        return cls(gram, doubt, zeros, zeros)

    @classmethod
    def from_scatter(cls, scatter: Scatter, is_quick: bool) -> Self:
        gram, powers = scatter.products, scatter.exponents
        if powers is not None:
            gram = np.ldexp(gram, powers[:, None] + powers)
        return cls.of(gram, scatter.rounding if is_quick else 0)

    def plus(self, other: Summed, uses_up: bool = False) -> Summed:
        """If it ``uses_up`` the other, the sum takes over that one's memory."""
        coarsest, doubt = np.maximum(self.coarsest, other.coarsest), self.doubt + other.doubt
        gram = np.add(self.gram, other.gram, out=other.gram if uses_up else None)
        return Summed(gram, doubt, self.margin + other.margin, coarsest)

    def vouched_for(self) -> Summed | None:
        """None if its rounding could break the contract."""
        if (self.doubt <= self.margin).all():
            return self
        size = len(self.gram)
        kernels, threads = active(size**3)
        found = kernels.eigh(correlations(self.gram), "auto", 0, size, False, True, threads)
        least = 0 if found is None else float(found[0][0] - 10 * SINGLE.eps * found[0][-1])
        margin = self.gram.diagonal() * max(least, 0)
        return (
            self._replace(margin=margin)
            if (_tuning.ROUNDING_ROOM * self.doubt <= margin).all()
            else None
        )

    def bearing(self, grain: Array) -> Summed:
        """With ``coarsest`` found anew, if that may admit the grain.

        Further rows only raise the largest value of the matrix, but not of its correlations. Those
        count too, so that scaling can still be turned on unless the data changes its nature.
        """
        if (grain <= self.coarsest).all():
            return self
        scaled = grain_borne_by(correlations(self.gram)) * self.gram.diagonal()
        return self._replace(coarsest=np.minimum(grain_borne_by(self.gram), scaled))
