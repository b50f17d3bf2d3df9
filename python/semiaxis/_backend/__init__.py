"""The numerical kernels, compiled or in NumPy, and the choice between them."""

from .protocol import Backend, Operand, Weights
from .report import show_config
from .settings import active, backend, config

__all__ = ["Backend", "Operand", "Weights", "active", "backend", "config", "show_config"]
