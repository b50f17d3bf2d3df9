# The compiled modules implement the protocol, which holds the signatures.
from .protocol import Backend

_backend: Backend

describe = _backend.describe
moments = _backend.moments
row_gram = _backend.row_gram
eigh = _backend.eigh
svd = _backend.svd
project = _backend.project
orthonormalize = _backend.orthonormalize
oriented = _backend.oriented
power_iteration = _backend.power_iteration
