"""The numerical kernels, compiled or in NumPy, and the choice between them."""

from .forms import Callback, Gram, Operand, Operator, Sparse, Square, Walk, Weights
from .memory import require_memory, require_result_memory
from .protocol import Backend, Judge, LanczosSizes
from .report import show_config
from .settings import active, backend, config, kernels, overrides

__all__ = [
    "Backend",
    "Callback",
    "Gram",
    "Judge",
    "LanczosSizes",
    "Operand",
    "Operator",
    "Sparse",
    "Square",
    "Walk",
    "Weights",
    "active",
    "backend",
    "config",
    "kernels",
    "overrides",
    "require_memory",
    "require_result_memory",
    "show_config",
]
