# The compiled modules implement the protocol, which holds the signatures.
from .protocol import Backend

_backend: Backend

describe = _backend.describe
moments = _backend.moments
noisy_moments = _backend.noisy_moments
row_gram = _backend.row_gram
eigh = _backend.eigh
svd = _backend.svd
project = _backend.project
project_row = _backend.project_row
matvec = _backend.matvec
orthonormalize = _backend.orthonormalize
oriented = _backend.oriented
power_iteration = _backend.power_iteration
sparse_totals = _backend.sparse_totals
sparse_gram = _backend.sparse_gram
sparse_project = _backend.sparse_project
apply = _backend.apply
lanczos = _backend.lanczos
block_power = _backend.block_power
split_squares = _backend.split_squares
posteriors = _backend.posteriors
varimax_sweep = _backend.varimax_sweep
margins = _backend.margins
stationary = _backend.stationary
small_stationary = _backend.small_stationary
advance = _backend.advance
