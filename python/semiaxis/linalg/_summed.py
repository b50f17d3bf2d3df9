"""The scatter matrix of a stream's float32 rows, and whether float32 products are good enough.

A stream cannot be read again, and may yet be solved for any count, scaled, or merged. So the test
must cover all that. If the entries of batch j's matrix G_j err independently by r_j of their size,
then for a direction v of variance l, the error is at most sqrt(l_1 v'Dv), with the diagonal matrix
D = sum r_j^2 diag(G_j). The contract allows 2 floor sqrt(l_1 l). That holds for every v if
G - D / (2 floor)^2 is positive semidefinite, which no scaling and no further rows can undo.
"""

from typing import NamedTuple, Self

import numpy as np

from .._backend import active
from .._precision import SINGLE, Array

# A test must leave this much room, so that the next is not needed until the stream is longer.
ROOM = 1.25


class Summed(NamedTuple):
    gram: Array
    doubt: Array  # The diagonal of D / (2 floor)^2.
    margin: Array  # A diagonal that is known to be below the matrix.

    @classmethod
    def of(cls, gram: Array, rounding: float = 0) -> Self:
        """``rounding`` is that of float32 products."""
        doubt = gram.diagonal() * (rounding / (2 * SINGLE.floor)) ** 2
        return cls(gram, doubt, np.zeros(len(gram)))

    def plus(self, other: "Summed") -> "Summed":
        return Summed(self.gram + other.gram, self.doubt + other.doubt, self.margin + other.margin)

    def vouched_for(self) -> "Summed | None":
        """None if its rounding could break the contract."""
        if (self.doubt <= self.margin).all():
            return self
        squares = self.gram.diagonal()
        lengths = np.sqrt(np.where(squares > 0, squares, 1))
        correlations = self.gram / lengths / lengths[:, None]
        np.fill_diagonal(correlations, 1)
        kernels, threads = active(len(squares) ** 3)
        found = kernels.eigh(correlations, "auto", 0, 1, False, False, threads)
        margin = squares * (0 if found is None else found[0][0])
        return self._replace(margin=margin) if (ROOM * self.doubt <= margin).all() else None
